#include "harness/judge/match/observed_values.hpp"

#include <algorithm>
#include <utility>

#include "harness/judge/claims/findings.hpp"
#include "harness/judge/claims/queries.hpp"
#include "harness/judge/match/predicates.hpp"
#include "harness/telemetry/json_cursor.hpp"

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

bool reads_attributes(const Pattern& pattern) {
  const spec::Type* type = pattern.node->type;
  return type != nullptr && std::string_view(type->name) == "attributes";
}

Observed value_below(const Json& top, std::span<const std::string> path) {
  const Json* value = &top;
  for (const std::string& step : path) {
    const Json::object_t& members = members_of(*value);
    const auto found = members.find(step);
    if (found == members.end()) {
      return {};
    }
    value = &found->second;
  }
  return {value};
}

/// A reader's own complaint is a sentence. A query's or the JSON library's needs its cause said.
Complaint complaint_of(const std::exception& fault, const Pattern& pattern) {
  const bool is_own =
      pattern.source.claim == nullptr && dynamic_cast<const Json::exception*>(&fault) == nullptr;
  return {std::string(is_own ? "" : "evidence that it cannot read: ") + fault.what(), !is_own};
}

}  // namespace

ObservedValues::ObservedValues(const PreparedCase& prepared, const Json& view, const LazyView* lazy)
    : prepared_(prepared),
      view_(view),
      lazy_(lazy),
      queries_(std::make_unique<Queries>(prepared.source->source)),
      key_matches_(std::make_unique<KeyMatches>()) {}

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
          .queries = *queries_,
          .key_matches = *key_matches_};
}

Observed ObservedValues::derive(const Pattern& pattern, const Json& from,
                                const std::function<Json()>& make) {
  const auto [entry, is_new] = derived_.try_emplace({&pattern, &from});
  Derived& derived = entry->second;
  if (is_new) {
    if (is_in_record_) {
      passing_.push_back(entry->first);
    }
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
  if (observed.value != nullptr && !is_in_record_ && reads_attributes(pattern) &&
      may_be_from_javascript(enclosing) && doubtful_.insert(observed.value).second) {
    doubt_integers(*observed.value);
  }
  return observed;
}

bool ObservedValues::may_be_double(const Json& integer) const {
  return attributes_owner_ != nullptr
             ? integer.is_number_integer() && lazy_->may_be_from_javascript(*attributes_owner_)
             : doubtful_.contains(&integer);
}

bool ObservedValues::test_part(const Pattern& part, Observed mapping,
                               absl::FunctionRef<bool(Observed)> test) {
  if (mapping.record == nullptr) {
    const auto list = lazy_ != nullptr && mapping.value == block_ ? lazy_list(part) : std::nullopt;
    return test(list ? *list : read(part, *mapping.value));
  }
  const std::size_t lasting = passing_.size();
  const bool was_in_record = std::exchange(is_in_record_, true);
  Json room;
  attributes_owner_ = reads_attributes(part) ? mapping.record : nullptr;
  const bool result = test(find_in_record(part, *mapping.record, room));
  attributes_owner_ = nullptr;
  is_in_record_ = was_in_record;
  for (; passing_.size() > lasting; passing_.pop_back()) {
    derived_.erase(passing_.back());
  }
  return result;
}

/// What stands for a part of an expectation file's `expected`. Log records are in the view.
std::optional<Observed> ObservedValues::lazy_list(const Pattern& part) const {
  const Source& source = part.source;
  const std::string_view read = source.reader != nullptr  ? source.reader->name
                                : source.path.size() == 1 ? std::string_view(source.path.front())
                                                          : "";
  if (read == "log_records") {
    return std::nullopt;
  }
  if (read == "spans" || read == "span_forest") {
    return Observed{.records = read == "spans" ? &lazy_->spans() : &lazy_->root_spans()};
  }
  if (read == "langfuse_traces") {
    return Observed{.records = &lazy_->traces()};
  }
  if (read == "langfuse_trace" && lazy_->traces().size() == 1) {
    return Observed{.record = lazy_->traces().front()};
  }
  throw NeedsWholeView();
}

Observed ObservedValues::member_of(Observed mapping, std::string_view key, Json& room) const {
  if (mapping.record == nullptr) {
    return {mapping.value != nullptr ? &member(*mapping.value, key) : nullptr};
  }
  if (LazyView::lists_children(*mapping.record, key)) {
    return {.records = &mapping.record->children};
  }
  const Json* value = lazy_->member(*mapping.record, key, room);
  return value != nullptr ? Observed{value} : throw NeedsWholeView();
}

Observed ObservedValues::find_in_record(const Pattern& part, const TreeNode& record, Json& room) {
  const Source& source = part.source;
  if (source.reader == nullptr && source.path.empty()) {
    throw NeedsWholeView();
  }
  const std::string_view key =
      source.reader != nullptr ? source.reader->only_member : std::string_view(source.path.front());
  const Observed first = member_of({.record = &record}, key, room);
  if (source.path.size() == 1) {
    return first;
  }
  if (first.value == nullptr) {
    throw NeedsWholeView();
  }
  if (source.reader == nullptr) {
    return value_below(*first.value, std::span(source.path).subspan(1));
  }
  if (!first.is_list() || first.size() > 0) {
    Json only = Json::object();
    only[key] = first.value == &room ? std::exchange(room, {}) : *first.value;
    return find(part, room = std::move(only));
  }
  // Most spans have no events, and what a reader makes of that is kept.
  const auto [known, is_new] = read_of_blank_.try_emplace(&part);
  if (is_new) {
    Json blank = Json::object({{key, Json::array()}});
    known->second = find(part, blank_records_.emplace_back(std::move(blank)));
    passing_.pop_back();
  }
  return known->second;
}

Observed ObservedValues::find(const Pattern& pattern, const Json& enclosing) {
  const Source& source = pattern.source;
  if (source.reader != nullptr) {
    return derive(pattern, enclosing,
                  [&] { return source.reader->read(reading(pattern, &enclosing)); });
  }
  if (source.claim != nullptr) {
    return derive(pattern, enclosing,
                  [&] { return queries_->outputs(*source.claim, reading(pattern, &enclosing)); });
  }
  return value_below(enclosing, source.path);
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
    auto value = text.is_string() ? json_in_text(text_in(text)) : std::nullopt;
    if (!value) {
      throw std::runtime_error(shown(&text) + ", which is not JSON text");
    }
    return std::move(*value);
  });
}

bool ObservedValues::accepts(const Pattern& pattern, const Json* observed) const {
  Reading quiet = reading(pattern, observed);
  quiet.explains = false;
  try {
    return !pattern.check(observed, quiet);
  } catch (const std::exception&) {
    return false;
  }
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
