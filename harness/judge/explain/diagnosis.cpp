#include "harness/judge/explain/diagnosis.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/base/volatile_values.hpp"

namespace conform::judge {
namespace {

using Kind = Pattern::Kind;
using Fault = Mismatch::Kind;

Side wanted(const Pattern& pattern) {
  return pattern.wanted.empty() ? Side(Side::Form::value, pattern.node->peek_json())
                                : Side(pattern.wanted);
}

/// An item, cut down to the members that the list's entries name.
Side outline(const Pattern& list, const Json& item) {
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
  return Side::of(named.empty() ? &item : &named);
}

/// Adds the path of each span or observation below a trace.
void add_contents(const Json& holder, const std::string& above, std::vector<std::string>& paths) {
  for (const char* list : {"span_tree", "observations", "children"}) {
    for (const Json& item : member(holder, list)) {
      const std::string path = above + text_member(item, "name", "(no name)");
      paths.push_back(path);
      add_contents(item, path + "/", paths);
    }
  }
}

/// A sentence on what a trace holds, in an order that ids do not decide. None for any other item.
std::vector<std::string> contents_of(const Json& item) {
  std::vector<std::string> paths;
  add_contents(item, "", paths);
  std::ranges::sort(paths, {}, without_ids);
  return paths.empty() ? paths : std::vector{"it holds " + join(paths, ", ")};
}

bool holds_only_scalars(const Pattern& list, const Json& items) {
  return std::ranges::all_of(list.parts,
                             [](const Pattern& entry) { return entry.node->is_scalar(); }) &&
         std::ranges::all_of(items, &Json::is_primitive);
}

Path entry_path(const Pattern& list, const Pattern& entry, const Path& path) {
  // A pattern that wraps the written value, as `any_item` does, adds no step.
  return entry.node == list.node
             ? path
             : below(path, {std::to_string(&entry - list.parts.data()), PathStep::Form::item});
}

std::string type_note(const Pattern& pattern, const Json* value) {
  if (value == nullptr || !pattern.typed || !value->is_number() || pattern.value != *value) {
    return "";
  }
  return value->is_number_float() ? " (a double)" : " (an integer)";
}

}  // namespace

std::string entry_name(const fixture::Node& entry) {
  for (const char* key : {"name", "type"}) {
    if (const fixture::Node* name = entry.peek(key); name != nullptr && name->is_text()) {
      return name->scalar.get<std::string>();
    }
  }
  return "*";
}

Mismatch& Diagnosis::report(Fault kind, const Pattern& pattern, Path path, Side expected,
                            Side observed) {
  return judgement.mismatches.emplace_back(Mismatch{.path = std::move(path),
                                                    .expected = std::move(expected),
                                                    .observed = std::move(observed),
                                                    .position = pattern.node->position,
                                                    .kind = kind});
}

/// A complaint that shows the value stands for the whole of it. Any other may be about a value that
/// must not be repeated, such as one that holds a secret.
void Diagnosis::report_complaint(const Pattern& pattern, const Path& path, const Json* value,
                                 const Complaint& complaint) {
  const std::string start = shown(value);
  const bool shows_value = value != nullptr && complaint.text.starts_with(start);
  report(complaint.unreadable ? Fault::unanswered : Fault::value, pattern, path, wanted(pattern),
         shows_value ? Side::of(value, complaint.text.substr(start.size())) : Side(complaint.text));
}

void Diagnosis::explain(const Pattern& pattern, Observed observed, const Path& path) {
  if (matcher.holds(pattern, observed)) {
    return;
  }
  const Json* value = observed.value;
  const std::size_t before = judgement.mismatches.size();
  const bool is_list = pattern.kind > Kind::decoded;
  if (observed.fault != nullptr) {
    report_complaint(pattern, path, nullptr, *observed.fault);
  } else if (pattern.kind == Kind::check) {
    report_complaint(pattern, path, value,
                     observation.complaint(pattern, value).value_or(Complaint{}));
  } else if (pattern.kind == Kind::token && value != nullptr && !value->is_null()) {
    const Side elsewhere(Side::Form::phrase, Side::of(matcher.value_of(pattern.token)).value,
                         pattern.wanted);
    report(Fault::token, pattern, path, elsewhere, Side::of(value));
  } else if (pattern.kind == Kind::mapping && has_form(pattern, value)) {
    explain_mapping(applicable(pattern, *value), *value, path);
  } else if (pattern.kind == Kind::decoded && value != nullptr) {
    explain(pattern.parts[0], observation.decode(pattern, *value), path);
  } else if (is_list && value != nullptr && value->is_array()) {
    explain_list(pattern, *value, path);
  } else {
    report(Fault::value, pattern, path, wanted(pattern),
           Side::of(value, type_note(pattern, value)));
  }
  for (Mismatch& mismatch : std::span(judgement.mismatches).subspan(before)) {
    if (pattern.source.claim != nullptr && mismatch.kind == Fault::value) {
      mismatch.kind = Fault::claim;
      // Any other value speaks for itself.
      if (mismatch.observed.value.is_boolean()) {
        mismatch.found = observation.findings_of(pattern, value);
      }
    }
  }
}

void Diagnosis::explain_mapping(const Pattern& pattern, const Json& value, const Path& path) {
  for (const Pattern& part : pattern.parts) {
    explain(part, observation.read(part, value), below(path, part.key));
  }
  for (const std::string& key : unnamed_keys(pattern, value)) {
    report(Fault::extra, pattern, below(path, key), {}, Side::of(&value[key]));
  }
}

void Diagnosis::explain_list(const Pattern& list, const Json& items, const Path& path) {
  if (list.kind == Kind::every) {
    explain_every(list, items, path);
  } else if (list.kind == Kind::start_order) {
    Json names = Json::array();
    std::ranges::transform(items, std::back_inserter(names),
                           [](const Json& item) { return member(item, "name"); });
    report(Fault::order, list, path, "the order written", Side::of(&names));
  } else if (list.kind == Kind::some || list.kind == Kind::none) {
    explain_occurrences(list, items, path);
  } else if (!list.tree.empty() && (list.kind == Kind::unordered || list.kind == Kind::includes)) {
    explain_tree(*this, list, items, path);
  } else if (list.kind == Kind::set || holds_only_scalars(list, items)) {
    report(Fault::value, list, path, wanted(list), Side::of(&items));
  } else if (list.kind == Kind::subsequence) {
    std::vector<std::string> order;
    for (const Json& item : items) {
      order.push_back(text_of(outline(list, item)));
    }
    report(Fault::value, list, path, text_of(wanted(list)) + " in this order",
           "[" + join(order, ", ") + "]");
  } else {
    explain_couples(list, items, path);
  }
}

void Diagnosis::explain_couples(const Pattern& list, const Json& items, const Path& path) {
  std::size_t extras = 0;
  for (const auto& [entry, item] : closeness.couples(list, items)) {
    if (entry != nullptr) {
      explain(*entry, {item}, entry_path(list, *entry, path));
    } else if (list.kind != Kind::includes) {
      report(Fault::extra, list, below(path, {std::to_string(++extras), PathStep::Form::extra}), {},
             outline(list, *item))
          .found = contents_of(*item);
    }
  }
}

void Diagnosis::explain_occurrences(const Pattern& list, const Json& items, const Path& path) {
  NumberedNames names;
  for (const Pattern& entry : list.parts) {
    const Path where = list.tree.empty() ? entry_path(list, entry, path)
                                         : below(path, names.next(entry_name(*entry.node)));
    const auto matches = [&](const Json& item) { return matcher.holds(entry, {&item}); };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(items, matches));
    const std::size_t needed = list.kind == Kind::none ? 0 : entry.multiplicity();
    if (count == 0 && needed > 0) {
      explain_closest(entry, items, where);
    } else if (const std::size_t nearest =
                   list.kind == Kind::none ? 0 : std::clamp(count, needed, entry.most());
               count != nearest && (list.kind == Kind::none || entry.count)) {
      const char* bound = count < nearest ? "at least " : "at most ";
      report(Fault::count, entry, where,
             {Side::Form::count, nearest, entry.optional_count > 0 ? bound : ""},
             {Side::Form::count, count})
          .subject = text_of(wanted(entry));
    }
  }
}

