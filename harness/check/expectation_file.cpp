#include "harness/check/expectation_file.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <iterator>
#include <map>
#include <utility>

#include "harness/evidence/lazy_view.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/judge/assertions/assertions.hpp"
#include "harness/judge/match/pattern.hpp"

namespace conform::check {
namespace {

/// The first use of each unknown field, by the record that lacks it and its name.
using Uses = std::map<std::pair<std::string_view, std::string>, const fixture::Node*>;

/// A key of the vocabulary starts with the field that it reads, as `metadata_absent` does.
void add_uses(const fixture::Node& node, bool in_observation, const LangfuseRecords& records,
              Uses& uses) {
  if (node.row != nullptr) {
    std::string field = node.key.substr(0, node.key.find('_'));
    field = field == "usage" ? "usageDetails" : field;
    field = field == "prompt" ? "promptName" : field;
    if ((in_observation ? records.unknown_of_observations : records.unknown_of_traces)
            .contains(field)) {
      uses.try_emplace({in_observation ? "observations" : "traces", field}, &node);
    }
    in_observation = in_observation || field == "observations";
  }
  for (const fixture::Node& child : node.children) {
    add_uses(child, in_observation, records, uses);
  }
}

void name_places(MockProvider& mock, const std::filesystem::path& path) {
  for (MockReply& reply : mock.replies) {
    reply.place = reply.place.empty() ? "" : std::format("{}:{}", path.string(), reply.place);
  }
}

/// Whether any key but a count of tokens has a field's name in it, or reads by that name.
bool may_read(const fixture::Node& node, std::string_view field) {
  const auto names_it = [&](std::string_view text) {
    return text.find(field) != std::string::npos;
  };
  if (node.row != nullptr && (node.key == "usage" || node.key == "usageDetails")) {
    return false;
  }
  return names_it(node.key) || (node.row != nullptr && names_it(node.row->reads)) ||
         std::ranges::any_of(node.children,
                             [&](const fixture::Node& child) { return may_read(child, field); });
}

/// Langfuse's payloads are most of an export, and take long to decode and to copy.
void drop_field(Evidence& evidence, std::string_view field) {
  const auto drop = [&](auto& record) {
    if (const auto found = record.fields.find(field); found != record.fields.end()) {
      *found = nullptr;
    }
  };
  for (ActionEvidence& action : evidence.actions) {
    std::ranges::for_each(action.traffic.langfuse.traces, drop);
    std::ranges::for_each(action.traffic.langfuse.observations, drop);
  }
}

}  // namespace

MockProvider load_script(const std::string& path) {
  using fixture::Node;
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error(path + ": no such file");
  }
  try {
    Node source = fixture::read_yaml(path);
    if (source.is_list()) {
      source.key = "mock_llm";
      source = {.kind = Node::Kind::map, .children = {source}};
    }
    const Node* replies = source.peek(source.has("mock_llm") ? "mock_llm" : "mock_llm_stream");
    if (replies == nullptr || replies->is_scalar() || source.has("expected")) {
      source.reject(
          "a script is a list of replies, or has them in `mock_llm` and has no `expected`");
    }
    ExpectationFile file(
        {.path = path, .source = std::move(source), .declarations = {.kind = Node::Kind::map}});
    return std::move(file.prepared.lowered.mocks.front());
  } catch (const fixture::Error& error) {
    throw std::runtime_error(error.located(path));
  }
}

fixture::Case load_expectation_file(const std::string& path) {
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error(path + ": no such file");
  }
  std::vector<fixture::Case> cases = fixture::load_cases(path);
  if (cases.size() > 1) {
    cases.front().error =
        fixture::Error(fixture::schema_invalid, cases[1].source.position,
                       "an expectation file has one `expected`; give each case a file of its own");
  }
  return std::move(cases.front());
}

