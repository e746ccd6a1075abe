#include "harness/baseline/baseline.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <set>

#include "harness/base/text.hpp"
#include "harness/fixture/yaml.hpp"

namespace conform {
namespace {

using EntryKind = BaselineEntry::Kind;
using Entries = std::vector<const BaselineEntry*>;

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// A file without `cases` has one case, named by its stem, which an entry need not repeat.
bool names_case(const BaselineEntry& entry, const std::string& stem, const std::string& name) {
  return name == (entry.case_name.empty() ? stem : entry.case_name);
}

/// Marks the findings that an excuse matches, and says whether there was any. In an entry for one
/// case, a literal path stands for one mismatch, so that a second like it still fails.
bool excuse_findings(const BaselineEntry& entry, const Excuse& excuse,
                     const std::vector<PinnableTexts>& findings, Assessment& assessment) {
  const bool once = entry.kind == EntryKind::one_case && !excuse.path.is_pattern();
  bool matched = false;
  for (std::size_t index = 0; index < findings.size() && !(matched && once); ++index) {
    if (assessment.excusers[index].entry == nullptr && excuse.matches(findings[index])) {
      assessment.excusers[index] = {&entry, &excuse};
      matched = true;
    }
  }
  return matched;
}

/// For a case that ran to a pass or a fail.
void assess_judged(const BaselineEntry& entry, const CaseResult& result,
                   const std::vector<PinnableTexts>& findings, const protocol::Description& adapter,
                   Assessment& assessment) {
  std::vector<std::size_t> outdated;
  for (std::size_t index = 0; index < entry.excuses.size(); ++index) {
    if (!excuse_findings(entry, entry.excuses[index], findings, assessment)) {
      outdated.push_back(index);
    }
  }
  if (outdated.size() < entry.excuses.size()) {
    assessment.used.push_back(&entry);
  }
  for (std::size_t index = 0; index < entry.unsupported.size(); ++index) {
    outdated.push_back(index);
  }
  if ((entry.kind == EntryKind::one_case && !outdated.empty()) ||
      (entry.kind == EntryKind::feature && lists(result.features, entry.subject) &&
       lists(adapter.features, entry.subject))) {
    assessment.stale.emplace_back(&entry, std::move(outdated));
  }
}

/// The case did not run, so nothing is learnt about the mismatches that entries excuse in it.
void assess_unsupported(const BaselineEntry& entry, const CaseResult& result,
                        const protocol::Description& adapter, Assessment& assessment) {
  const auto missing = [&](const std::string& name) {
    return lists(result.missing_features, name);
  };
  if (std::ranges::any_of(entry.unsupported, missing) ||
      (entry.kind == EntryKind::feature && missing(entry.subject) &&
       !lists(adapter.features, entry.subject))) {
    assessment.used.push_back(&entry);
  }
}

/// The case's unknown keys that no entry in use names.
std::vector<std::string> unexcused_keys(const CaseResult& result, const Assessment& assessment) {
  std::vector<std::string> keys = result.unknown_keys;
  for (const BaselineEntry* entry : assessment.used) {
    std::erase(keys, entry->subject);
  }
  return keys;
}

Verdict assessed_verdict(const Assessment& assessment, const CaseResult& result) {
  const Verdict earned = result.verdict_without_baseline;
  if (!unexcused_keys(result, assessment).empty()) {
    return earned;
  }
  if (std::ranges::count(assessment.excusers, nullptr, &Assessment::Excuser::entry) > 0) {
    return Verdict::fail;
  }
  if (!assessment.stale.empty()) {
    return Verdict::stale;
  }
  return assessment.used.empty() ? earned : Verdict::known;
}

std::string staleness(const BaselineEntry& entry, const std::vector<std::size_t>& outdated) {
  if (entry.excuses.empty()) {
    return std::format("{} says that {} is unsupported, but the case ran", entry.place(),
                       entry.unsupported.empty() ? entry.subject : join(entry.unsupported, ", "));
  }
  return std::format("{}:{} excuses {} that did not occur", entry.baseline_file,
                     entry.excuses.at(outdated.front()).line,
                     counted(outdated.size(), "mismatch", "mismatches"));
}

/// Such as "b.yaml:4, 9 and 3 more".
std::string places(const BaselineFile& file, const std::vector<int>& lines) {
  constexpr std::size_t most = 8;
  std::string text = file.path;
  for (std::size_t index = 0; index < std::min(lines.size(), most); ++index) {
    text += std::format("{}{}", index == 0 ? ":" : ", ", lines[index]);
  }
  return lines.size() > most ? std::format("{} and {} more", text, lines.size() - most) : text;
}

/// The entries and the excuses that applied to some result.
using Applied = std::set<const void*>;

/// An entry with a digest is kept for another release of the fixtures, and one with a shape for
/// `explore`, so neither is ever idle.
std::vector<int> idle_lines(const BaselineFile& file, const Applied& applied) {
  std::vector<int> lines;
  for (const BaselineEntry& entry : file.entries) {
    if (!applied.contains(&entry) && entry.case_digest.empty() && !entry.shape) {
      lines.push_back(entry.position.line);
    } else if (entry.kind == EntryKind::every_case) {
      for (const Excuse& excuse : entry.excuses) {
        if (!applied.contains(&excuse)) {
          lines.push_back(excuse.line);
        }
      }
    }
  }
  return lines;
}

std::vector<int> loose_lines(const BaselineFile& file, const Applied& applied) {
  std::vector<int> lines;
  for (const BaselineEntry& entry : file.entries) {
    for (const Excuse& excuse : entry.excuses) {
      if (applied.contains(&excuse) && excuse.observed.is_loose()) {
        lines.push_back(excuse.line);
      }
    }
  }
  return lines;
}

BaselineFile read_baseline_file(const std::filesystem::path& path) {
  try {
    return parse_baseline(path.string(), fixture::read_text(path));
  } catch (const fixture::Error& error) {
    throw std::runtime_error(std::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace

Baseline::Baseline(const std::vector<std::string>& paths, bool may_be_new) {
  std::vector<std::filesystem::path> present;
  for (const std::string& path : paths) {
    if (std::filesystem::exists(path)) {
      present.emplace_back(path);
    } else if (!may_be_new) {
      throw std::runtime_error(
          std::format("the baseline {} does not exist; --update-baseline makes one", path));
    }
  }
  for (const std::filesystem::path& path : fixture::discover(present)) {
    files_.push_back(read_baseline_file(path));
  }
  for (const BaselineFile& file : files_) {
    for (const BaselineEntry& entry : file.entries) {
      if (entry.kind == EntryKind::one_case) {
        by_fixture_name_.emplace(entry.subject, &entry);
      } else {
        (entry.shape ? for_shapes_ : general_).push_back(&entry);
      }
    }
  }
}

Entries Baseline::entries_for(const CaseResult& result) const {
  Entries entries;
  const auto [first, last] = by_fixture_name_.equal_range(result.fixture_name());
  for (auto named = first; named != last; ++named) {
    const BaselineEntry& entry = *named->second;
    if (names_case(entry, result.stem, result.name) && entry.covers_file(result.file)) {
      entries.push_back(&entry);
    }
  }
  entries.insert(entries.end(), general_.begin(), general_.end());
  return entries;
}

Entries Baseline::entries_for_shapes(const std::vector<std::string>& shapes) const {
  Entries entries = for_shapes_;
  std::erase_if(entries, [&](const BaselineEntry* entry) {
    return std::ranges::none_of(shapes, [&](const std::string& shape) {
      return entry->shape && entry->shape->matches(shape);
    });
  });
  return entries;
}

Assessment Baseline::assess(const CaseResult& result, const protocol::Description& adapter,
                            const std::vector<std::string>& shapes) const {
  const Verdict earned = result.verdict_without_baseline;
  Assessment assessment;
  assessment.excusers.resize(result.findings.size());
  Entries entries = entries_for(result);
  std::ranges::copy(entries_for_shapes(shapes), std::back_inserter(entries));
  std::vector<PinnableTexts> findings;
  for (std::size_t index = 0; index < result.findings.size() && !entries.empty(); ++index) {
    findings.emplace_back(result.findings[index].mismatch, result.seconds);
  }
  for (const BaselineEntry* entry : entries) {
    if (!entry->case_digest.empty() && entry->case_digest != digests_->of(result)) {
      assessment.passed_over.push_back(entry);
    } else if (earned == Verdict::pass || earned == Verdict::fail) {
      assess_judged(*entry, result, findings, adapter, assessment);
    } else if (earned == Verdict::unsupported) {
      assess_unsupported(*entry, result, adapter, assessment);
    } else if (result.category == fixture::directive_unknown &&
               entry->kind == EntryKind::unknown_key &&
               lists(result.unknown_keys, entry->subject)) {
      assessment.used.push_back(entry);
    }
  }
  assessment.verdict = assessed_verdict(assessment, result);
  return assessment;
}

void Baseline::apply(CaseResult& result, const protocol::Description& adapter,
                     const std::vector<std::string>& shapes) const {
  if (!result.flaky.empty()) {
    return;
  }
  const Assessment assessment = assess(result, adapter, shapes);
  result.verdict = assessment.verdict;
  for (std::size_t index = 0; index < result.findings.size(); ++index) {
    const BaselineEntry* excuser = assessment.excusers[index].entry;
    result.findings[index].excuse = excuser != nullptr ? excuser->reason : "";
  }
  result.baseline_notes.clear();
  for (const auto& [entry, outdated] : assessment.stale) {
    result.baseline_notes.push_back(staleness(*entry, outdated));
  }
  if (result.verdict == Verdict::fail) {
    for (const BaselineEntry* entry : assessment.passed_over) {
      result.baseline_notes.push_back(
          std::format("{} is for another text of this case, whose digest is now \"{}\"",
                      entry->place(), digests_->of(result)));
    }
  }
  if (result.verdict == Verdict::error && !assessment.used.empty()) {
    result.baseline_notes.push_back(
        std::format("no entry excuses `{}`", join(unexcused_keys(result, assessment), "`, `")));
  }
  if (result.verdict == Verdict::known) {
    for (const BaselineEntry* entry : assessment.used) {
      result.baseline_notes.push_back(std::format("{} ({})", entry->reason, entry->place()));
    }
  }
}

void Baseline::require_unambiguous(const fixture::Inventory& inventory) const {
  for (const auto& [fixture_name, entry] : by_fixture_name_) {
    std::vector<std::string> meant;
    const auto [first, last] = inventory.by_fixture_name.equal_range(fixture_name);
    for (auto named = first; named != last; ++named) {
      if (std::string path = inventory.files[named->second].path; entry->covers_file(path)) {
        meant.push_back(std::move(path));
      }
    }
    if (meant.size() > 1) {
      throw std::runtime_error(std::format(
          "{}: `{}` could be {}; add `file:` with enough of the path's end to tell them apart",
          entry->place(), fixture_name, join(meant, " or ")));
    }
  }
}

std::vector<Misdirection> Baseline::misdirected(const fixture::Inventory& inventory) const {
  std::vector<Misdirection> found;
  for (const fixture::Inventory::File& file : inventory.files) {
    const auto [first, last] = by_fixture_name_.equal_range(file.fixture_name);
    for (auto named = first; named != last && !file.cases.empty(); ++named) {
      const BaselineEntry& entry = *named->second;
      const auto is_named = [&](const std::string& name) {
        return names_case(entry, file.path.stem(), name);
      };
      if (entry.case_digest.empty() && entry.covers_file(file.path) &&
          std::ranges::none_of(file.cases, is_named)) {
        found.push_back(
            {&entry,
             std::format("this entry names no case of {}, whose cases are {}; mend its "
                         "`case`, or remove it with --prune-baseline",
                         file.path.string(), join({file.cases.begin(), file.cases.end()}, ", "))});
      }
    }
  }
  return found;
}

std::vector<std::string> Baseline::notes(const std::vector<CaseResult>& results,
                                         bool with_idle) const {
  Applied applied;
  for (const CaseResult& result : results) {
    const Assessment assessment = assess(result);
    applied.insert(assessment.used.begin(), assessment.used.end());
    for (const Assessment::Excuser& excuser : assessment.excusers) {
      applied.insert(excuser.excuse);
    }
    // What becomes of an entry for a case of the run shows in that case's verdict.
    for (const BaselineEntry* entry : entries_for(result)) {
      applied.insert(entry->kind == EntryKind::one_case ? entry : nullptr);
    }
  }
  std::vector<std::string> notes;
  for (const BaselineFile& file : files_) {
    if (const std::vector<int> lines = loose_lines(file, applied); !lines.empty()) {
      notes.push_back(places(file, lines) +
                      " lets any number, any end of a long value or any spans of a trace through; "
                      "`run --update-baseline` pins that exactly in an entry for a case.");
    }
    if (const std::vector<int> lines = idle_lines(file, applied); with_idle && !lines.empty()) {
      notes.push_back(places(file, lines) +
                      " excused nothing in this run; remove what no other run needs.");
    }
  }
  return notes;
}

}  // namespace conform
