#include "harness/baseline/revision.hpp"

#include <algorithm>
#include <format>

#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"
#include "harness/baseline/engine_wide.hpp"
#include "harness/fixture/yaml.hpp"

namespace conform {
namespace {

/// What `revised` does to a file's entries, as in "2 added, 1 removed"; empty if nothing.
std::string change_summary(const BaselineFile& file, const std::vector<Json>& revised) {
  std::map<std::string, std::size_t> changes;
  for (std::size_t index = 0; index < revised.size(); ++index) {
    if (index >= file.written.size()) {
      ++changes["added"];
    } else if (revised[index] != file.written[index]) {
      ++changes[revised[index].is_null() ? "removed" : "changed"];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(changes.size());
  for (const auto& [change, count] : changes) {
    parts.push_back(std::format("{} {}", counted(count, "entry", "entries"), change));
  }
  return join(parts, ", ");
}

}  // namespace

BaselineRevision::BaselineRevision(const Baseline& baseline, const fixture::Inventory& inventory,
                                   const protocol::Description& adapter)
    : baseline_(baseline), inventory_(inventory), adapter_(adapter) {
  for (const BaselineFile& file : baseline.files()) {
    revised_[file.path] = file.written;
  }
}

Json& BaselineRevision::revised(const BaselineEntry& entry) {
  const auto file = std::ranges::find(baseline_.files(), entry.baseline_file, &BaselineFile::path);
  return revised_.at(file->path).at(static_cast<std::size_t>(&entry - file->entries.data()));
}

void BaselineRevision::remove(const BaselineEntry& entry) {
  revised(entry) = nullptr;
}

void BaselineRevision::prune(const CaseResult& result) {
  if (!result.flaky.empty()) {
    return;
  }
  for (const auto& [entry, outdated] : baseline_.assess(result, adapter_).stale) {
    if (outdated.size() >= entry->excuses.size()) {
      remove(*entry);
      continue;
    }
    for (auto index = outdated.rbegin(); index != outdated.rend(); ++index) {
      revised(*entry)["mismatches"].erase(*index);
    }
  }
}

void BaselineRevision::generalise(std::span<const CaseResult> results) {
  for (EngineWideFault& fault : engine_wide_faults(results, baseline_)) {
    added_cases_.push_back({{"every_case", std::move(fault.excuses)}, {"reason", unexplained}});
    generalised_.merge(fault.findings);
  }
}

void BaselineRevision::update(const CaseResult& result) {
  const Assessment assessment = baseline_.assess(result, adapter_);
  tighten(result, assessment);
  prune(result);
  if (result.flaky.empty() && assessment.verdict == Verdict::fail) {
    excuse_mismatches(result, assessment);
  } else if (result.flaky.empty() && assessment.verdict == Verdict::unsupported) {
    excuse_features(result);
  }
}

void BaselineRevision::tighten(const CaseResult& result, const Assessment& assessment) {
  for (std::size_t index = 0; index < result.findings.size() && result.flaky.empty(); ++index) {
    const auto [entry, excuse] = assessment.excusers[index];
    if (entry != nullptr && entry->kind == BaselineEntry::Kind::one_case &&
        !excuse->path.is_pattern() && excuse->observed.is_loose()) {
      const auto place = static_cast<std::size_t>(excuse - entry->excuses.data());
      revised(*entry)["mismatches"][place]["observed"] =
          excuse_for(result.findings, index)["observed"];
    }
  }
}

Json BaselineRevision::new_case_entry(const CaseResult& result) const {
  Json entry = Json::object();
  entry["fixture"] = result.fixture_name();
  if (result.name != result.stem) {
    entry["case"] = result.name;
  }
  if (inventory_.has_twins(result.fixture_name())) {
    entry["file"] = result.file;
  }
  entry["reason"] = unexplained;
  return entry;
}

void BaselineRevision::excuse_mismatches(const CaseResult& result, const Assessment& assessment) {
  Json excuses = Json::array();
  for (std::size_t index = 0; index < result.findings.size(); ++index) {
    if (assessment.excusers[index].entry == nullptr &&
        !generalised_.contains(&result.findings[index])) {
      excuses.push_back(excuse_for(result.findings, index));
    }
  }
  if (excuses.empty()) {
    return;
  }
  // A case that now fails in another way keeps the entry, and so the reason, that it had.
  const auto outdated = std::ranges::find_if(
      assessment.stale, [](const auto& stale) { return !stale.first->excuses.empty(); });
  Json& entry = outdated != assessment.stale.end()
                    ? revised(*outdated->first)
                    : added_cases_.emplace_back(new_case_entry(result));
  if (entry.is_null()) {
    entry = new_case_entry(result);
    const BaselineEntry& earlier = *outdated->first;
    entry["reason"] = earlier.reason;
    for (const auto& [key, text] :
         {std::pair{"file", earlier.file_suffix}, {"case_digest", earlier.case_digest}}) {
      if (!text.empty()) {
        entry[key] = text;
      }
    }
  }
  for (Json& excuse : excuses) {
    entry["mismatches"].push_back(std::move(excuse));
  }
}

void BaselineRevision::excuse_features(const CaseResult& result) {
  for (const std::string& feature : result.missing_features) {
    if (std::ranges::find(adapter_.features, feature) == adapter_.features.end()) {
      added_features_.insert(feature);
    } else {
      added_cases_.emplace_back(new_case_entry(result))["unsupported"] = Json::array({feature});
    }
  }
}

std::vector<std::string> BaselineRevision::write(const std::string& destination) const {
  namespace fs = std::filesystem;
  const auto is_destination = [&](const BaselineFile& file) {
    return !destination.empty() &&
           fs::weakly_canonical(file.path) == fs::weakly_canonical(destination);
  };
  std::vector<BaselineFile> files = baseline_.files();
  if (!destination.empty() && std::ranges::none_of(files, is_destination)) {
    files.push_back({destination});
  }
  std::vector<std::string> notes;
  for (const BaselineFile& file : files) {
    std::vector<Json> entries = file.written.empty() ? file.written : revised_.at(file.path);
    if (is_destination(file)) {
      for (const std::string& feature : added_features_) {
        entries.push_back({{"feature", feature}, {"reason", unexplained}});
      }
      entries.insert(entries.end(), added_cases_.begin(), added_cases_.end());
    }
    const std::string changes = change_summary(file, entries);
    if (!changes.empty() || !fs::exists(file.path)) {
      const std::string text = file.text_with(entries);
      if (text.size() > fixture::max_file_bytes) {
        throw std::runtime_error(
            std::format("{} would be past the limit of {} bytes; give another --baseline last",
                        file.path, fixture::max_file_bytes));
      }
      replace_file(file.path, text);
      notes.push_back(std::format("Wrote {}: {}.", file.path, changes.empty() ? "empty" : changes));
    }
  }
  return notes;
}

}  // namespace conform
