#include "harness/baseline/entry.hpp"

#include <algorithm>
#include <format>

#include "harness/base/text.hpp"
#include "harness/fixture/case.hpp"

namespace conform {
namespace {

void allow_keys(const fixture::Node& mapping, const std::vector<std::string>& allowed) {
  if (!mapping.is_map()) {
    mapping.reject("expected a mapping with the keys " + join(allowed, ", "));
  }
  for (const fixture::Node& written : mapping.children) {
    if (std::ranges::find(allowed, written.key) == allowed.end()) {
      written.reject(std::format("`{}` does not belong here; the keys are {}", written.key,
                                 join(allowed, ", ")));
    }
  }
}

Excuse read_excuse(const fixture::Node& written) {
  allow_keys(written, {"path", "observed", "expected"});
  Excuse excuse{.path = Pin(written.at("path")),
                .observed = Pin(written.at("observed")),
                .line = written.position.line};
  if (const fixture::Node* expected = written.find("expected")) {
    excuse.expected.emplace(*expected);
  }
  if (excuse.path.is_pattern() && excuse.observed.matches("\x01 whatever \x02")) {
    written.reject("this excuses any value at many paths; pin the path or the observed value");
  }
  return excuse;
}

std::vector<Excuse> read_excuses(const fixture::Node& list) {
  if (!list.is_list() || list.children.empty()) {
    list.reject(std::format("`{}` takes a list of one or more {{path, observed}}", list.key));
  }
  std::vector<Excuse> excuses;
  excuses.reserve(list.children.size());
  for (const fixture::Node& item : list.children) {
    excuses.push_back(read_excuse(item));
  }
  return excuses;
}

void read_case_entry(const fixture::Node& written, BaselineEntry& entry) {
  allow_keys(written,
             {"fixture", "case", "case_digest", "file", "reason", "mismatches", "unsupported"});
  const fixture::Node& name = written.at("fixture");
  entry.subject = name.text();
  if (entry.subject.find('.') == std::string::npos) {
    name.reject("`fixture` takes <suite>.<file stem>, as in observability.152");
  }
  entry.case_name = written.text("case");
  entry.case_digest = written.text("case_digest");
  entry.file_suffix = written.text("file");
  if (const fixture::Node* mismatches = written.find("mismatches")) {
    entry.excuses = read_excuses(*mismatches);
  }
  for (const fixture::Node& feature : written.items("unsupported")) {
    entry.unsupported.push_back(feature.text());
  }
  if (entry.excuses.empty() == entry.unsupported.empty()) {
    written.reject("an entry for a case takes either `mismatches` or `unsupported`");
  }
}

void read_shape_entry(const fixture::Node& written, BaselineEntry& entry) {
  allow_keys(written, {"shape", "reason", "mismatches", "unchecked"});
  entry.kind = BaselineEntry::Kind::shape;
  entry.shape.emplace(written.at("shape"));
  if (const fixture::Node* mismatches = written.find("mismatches")) {
    entry.excuses = read_excuses(*mismatches);
  }
  const std::vector<std::string> parts{"spans", "observations", "events",
                                       "case",  "span_place",   "observation_place"};
  for (const fixture::Node& part : written.items("unchecked")) {
    if (std::ranges::count(parts, part.text()) == 0) {
      part.reject("`unchecked` lists some of " + join(parts, ", "));
    }
    entry.unchecked.push_back(part.text());
  }
  if (entry.excuses.empty() == entry.unchecked.empty()) {
    written.reject("an entry for a shape takes either `mismatches` or `unchecked`");
  }
}

}  // namespace

bool BaselineEntry::covers_file(const std::string& path) const {
  const auto normal = [](const std::filesystem::path& file) {
    return file.lexically_normal().string();
  };
  if (file_suffix.empty()) {
    return true;
  }
  const std::string whole = normal(std::filesystem::absolute(path));
  return whole.ends_with("/" + normal(file_suffix)) ||
         whole == normal(std::filesystem::absolute(file_suffix));
}

std::string BaselineEntry::place() const {
  return std::format("{}:{}", baseline_file, position.line);
}

std::string CaseDigests::of(const CaseResult& result) {
  const std::scoped_lock lock(mutex_);
  const auto [file, is_new] = by_file_and_case_.try_emplace(result.file);
  if (is_new) {
    for (const fixture::Case& one : fixture::load_cases(result.file)) {
      if (!one.error) {
        file->second[one.name] = case_digest(one);
      }
    }
  }
  return file->second[result.name];
}

BaselineEntry read_entry(const fixture::Node& written, const std::string& baseline_file) {
  using Kind = BaselineEntry::Kind;
  BaselineEntry entry{.baseline_file = baseline_file, .position = written.position};
  if (written.has("fixture")) {
    read_case_entry(written, entry);
  } else if (written.has("shape")) {
    read_shape_entry(written, entry);
  } else if (written.has("every_case")) {
    allow_keys(written, {"every_case", "reason"});
    entry.kind = Kind::every_case;
    entry.excuses = read_excuses(written.at("every_case"));
  } else if (written.has("feature") || written.has("directive") || written.has("claim")) {
    const std::string key =
        written.has("feature") ? "feature" : (written.has("claim") ? "claim" : "directive");
    allow_keys(written, {key, "reason"});
    entry.kind = key == "feature" ? Kind::feature : Kind::unknown_key;
    entry.subject = written.at(key).text();
  } else {
    written.reject(
        "an entry needs one of fixture, every_case, shape, feature, directive and claim");
  }
  entry.reason = written.text("reason");
  entry.reason.erase(entry.reason.find_last_not_of(" \n") + 1);
  if (entry.reason.empty()) {
    written.reject("every entry needs a `reason`");
  }
  return entry;
}

}  // namespace conform
