#include "harness/judge/match/observed_values.hpp"

#include <algorithm>

#include "harness/judge/claims/findings.hpp"
#include "harness/judge/claims/queries.hpp"
#include "harness/judge/match/predicates.hpp"

namespace conform::judge {
namespace {

/// Lists and mappings of lists are joined; any other field is the last action's.
Json joined_actions(const Json& all, const std::vector<std::size_t>& actions) {
  Json block = Json::object();
  Json parts = Json::array();
  for (const std::size_t index : actions) {
    if (index >= all.size()) {
      throw std::runtime_error("the evidence has no result for action " + std::to_string(index));
    }
    const Json& action = all[index];
    for (auto field = block.begin(); field != block.end();) {
      field = field->is_array() ? std::next(field) : block.erase(field);
    }
    for (auto field = action.begin(); field != action.end(); ++field) {
      Json& into = block[field.key()];
      if (into.is_array() && field->is_array()) {
        into.insert(into.end(), field->begin(), field->end());
      } else if (!into.is_array()) {
        into = *field;
      }
    }
    parts.push_back(action);
  }
  block["actions"] = std::move(parts);
  return block;
}

/// `holder` is a span, a log record, or a block whose spans a reader picks from.
bool may_be_from_javascript(const Json& holder) {
  const Json& spans = member(holder, "spans");
  return spans.empty() ? member(holder, "whole_doubles_as_integers") == true
                       : std::ranges::all_of(spans, may_be_from_javascript);
}

/// A reader's own complaint is a sentence. A query's or the JSON library's needs its cause said.
Complaint complaint_of(const std::exception& fault, const Pattern& pattern) {
  const bool is_own =
      pattern.source.claim == nullptr && dynamic_cast<const Json::exception*>(&fault) == nullptr;
  return {std::string(is_own ? "" : "evidence that it cannot read: ") + fault.what(), !is_own};
}

}  // namespace

ObservedValues::ObservedValues(const PreparedCase& prepared, const Json& view)
    : prepared_(prepared),
      view_(view),
      queries_(std::make_unique<Queries>(prepared.source->source)) {}

ObservedValues::~ObservedValues() = default;

const Json& ObservedValues::enter(const std::vector<std::size_t>& actions) {
  const Json& all = member(view_, "actions");
  // One action is read in place, unless a field of its own would pass for a block's `actions`.
  if (actions.size() == 1 && actions[0] < all.size() && all[actions[0]].is_object() &&
      !all[actions[0]].contains("actions")) {
    block_ = &all[actions[0]];
    return *block_;
  }
  auto found = blocks_.find(actions);
  if (found == blocks_.end()) {
    found = blocks_.emplace(actions, joined_actions(all, actions)).first;
  }
  block_ = &found->second;
  return *block_;
}

Reading ObservedValues::reading(const Pattern& pattern, const Json* observed) const {
  static const Json null;
  return {.observed = observed != nullptr ? *observed : null,
          .written = *pattern.node,
          .holder = pattern.holder != nullptr ? *pattern.holder : *pattern.node,
          .block = *block_,
          .evidence = view_,
          .plan = prepared_.lowered.plan,
          .mocks = prepared_.mocks,
          .queries = *queries_};
}

Observed ObservedValues::derive(const Pattern& pattern, const Json& from,
                                const std::function<Json()>& make) {
  const auto [entry, is_new] = derived_.try_emplace({&pattern, &from});
  Derived& derived = entry->second;
  if (is_new) {
    try {
      derived.value = make();
    } catch (const QueryInvalid&) {
      throw;
    } catch (const std::exception& fault) {
      derived.fault = complaint_of(fault, pattern);
    }
  }
  return {&derived.value, derived.fault.text.empty() ? nullptr : &derived.fault};
}

void ObservedValues::doubt_integers(const Json& value) {
  if (value.is_number_integer()) {
    doubtful_.insert(&value);
  } else if (value.is_structured()) {
    std::ranges::for_each(value, [this](const Json& part) { doubt_integers(part); });
  }
}

Observed ObservedValues::read(const Pattern& pattern, const Json& enclosing) {
  const Observed observed = find(pattern, enclosing);
  const spec::Type* type = pattern.node->type;
  if (observed.value != nullptr && type != nullptr && type->name == "attributes" &&
      may_be_from_javascript(enclosing) && doubtful_.insert(observed.value).second) {
    doubt_integers(*observed.value);
  }
  return observed;
}

Observed ObservedValues::find(const Pattern& pattern, const Json& enclosing) {
  const Source& source = pattern.source;
  if (source.reader != nullptr) {
    return derive(pattern, enclosing, [&] { return source.reader(reading(pattern, &enclosing)); });
  }
  if (source.claim != nullptr) {
    return derive(pattern, enclosing,
                  [&] { return queries_->outputs(*source.claim, reading(pattern, &enclosing)); });
  }
  const Json* value = &enclosing;
  for (const std::string& step : source.path) {
    const auto found = value->find(step);
    if (found == value->end()) {
      return {};
    }
    value = &*found;
  }
  return {value};
}

std::vector<std::string> ObservedValues::findings_of(const Pattern& claim, const Json* outputs) {
  const auto place = std::ranges::find_if(
      derived_, [&](const auto& derived) { return &derived.second.value == outputs; });
  if (place == derived_.end()) {
    return {};
  }
  const spec::Claim asking{.query = findings_query(claim.source.claim->query),
                           .built_in = claim.source.claim->built_in};
  try {
    return queries_->outputs(asking, reading(claim, place->first.second));
  } catch (const std::exception&) {
    // Not every query can be taken apart, and the verdict does not depend on it.
    return {};
  }
}

Observed ObservedValues::decode(const Pattern& pattern, const Json& text) {
  return derive(pattern.parts[0], text, [&] {
    auto value =
        text.is_string() ? try_parse_json(text.get_ref<const std::string&>()) : std::nullopt;
    if (!value) {
      throw std::runtime_error(shown(&text) + ", which is not JSON text");
    }
    return std::move(*value);
  });
}

std::optional<Complaint> ObservedValues::complaint(const Pattern& pattern,
                                                   const Json* observed) const {
  try {
    std::optional<std::string> text = pattern.check(observed, reading(pattern, observed));
    return text ? std::optional(Complaint{std::move(*text)}) : std::nullopt;
  } catch (const std::exception& fault) {
    return complaint_of(fault, pattern);
  }
}

}  // namespace conform::judge
