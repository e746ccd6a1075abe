#include "harness/judge/assertions/secrets.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "harness/base/command_keys.hpp"
#include "harness/base/decodings.hpp"
#include "harness/base/encodings.hpp"
#include "harness/base/text.hpp"
#include "harness/process/command_environment.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {
namespace {

constexpr std::size_t most_leaks_named = 10;
/// A shorter key is hidden only in the command itself, since it would be part of ordinary words.
constexpr std::size_t shortest_key_hidden = 6;

constexpr std::array<std::string_view, 6> exported_lists{
    "spans", "global_spans", "logs", "traces", "observations", "langfuse_spans"};

/// Whether the SDK or the view made this field of an item, where digits would match by chance.
bool is_generated_field(std::string_view field) {
  static const std::set<std::string_view> generated{
      "id",     "parent",       "trace_id",      "span_id", "target_trace_id",   "target_span_id",
      "start",  "end",          "duration_ms",   "time",    "severity",          "kind",
      "status", "export_index", "remote_parent", "type",    "dropped_attributes"};
  return generated.contains(field);
}

bool holds_items(std::string_view field, const Json& value) {
  return value.is_array() && (field == "events" || field == "links");
}

/// The texts that a variable stands for; none if it is unset or empty.
std::vector<std::string> texts_of_variable(const std::string& name) {
  const std::string value(absl::StripAsciiWhitespace(environment_variable(name)));
  if (value.empty()) {
    return {};
  }
  // A command or an adapter gets a made-up key in place of a vendor's, and can leak only that one.
  const std::string given =
      value_of(command_environment({{name, value}}, "http://127.0.0.1:1", {}), name);
  const bool replaced = given != value && given.size() >= shortest_key_hidden;
  return replaced ? std::vector{value, given} : std::vector{value};
}

/// The texts that an entry `{env: NAME}` stands for.
std::vector<std::string> values_of_variable(const fixture::Node& name) {
  std::vector<std::string> texts = texts_of_variable(name.text());
  if (texts.empty()) {
    // What does not look like a name may be the secret itself.
    const bool is_name = RE2::FullMatch(name.text(), R"([A-Z]+\d?(_[A-Z0-9]+)*)");
    name.reject(std::format(
        "the environment variable {} is unset or empty, so `never_exported` has nothing to look "
        "for; set it, if only to a made-up value",
        is_name ? name.text() : "that this entry names"));
  }
  return texts;
}

/// The texts that a command gives to a variable, directly or as `$OTHER`.
std::vector<std::string> texts_given_to(const std::string& variable,
                                        const std::vector<std::string>& words) {
  static const RE2 reference(R"(\$\{?(\w+)\}?)");
  std::vector<std::string> texts;
  for (const std::string_view value : values_given_to(variable, words)) {
    if (std::string other; RE2::FullMatch(value, reference, &other)) {
      std::ranges::move(texts_of_variable(other), std::back_inserter(texts));
    } else if (!value.empty()) {
      texts.emplace_back(value);
    }
  }
  return texts;
}

std::string written_secret(const fixture::Node& entry) {
  static const RE2 reference(R"(\$\{.*\}|^\$[A-Z_][A-Z0-9_]*$|^%[A-Z_][A-Z0-9_]*%$)");
  if (!entry.is_text() || entry.text().empty()) {
    entry.reject("an entry of `never_exported` must be a text that is not empty, or `{env: NAME}`");
  }
  if (RE2::PartialMatch(entry.text(), reference)) {
    entry.reject(
        "no variable is expanded in `never_exported`, so this entry would never be found; write "
        "`{env: NAME}` to look for a variable's value");
  }
  // YAML ends a block of text with a line feed, which is no part of the secret.
  const std::size_t last = entry.text().find_last_not_of('\n');
  return last == std::string::npos ? entry.text() : entry.text().substr(0, last + 1);
}

std::string step_before(std::string_view step, const std::string& where) {
  return std::format("{}{}{}", step, step.empty() || where.empty() ? "" : "/", where);
}

/// The bytes of an attribute that OTLP holds as bytes, or nothing.
std::string bytes_in(const Json& value) {
  std::string bytes;
  const Json& encoded = member(value, "$bytes");
  return encoded.is_string() && absl::Base64Unescape(encoded.get<std::string>(), &bytes) ? bytes
                                                                                         : "";
}

bool find_in_item(const Secrets& secrets, std::size_t entry, const Json& item, std::string& where) {
  for (const auto& [field, value] : item.get_ref<const Json::object_t&>()) {
    const auto in_part = [&](const Json& part) {
      return find_in_item(secrets, entry, part, where);
    };
    if (holds_items(field, value)
            ? std::ranges::any_of(value, in_part)
            : !is_generated_field(field) && secrets.find(entry, value, where)) {
      where = step_before(field, where);
      return true;
    }
  }
  return false;
}

/// `langfuse_sent` is Langfuse's data as it came, with the scores and fields that no item keeps.
std::set<std::string> places_of(const Secrets& secrets, std::size_t entry, const Json& block) {
  std::set<std::string> places;
  for (const std::string_view list : exported_lists) {
    for (const Json& item : member(block, list)) {
      if (std::string where; find_in_item(secrets, entry, item, where)) {
        places.insert(where + " of " + text_member(item, "name", list));
      }
    }
  }
  if (std::string where;
      places.empty() && secrets.find(entry, member(block, "langfuse_sent"), where)) {
    places.insert(where + " of the Langfuse data");
  }
  if (std::string where; secrets.find(entry, member(block, "passed_over"), where)) {
    places.insert("a metric, a trace state or other exported data that no assertion reads");
  }
  return places;
}

}  // namespace