/// An entry for a span is compared only with spans of its name.
void Diagnosis::explain_closest(const Pattern& entry, const Json& items, const Path& path) {
  const auto closest = std::ranges::min_element(items, {}, [&](const Json& item) {
    return std::pair(!closeness.same_name(entry, item), closeness.distance(entry, {&item}));
  });
  const Json* item = closest != items.end() ? &*closest : nullptr;
  if (!entry.tree.empty() && (item == nullptr || !closeness.same_name(entry, *item))) {
    Mismatch& missing = report(Fault::missing, entry, path, "anywhere", {});
    missing.noun = entry.tree;
    missing.subject = entry_name(*entry.node);
  } else {
    explain(entry, {item}, path);
  }
}

void Diagnosis::explain_every(const Pattern& list, const Json& items, const Path& path) {
  const Pattern& each = list.parts[0];
  if (items.empty()) {
    report(Fault::unanswered, list, path, wanted(each), "nothing to judge").account =
        "the claim's query selects nothing: what it speaks of is not in the evidence";
  }
  const std::size_t before = judgement.mismatches.size();
  for (const Json& item : items) {
    explain(each, {&item}, path);
  }
  std::set<std::pair<std::string, std::string>> seen;
  const auto repeats =
      std::ranges::remove_if(judgement.mismatches.begin() + static_cast<std::ptrdiff_t>(before),
                             judgement.mismatches.end(), [&](const Mismatch& mismatch) {
                               const ShortTexts texts = short_texts(mismatch);
                               return !seen.emplace(texts.path, texts.observed).second;
                             });
  judgement.mismatches.erase(repeats.begin(), repeats.end());
}

}  // namespace conform::judge