ExpectationFile::ExpectationFile(fixture::Case loaded)
    : prepared(judge::prepare_expectation_file(std::move(loaded), vocabulary, "expectation_file")) {
  const fixture::Node& source = prepared.source->source;
  const fixture::Node* expected = source.peek("expected");
  if (expected != nullptr ? expected->children.empty() : prepared.lowered.mocks.empty()) {
    source.reject("this file asserts nothing, so it could never fail; add to `expected`");
  }
  for (MockProvider& mock : prepared.lowered.mocks) {
    name_places(mock, prepared.source->path);
    if (const fixture::Node* file = source.peek("mock_llm"); file != nullptr && file->is_text()) {
      std::ranges::move(load_script(prepared.source->path.parent_path() / file->text()).replies,
                        std::back_inserter(mock.replies));
    }
  }
  for (const char* key : {"never_exported", "span_tree_include", "log_records_absent"}) {
    if (const fixture::Node* list = assertion(key); list != nullptr && list->children.empty()) {
      list->reject(std::string("`") + key +
                   "` asserts nothing without a list of one entry or more");
    }
  }
  if (const fixture::Node* list = assertion("never_exported")) {
    secrets = judge::Secrets(*list);
  }
}

const fixture::Node* ExpectationFile::assertion(std::string_view key) const {
  const fixture::Node* expected = prepared.source->source.peek("expected");
  return expected != nullptr ? expected->peek(key) : nullptr;
}

bool ExpectationFile::asserts_on_spans() const {
  return assertion("span_tree") != nullptr || assertion("span_tree_include") != nullptr;
}

judge::Settled ExpectationFile::settle_in_place(const EvidenceTrees& trees) const {
  if (!LazyView::suits(trees)) {
    return {};
  }
  const bool logs =
      assertion("log_records") != nullptr || assertion("log_records_absent") != nullptr;
  const Json rest =
      evidence_view(trees.evidence, {.spans = false, .logs = logs, .langfuse = false});
  return judge::settle(prepared, rest, LazyView(trees));
}

std::vector<Mismatch> ExpectationFile::asks_for_unknown(const LangfuseRecords& records) const {
  Uses uses;
  for (const char* key : {"langfuse_trace", "langfuse_traces"}) {
    if (const fixture::Node* traces = assertion(key)) {
      add_uses(*traces, false, records, uses);
    }
  }
  for (const char* field : {"input", "output", "metadata"}) {
    if (secrets.size() > 0 && records.unknown_of_observations.contains(field)) {
      uses.try_emplace({"observations", field}, assertion("never_exported"));
    }
  }
  std::vector<Mismatch> mismatches;
  for (const auto& [place, node] : uses) {
    mismatches.push_back(
        {{"listing", place.first, place.second},
         "a value or null",
         "left out",
         std::format(
             "`{}` cannot be judged, because the Langfuse listing leaves out the `{}` of {}; "
             "ask for it with `fields`, or export whole traces",
             node->key, place.second, place.first),
         node->position});
  }
  return mismatches;
}

Json ExpectationFile::view_of(Evidence&& evidence, const judge::Settled& settled) const {
  const auto has = [&](auto... keys) {
    return ((assertion(keys) != nullptr &&
             std::ranges::count(settled, keys, &judge::Pattern::key) == 0) ||
            ...);
  };
  const ViewParts parts{.spans = has("span_tree", "span_tree_include", "spans_anywhere"),
                        .logs = has("log_records", "log_records_absent"),
                        .langfuse = has("langfuse_trace", "langfuse_traces"),
                        .every_origin = false,
                        .sources = true};
  if (!parts.spans && !parts.langfuse) {
    return evidence_view(evidence, parts);
  }
  for (const std::string_view payload : {"input", "output"}) {
    if (!may_read(prepared.source->source, payload)) {
      drop_field(evidence, payload);
    }
  }
  Json view = evidence_view(std::move(evidence), parts);
  if (has("span_tree", "span_tree_include")) {
    Json& action = view["actions"].front();
    // The list keeps the copies, since those have no room for children.
    Json spans = std::exchange(action["spans"], {});
    action["spans"] = has("spans_anywhere") ? spans : Json();
    action["span_forest"] = judge::forest(std::move(spans));
  }
  return view;
}

}  // namespace conform::check