bool Secrets::Entry::is_in(std::string_view text) const {
  const auto matches = [&](std::string_view bytes) { return RE2::PartialMatch(bytes, *pattern); };
  const auto size = [](const std::string& one) { return one.size(); };
  return !text.empty() &&
         (matches(text) ||
          any_decoding(text, std::ranges::min(texts | std::views::transform(size)), matches));
}

/// What shows only once it is decoded goes with its whole word, or else with the whole text.
void Secrets::Entry::hide_in(std::string& text) const {
  RE2::GlobalReplace(&text, *pattern, label);
  if (is_in(text)) {
    std::vector<std::string> words = absl::StrSplit(text, ' ');
    std::ranges::replace_if(words, [&](const std::string& word) { return is_in(word); }, label);
    const std::string rest = join(words, " ");
    text = is_in(rest) ? label : rest;
  }
}

Secrets Secrets::to_hide(const fixture::Node& list, const std::vector<std::string>& words) {
  Secrets secrets;
  std::size_t number = 0;
  for (const Json& written : list.peek_json()) {
    Entry entry{.label = std::format("[never_exported {}]", ++number)};
    if (const std::string name = text_member(written, "env"); !name.empty()) {
      entry.texts = texts_of_variable(name);
      std::ranges::move(texts_given_to(name, words), std::back_inserter(entry.texts));
    } else if (const auto text = absl::StripAsciiWhitespace(text_in(written)); !text.empty()) {
      entry.texts.emplace_back(text);
    }
    entry.pattern = entry.texts.empty() ? nullptr : pattern_for_encodings(entry.texts);
    if (entry.pattern && entry.is_in(join(words, " "))) {
      secrets.entries_.push_back(std::move(entry));
    }
  }
  return secrets;
}

void Secrets::add_list(const fixture::Node& list) {
  for (const fixture::Node& written : list.children) {
    const fixture::Node* name = written.peek("env");
    Entry entry{.label = std::format("[never_exported {}]", &written - list.children.data() + 1),
                .variable = name != nullptr ? name->text() : "",
                .texts = name != nullptr ? values_of_variable(*name)
                                         : std::vector{written_secret(written)}};
    entry.pattern = pattern_for_encodings(entry.texts);
    if (!entry.pattern) {
      written.reject(
          "this entry of `never_exported` is past the limit of length; give a part of it");
    }
    entries_.push_back(std::move(entry));
  }
}

void Secrets::add_lists_below(const fixture::Node& node) {
  for (const fixture::Node& child : node.children) {
    child.row != nullptr&& child.row->key == "never_exported" ? add_list(child)
                                                              : add_lists_below(child);
  }
}

