#include "harness/judge/explain/diagnosis.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include <re2/re2.h>

#include "harness/judge/explain/unanswered.hpp"
#include "harness/judge/match/predicates.hpp"

namespace conform::judge {
namespace {

using Kind = Pattern::Kind;

/// Ids differ from run to run, and a baseline could not pin a text that held one.
std::string without_ids(std::string text) {
  static const RE2 id(
      R"(\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32}\b|\b[0-9a-f]{16}\b)");
  static const RE2 port(R"(127\.0\.0\.1:\d+)");
  RE2::GlobalReplace(&text, id, "<id>");
  RE2::GlobalReplace(&text, port, "<loopback>");
  return text;
}

/// An item, cut down to the members that the list's entries name.
std::string outline(const Pattern& list, const Json& item) {
  Json named = Json::object();
  for (const Pattern& entry : list.parts) {
    for (const Pattern& part : entry.parts) {
      const auto& path = part.source.path;
      if (!path.empty() && item.contains(path[0]) && item[path[0]].is_primitive()) {
        named[path[0]] = item[path[0]];
      }
    }
  }
  for (const char* key : {"type", "name", "instrument", "node_name", "phase", "body"}) {
    if (list.parts.empty() && item.contains(key) && item[key].is_primitive()) {
      named[key] = item[key];
    }
  }
  return shown(named.empty() ? &item : &named);
}

bool holds_only_scalars(const Pattern& list, const Json& items) {
  return std::ranges::all_of(list.parts,
                             [](const Pattern& entry) { return entry.node->is_scalar(); }) &&
         std::ranges::all_of(items, &Json::is_primitive);
}

std::string entry_path(const Pattern& list, const Pattern& entry, const std::string& path) {
  // A pattern that wraps the written value, as `any_item` does, adds no step.
  return entry.node == list.node ? path : below(path, std::to_string(&entry - list.parts.data()));
}

std::string type_note(const Pattern& pattern, const Json* value) {
  if (value == nullptr || !pattern.typed || !value->is_number() || pattern.value != *value) {
    return "";
  }
  return value->is_number_float() ? " (a double)" : " (an integer)";
}

}  // namespace

std::string below(const std::string& path, const std::string& step) {
  return path.empty() || path.ends_with('/') ? path + step : path + "/" + step;
}

std::string entry_name(const fixture::Node& entry) {
  for (const char* key : {"name", "type"}) {
    if (const fixture::Node* name = entry.peek(key); name != nullptr && name->is_text()) {
      return name->scalar.get<std::string>();
    }
  }
  return "*";
}

std::string NumberedNames::next(const std::string& name) {
  const int use = ++uses_[name];
  return use > 1 ? std::format("{}#{}", name, use) : name;
}

void Diagnosis::report(const Pattern& pattern, const std::string& path, const std::string& expected,
                       const std::string& observed, const std::string& message) {
  judgement.mismatches.push_back(
      {.path = path,
       .expected = expected,
       .observed = without_ids(observed),
       .message = message.empty() ? "expected " + expected + ", observed " + observed : message,
       .position = pattern.node->position});
}

std::string Diagnosis::wanted(const Pattern& pattern) const {
  if (pattern.wanted.empty()) {
    const Json written = pattern.node->peek_json();
    return shown(&written);
  }
  return pattern.wanted;
}

void Diagnosis::explain(const Pattern& pattern, Observed observed, const std::string& path) {
  if (matcher.holds(pattern, observed)) {
    return;
  }
  const Json* value = observed.value;
  const bool is_list = pattern.kind > Kind::decoded;
  if (observed.fault != nullptr) {
    report(pattern, path, wanted(pattern), *observed.fault);
  } else if (pattern.kind == Kind::check) {
    report(pattern, path, wanted(pattern), observation.complaint(pattern, value).value_or(""));
  } else if (pattern.kind == Kind::token && value != nullptr && !value->is_null()) {
    report(pattern, path, pattern.wanted, shown(value),
           std::format("{} is {} elsewhere, and {} here", pattern.wanted,
                       shown(matcher.value_of(pattern.token)), shown(value)));
  } else if (pattern.kind == Kind::mapping && has_form(pattern, value)) {
    explain_mapping(applicable(pattern, *value), *value, path);
  } else if (pattern.kind == Kind::decoded && value != nullptr) {
    explain(pattern.parts[0], observation.decode(pattern, *value), path);
  } else if (is_list && value != nullptr && value->is_array()) {
    explain_list(pattern, *value, path);
  } else {
    report(pattern, path, wanted(pattern), shown(value) + type_note(pattern, value));
  }
}

void Diagnosis::explain_mapping(const Pattern& pattern, const Json& value,
                                const std::string& path) {
  for (const Pattern& part : pattern.parts) {
    explain(part, observation.read(part, value), below(path, part.key));
  }
  for (const std::string& key : unnamed_keys(pattern, value)) {
    report(pattern, below(path, key), "absent", shown(&value[key]));
  }
}

void Diagnosis::explain_list(const Pattern& list, const Json& items, const std::string& path) {
  if (list.kind == Kind::every) {
    explain_every(list, items, path);
  } else if (list.kind == Kind::start_order) {
    Json names = Json::array();
    std::ranges::transform(items, std::back_inserter(names),
                           [](const Json& item) { return member(item, "name"); });
    report(list, path, "the order written", shown(&names),
           "the children do not start in the order written: they start as " + shown(&names));
  } else if (list.kind == Kind::some || list.kind == Kind::none) {
    explain_occurrences(list, items, path);
  } else if (!list.tree.empty() && (list.kind == Kind::unordered || list.kind == Kind::includes)) {
    explain_tree(*this, list, items, path);
  } else if (list.kind == Kind::set || holds_only_scalars(list, items)) {
    report(list, path, wanted(list), shown(&items));
  } else if (list.kind == Kind::subsequence) {
    std::string order;
    for (const Json& item : items) {
      order += (order.empty() ? "" : ", ") + outline(list, item);
    }
    report(list, path, wanted(list) + " in this order", "[" + order + "]");
  } else {
    explain_couples(list, items, path);
  }
}

void Diagnosis::explain_couples(const Pattern& list, const Json& items, const std::string& path) {
  std::size_t extras = 0;
  for (const auto& [entry, item] : closeness.couples(list, items)) {
    if (entry != nullptr) {
      explain(*entry, {item}, entry_path(list, *entry, path));
    } else if (list.kind != Kind::includes) {
      const std::string found = outline(list, *item);
      report(list, below(path, "+" + std::to_string(++extras)), "absent", found,
             "observed an item that is not listed: " + found);
    }
  }
}

void Diagnosis::explain_occurrences(const Pattern& list, const Json& items,
                                    const std::string& path) {
  NumberedNames names;
  for (const Pattern& entry : list.parts) {
    const std::string where = list.tree.empty() ? entry_path(list, entry, path)
                                                : below(path, names.next(entry_name(*entry.node)));
    const auto matches = [&](const Json& item) { return matcher.holds(entry, {&item}); };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(items, matches));
    const std::size_t needed = list.kind == Kind::none ? 0 : entry.multiplicity();
    if (count == 0 && needed > 0) {
      explain_closest(entry, items, where);
    } else if (count != needed && (list.kind == Kind::none || entry.count)) {
      report(entry, where, std::to_string(needed) + " matching",
             std::to_string(count) + " matching",
             std::format("expected {} matching {}, observed {}", needed, wanted(entry), count));
    }
  }
}

