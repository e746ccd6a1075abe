#include "harness/record/record.hpp"

#include <optional>

#include "harness/check/check.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/judge/rules/rules.hpp"
#include "harness/process/interruption.hpp"
#include "harness/record/payload_keys.hpp"
#include "harness/record/recorded_trees.hpp"

namespace conform::record {
namespace {

constexpr std::string_view recording_header =
    "# Made by `conform record`. Remove what may vary, and tighten the tokens that matter.\n";

/// What the program needs in order to run again, and what no trace could say.
Json recorded_file(const check::ExpectationFile* earlier, const Evidence& evidence) {
  Json file = Json::object();
  Json expected = RecordedTrees(evidence, RecordedTrees::Ties::equal_ids).expected();
  if (earlier != nullptr) {
    file = earlier->prepared.source->source.peek_json();
    for (const char* key : {"never_exported", "log_records", "log_records_absent"}) {
      if (const fixture::Node* kept = earlier->assertion(key)) {
        for (const Json& entry : kept->peek_json()) {
          if (!AbsentPayloads::wrote(entry)) {
            expected[key].push_back(entry);
          }
        }
      }
    }
  }
  file["expected"] = std::move(expected);
  return file;
}

Recording record_gathered(const check::Gathered& gathered, const check::ExpectationFile* earlier) {
  const Evidence& evidence = gathered.evidence;
  Recording recording;
  if (!gathered.error.empty()) {
    recording.complaints.push_back(gathered.error);
  }
  for (const Mismatch& fault : gathered.faults) {
    recording.complaints.push_back(fault.account);
  }
  const bool is_at_fault = !recording.complaints.empty();
  recording.complaints.insert(recording.complaints.end(), gathered.notes.begin(),
                              gathered.notes.end());
  if (is_at_fault) {
    return recording;
  }
  const std::string warning = "`conform check` will fail: ";
  if (gathered.leak) {
    recording.complaints.push_back(warning + "never_exported: " + gathered.leak->account);
  }
  for (const Mismatch& breach : judge::apply_rules(
           check::default_rule_sets, EvidenceTrees(evidence), judge::Breaches::summarised)) {
    recording.complaints.push_back(warning + breach.account);
  }
  recording.text =
      std::string(recording_header) + fixture::yaml_text(recorded_file(earlier, evidence));
  if (recording.text.size() > fixture::max_file_bytes) {
    throw std::runtime_error("the expectation would be past the limit of " +
                             std::to_string(fixture::max_file_bytes) +
                             " bytes; record fewer traces");
  }
  return recording;
}

}  // namespace

Recording record_traces(const check::Inputs& inputs) {
  std::optional<check::ExpectationFile> earlier;
  try {
    if (!inputs.expect.empty()) {
      earlier.emplace(check::load_expectation_file(inputs.expect));
    }
    const check::ExpectationFile* expectation = earlier ? &*earlier : nullptr;
    return record_gathered(check::gather(inputs, expectation), expectation);
  } catch (const fixture::Error& error) {
    throw std::runtime_error(error.located(inputs.expect));
  } catch (const Interrupted&) {
    return {.complaints = {"a signal stopped the command"}};
  }
}

}  // namespace conform::record