void Secrets::add_command(const std::vector<std::string>& words) {
  const auto extend = [](Entry& entry, std::string text) {
    entry.texts.push_back(std::move(text));
    entry.pattern = pattern_for_encodings(entry.texts);
    if (!entry.pattern) {
      throw std::runtime_error("a key in the command is past the limit of length");
    }
  };
  for (Entry& entry : entries_) {
    if (!entry.variable.empty()) {
      for (std::string& text : texts_given_to(entry.variable, words)) {
        extend(entry, std::move(text));
      }
    }
  }
  for (const CommandKey& key : keys_in_command(words)) {
    if (key.value.size() >= shortest_key_hidden) {
      extend(entries_.emplace_back(Entry{.label = std::string(hidden_key)}),
             std::string(key.value));
    }
  }
}

std::size_t Secrets::size() const {
  return entries_.size() - std::ranges::count(entries_, hidden_key, &Entry::label);
}

bool Secrets::find(std::size_t entry, const Json& value, std::string& where) const {
  if (const auto* text = value.get_ptr<const std::string*>()) {
    return entries_[entry].is_in(*text);
  }
  if (!value.is_structured()) {
    return value.is_number() && entries_[entry].is_in(json_text(value));
  }
  for (auto item = value.begin(); item != value.end(); ++item) {
    const std::string_view key = value.is_object() ? std::string_view(item.key()) : "";
    if (entries_[entry].is_in(key) || find(entry, *item, where)) {
      where = step_before(key, where);
      return true;
    }
  }
  return entries_[entry].is_in(bytes_in(value));
}

std::string Secrets::hidden_in(std::string text) const {
  std::vector<const Entry*> found;
  for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
    if (entries_[entry].is_in(text)) {
      found.push_back(&entries_[entry]);
    }
  }
  // The longest goes first, as a shorter one may be a part of it.
  std::ranges::stable_sort(found, std::greater(),
                           [](const Entry* entry) { return entry->texts.front().size(); });
  for (const Entry* entry : found) {
    entry->hide_in(text);
  }
  return text;
}

void Secrets::hide_in_value(Json& value) const {
  if (entries_.empty()) {
    return;
  }
  if (const std::string bytes = bytes_in(value); hidden_in(bytes) != bytes) {
    value = hidden_in(bytes);
  } else if (auto* text = value.get_ptr<std::string*>()) {
    *text = hidden_in(std::move(*text));
  } else if (auto* members = value.get_ptr<Json::object_t*>()) {
    Json::object_t renamed;
    renamed.reserve(members->size());
    for (auto& [key, part] : *members) {
      hide_in_value(part);
      renamed.emplace_back(hidden_in(key), std::move(part));
    }
    members->swap(renamed);
  } else if (auto* items = value.get_ptr<Json::array_t*>()) {
    std::ranges::for_each(*items, [&](Json& item) { hide_in_value(item); });
  } else if (const std::string written = json_text(value);
             value.is_number() && hidden_in(written) != written) {
    value = hidden_in(written);
  }
}

void Secrets::hide_in_result(CaseResult& result) const {
  if (!entries_.empty()) {
    rewrite_texts(result, [this](std::string text) { return hidden_in(std::move(text)); });
  }
}

std::optional<std::string> Secrets::leaks_in(const Json& action) const {
  std::vector<std::string> leaks;
  for (std::size_t entry = 0; entry < size(); ++entry) {
    const std::set<std::string> places = places_of(*this, entry, action);
    for (const std::string& place : places | std::views::take(most_leaks_named)) {
      leaks.push_back(std::format("entry {} in {}", entry + 1, hidden_in(place)));
    }
    if (places.size() > most_leaks_named) {
      leaks.push_back(
          std::format("entry {} in {} more places", entry + 1, places.size() - most_leaks_named));
    }
  }
  return leaks.empty() ? std::nullopt : std::optional(absl::StrJoin(leaks, "; "));
}

std::optional<std::string> never_exported(const Reading& reading) {
  const auto is_empty = [&](std::string_view list) {
    return member(reading.observed, list).empty();
  };
  if (std::ranges::all_of(exported_lists, is_empty)) {
    return "no span at all";
  }
  Secrets secrets(reading.written);
  const Json& command = member(reading.evidence, "adapter_command");
  secrets.add_command({command.begin(), command.end()});
  return secrets.leaks_in(reading.observed);
}

}  // namespace conform::judge