/// An entry for a span is compared only with spans of its name.
void Diagnosis::explain_closest(const Pattern& entry, const Json& items, const std::string& path) {
  const auto closest = std::ranges::min_element(items, {}, [&](const Json& item) {
    return std::pair(!closeness.same_name(entry, item), closeness.distance(entry, {&item}));
  });
  const Json* item = closest != items.end() ? &*closest : nullptr;
  if (!entry.tree.empty() && (item == nullptr || !closeness.same_name(entry, *item))) {
    report(entry, path, "present", "absent",
           std::format("no {} called {} was exported", entry.tree, entry_name(*entry.node)));
  } else {
    explain(entry, {item}, path);
  }
}

void Diagnosis::explain_every(const Pattern& list, const Json& items, const std::string& path) {
  const Pattern& each = list.parts[0];
  if (items.empty()) {
    report(list, path, wanted(each), std::string(nothing_selected),
           "the claim's query selects nothing: what it speaks of is not in the evidence");
  }
  const std::size_t before = judgement.mismatches.size();
  for (const Json& item : items) {
    explain(each, {&item}, path);
  }
  std::set<std::pair<std::string, std::string>> seen;
  const auto repeats =
      std::ranges::remove_if(judgement.mismatches.begin() + static_cast<std::ptrdiff_t>(before),
                             judgement.mismatches.end(), [&](const Mismatch& mismatch) {
                               return !seen.emplace(mismatch.path, mismatch.observed).second;
                             });
  judgement.mismatches.erase(repeats.begin(), repeats.end());
}

}  // namespace conform::judge
