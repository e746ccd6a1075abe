#include "harness/baseline/entry.hpp"

#include <algorithm>
#include <format>

#include <re2/re2.h>

#include "harness/base/hash.hpp"
#include "harness/base/regex.hpp"
#include "harness/base/text.hpp"
#include "harness/base/volatile_values.hpp"
#include "harness/fixture/case.hpp"

namespace conform {
namespace {

/// The string that a mismatch's text spells in JSON, if it spells one.
std::optional<std::string> unquoted(const std::string& text) {
  const std::optional<Json> value = text.starts_with('"') ? try_parse_json(text) : std::nullopt;
  return value ? std::optional(value->get<std::string>()) : std::nullopt;
}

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
  Excuse excuse{.path = PinnedText(written.at("path")),
                .observed = PinnedText(written.at("observed")),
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

}  // namespace

PinnedText::PinnedText(const fixture::Node& written) : literal_(written.json()) {
  try {
    pattern_ = written.is_text() ? compile_pattern_token(written.text()) : nullptr;
  } catch (const std::runtime_error& error) {
    written.reject(error.what());
  }
}

bool PinnedText::matches(const std::string& text) const {
  if (pattern_) {
    const std::optional<std::string> bare = unquoted(text);
    return RE2::FullMatch(text, *pattern_) || (bare && RE2::FullMatch(*bare, *pattern_));
  }
  return (literal_.is_string() && literal_.get_ref<const std::string&>() == text) ||
         json_text(literal_) == text;
}

Json pinned_form(const std::string& text, const std::string& path) {
  if (const std::optional<std::string> pattern = volatile_pattern(text, path)) {
    return pattern_token(*pattern);
  }
  if (is_pattern_token(text)) {
    return pattern_token(literal_pattern(text));
  }
  const std::optional<Json> value = try_parse_json(text);
  if (!value || value->is_structured() || json_text(*value) != text) {
    return text;
  }
  // Without its quotes, the string "3" would excuse the number 3 as well.
  const std::optional<std::string> bare = unquoted(text);
  return bare && (try_parse_json(*bare) || is_pattern_token(*bare)) ? Json(text) : *value;
}

bool Excuse::matches(const Mismatch& mismatch) const {
  const ShortTexts texts = short_texts(mismatch);
  return path.matches(texts.path) && observed.matches(texts.observed) &&
         (!expected || expected->matches(texts.expected));
}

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

std::string case_digest(const std::string& file, const std::string& case_name) {
  for (const fixture::Case& one : fixture::load_cases(file)) {
    if (!one.error && one.name == case_name) {
      Json source = one.source.peek_json();
      source.erase("description");
      const std::string text = json_text(source) + json_text(one.declarations.peek_json());
      return std::format("{:016x}", stable_hash(text));
    }
  }
  return {};
}

BaselineEntry read_entry(const fixture::Node& written, const std::string& baseline_file) {
  using Kind = BaselineEntry::Kind;
  BaselineEntry entry{.baseline_file = baseline_file, .position = written.position};
  if (written.has("fixture")) {
    read_case_entry(written, entry);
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
    written.reject("an entry needs one of fixture, every_case, feature, directive and claim");
  }
  entry.reason = written.text("reason");
  entry.reason.erase(entry.reason.find_last_not_of(" \n") + 1);
  if (entry.reason.empty()) {
    written.reject("every entry needs a `reason`");
  }
  return entry;
}

}  // namespace conform
