#include "harness/judge/match/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "harness/judge/match/candidate_groups.hpp"

namespace conform::judge {
namespace {

using Kind = Pattern::Kind;

std::size_t total_count(const Pattern& list) {
  std::size_t total = 0;
  for (const Pattern& entry : list.parts) {
    total += entry.multiplicity();
  }
  return total;
}

/// Whether the entries of a complete list allow this many items.
bool may_stand_for(const Pattern& list, std::size_t items) {
  const std::size_t least = total_count(list);
  return least == items ||
         (least < items && std::ranges::any_of(list.parts, &Pattern::optional_count));
}

/// A record can stand only for a plain mapping, and a list of records only for a list.
void require_lazy_form(const Pattern& pattern, Observed observed) {
  const bool is_plain_mapping =
      pattern.kind == Kind::mapping && !pattern.exact && !pattern.as_record;
  if ((observed.record != nullptr && !is_plain_mapping) ||
      (observed.records != nullptr && pattern.kind <= Kind::decoded)) {
    throw NeedsWholeView();
  }
}

bool pairs_all(const Pairing& pairing) {
  return pairing.complete && std::ranges::count(pairing.entry_of, unpaired) == 0;
}

}  // namespace

const Pattern& applicable(const Pattern& pattern, const Json& value) {
  return *(pattern.as_record && value.contains("$record") ? pattern.as_record.get() : &pattern);
}

bool has_form(const Pattern& mapping, const Json* value) {
  if (value == nullptr || value->is_null()) {
    return false;
  }
  // Parts that read the value itself, such as the bounds of a number, need no mapping.
  const auto reads_member = [](const Pattern& part) { return !part.source.path.empty(); };
  return value->is_object() ||
         (!mapping.parts.empty() && std::ranges::none_of(mapping.parts, reads_member));
}

std::vector<std::string> unnamed_keys(const Pattern& mapping, const Json& value) {
  std::vector<std::string> keys;
  if (mapping.exact && value.is_object()) {
    for (const auto& entry : value.get_ref<const Json::object_t&>()) {
      if (entry.first != "$record" && !mapping.node->has(entry.first)) {
        keys.push_back(entry.first);
      }
    }
  }
  return keys;
}

std::vector<const Pattern*> expanded(const Pattern& list) {
  std::vector<const Pattern*> entries;
  for (const Pattern& entry : list.parts) {
    entries.insert(entries.end(), entry.multiplicity(), &entry);
  }
  return entries;
}

Matcher::Matcher(const Expectations& expectations, ObservedValues& observation, Settled settled)
    : expectations_(expectations),
      observation_(observation),
      settled_(std::move(settled)),
      values_(expectations.token_uses.size()) {
  for (std::size_t token = 0; token < values_.size(); ++token) {
    if (expectations.token_uses[token] > 1) {
      tokens_.push_back(token);
    }
  }
}

void Matcher::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > max_search_steps) {
    throw SearchLimit("the matcher's search passed its limit of " +
                      std::to_string(max_search_steps) +
                      " comparisons; tell entries apart by a literal attribute, or use `count`");
  }
}

bool Matcher::solve() {
  return guess([&] { return assertions_hold(false); }) ||
         (!tokens_.empty() && assertions_hold(false) && solve_from(0));
}

/// A match keeps the guesses that it was made under, so it stays a match. Only a count of matches
/// can be too low, and is then taken again.
bool Matcher::guess(absl::FunctionRef<bool()> all_hold) {
  guessing_ = true;
  counted_tokens_ = false;
  const bool held = all_hold();
  guessing_ = false;
  if (held && guesses_.size() == tokens_.size() && (!counted_tokens_ || all_hold())) {
    return true;
  }
  take_back_guesses(0);
  renew_budget();
  return false;
}

void Matcher::take_back_guesses(std::size_t kept) {
  for (; guesses_.size() > kept; guesses_.pop_back()) {
    bind(guesses_.back().first, nullptr);
  }
}

bool Matcher::assertions_hold(bool only_with_tokens) {
  return std::ranges::all_of(expectations_.assertions, [&](const Assertion& assertion) {
    const Pattern& pattern = assertion.pattern;
    if (only_with_tokens && !pattern.has_token) {
      return true;
    }
    return holds(pattern, observation_.read(pattern, observation_.enter(assertion.actions)));
  });
}

bool Matcher::solve_from(std::size_t next) {
  if (next == tokens_.size()) {
    return true;
  }
  const std::size_t token = tokens_[next];
  for (const Json* value : candidates(token)) {
    bind(token, value);
    if (assertions_hold(true) && solve_from(next + 1)) {
      return true;
    }
  }
  bind(token, nullptr);
  return false;
}

std::vector<const Json*> Matcher::candidates(std::size_t token) {
  static const Json equal_to_nothing(Json::value_t::discarded);
  std::vector<const Json*> found;
  for (const Assertion& assertion : expectations_.assertions) {
    const Pattern& pattern = assertion.pattern;
    if (pattern.has_token) {
      gather(pattern, observation_.read(pattern, observation_.enter(assertion.actions)), token,
             found);
    }
  }
  std::unordered_set<std::string> seen;
  std::erase_if(found, [&](const Json* value) { return !seen.insert(json_text(*value)).second; });
  if (found.empty()) {
    found.push_back(&equal_to_nothing);
  }
  return found;
}

void Matcher::gather(const Pattern& written, Observed observed, std::size_t token,
                     std::vector<const Json*>& found) {
  spend(1);
  if (observed.value == nullptr || observed.value->is_null() || observed.fault != nullptr) {
    return;
  }
  const Json& value = *observed.value;
  const Pattern& pattern = applicable(written, value);
  if (pattern.kind == Kind::token && pattern.token == token) {
    found.push_back(&value);
  }
  for (const Pattern& part : pattern.parts) {
    if (!part.has_token) {
      continue;
    }
    if (pattern.kind == Kind::mapping) {
      gather(part, observation_.read(part, value), token, found);
    } else if (pattern.kind == Kind::decoded) {
      gather(part, observation_.decode(pattern, value), token, found);
    } else if (value.is_array()) {
      for (const Json& item : value) {
        gather(part, {&item}, token, found);
      }
    }
  }
}

bool Matcher::holds(const Pattern& pattern, Observed observed) {
  spend(1);
  const std::size_t earlier = guesses_.size();
  if (std::ranges::count(settled_, &pattern) > 0 || compare(pattern, observed)) {
    return true;
  }
  take_back_guesses(earlier);
  return false;
}

bool Matcher::compare(const Pattern& pattern, Observed observed) {
  const Json* value = observed.value;
  if (observed.fault != nullptr) {
    return false;
  }
  require_lazy_form(pattern, observed);
  switch (pattern.kind) {
    case Kind::equal:
      return equal_holds(pattern, value);
    case Kind::check:
      return observation_.accepts(pattern, value);
    case Kind::token:
      return token_holds(pattern, value);
    case Kind::mapping:
      return observed.record != nullptr
                 ? mapping_holds(pattern, observed)
                 : has_form(pattern, value) && mapping_holds(applicable(pattern, *value), observed);
    case Kind::decoded:
      return value != nullptr && holds(pattern.parts[0], observation_.decode(pattern, *value));
    default:
      return observed.is_list() && list_holds(pattern, observed);
  }
}

bool Matcher::equal_holds(const Pattern& pattern, const Json* value) const {
  const Json& written = pattern.value;
  if (value == nullptr) {
    return written.is_null() && !pattern.nulls_differ;
  }
  if (!written.is_number() || !value->is_number()) {
    return written == *value;
  }
  if (written.is_number_float() != value->is_number_float() && pattern.typed &&
      !observation_.may_be_double(*value)) {
    return false;
  }
  // A long double holds every 64-bit integer, so that large ones are not rounded together.
  const auto left = written.get<long double>();
  const auto right = value->get<long double>();
  return left == right || (std::isnan(left) && std::isnan(right));
}

bool Matcher::token_holds(const Pattern& pattern, const Json* value) {
  if (value == nullptr || value->is_null()) {
    return false;
  }
  if (const Json* bound = values_[pattern.token]) {
    return same_value(*bound, *value);
  }
  if (expectations_.token_uses[pattern.token] == 1) {
    return true;
  }
  if (guessing_ && !doubting_) {
    bind(pattern.token, &guesses_.emplace_back(pattern.token, *value).second);
  }
  return !doubting_;
}

bool Matcher::mapping_holds(const Pattern& pattern, Observed mapping) {
  const auto part_holds = [&](const Pattern& part) {
    return observation_.test_part(part, mapping,
                                  [&](Observed value) { return holds(part, value); });
  };
  return std::ranges::all_of(pattern.parts, part_holds) &&
         (!pattern.exact || unnamed_keys(pattern, *mapping.value).empty());
}

bool Matcher::list_holds(const Pattern& list, Observed items) {
  const auto each_entry = [&](auto test) { return std::ranges::all_of(list.parts, test); };
  const auto covered = [&](Observed item) {
    return std::ranges::any_of(list.parts,
                               [&](const Pattern& entry) { return holds(entry, item); });
  };
  const auto occurs = [&](const Pattern& entry) { return occurs_enough(entry, items); };
  switch (list.kind) {
    case Kind::ordered:
      return total_count(list) == items.size() && sequence_holds(list, items);
    case Kind::unordered:
      // One entry, or none, leaves nothing to pair.
      if (list.parts.size() <= 1) {
        return may_stand_for(list, items.size()) &&
               (list.parts.empty() || items.size() <= list.parts.front().most()) &&
               std::ranges::all_of(items.items(), covered);
      }
      return may_stand_for(list, items.size()) && pairs_all(pair(list, items, true));
    case Kind::includes:
      return total_count(list) <= items.size() && pair(list, items, true).complete;
    case Kind::subsequence:
      return sequence_holds(list, items);
    case Kind::start_order:
      return total_count(list) <= items.size() && start_order_holds(list, items);
    case Kind::some:
      return each_entry(occurs);
    case Kind::none:
      return each_entry(
          [&](const Pattern& entry) { return count_matches(entry, items, true) == 0; });
    case Kind::set:
      return each_entry(occurs) && std::ranges::all_of(items.items(), covered);
    default:
      return (items.size() > 0 || !list.needs_item) && std::ranges::all_of(items.items(), covered);
  }
}

/// Each entry takes the earliest item that it can, which never hinders a later entry.
bool Matcher::sequence_holds(const Pattern& list, Observed items) {
  std::size_t next = 0;
  for (const Pattern& entry : list.parts) {
    for (std::size_t lacking = entry.multiplicity(); lacking > 0;) {
      if (next == items.size()) {
        return false;
      }
      if (holds(entry, items[next++])) {
        --lacking;
      } else if (list.kind == Kind::ordered) {
        return false;
      }
    }
  }
  return true;
}

/// The items are in order of start. Each run of equal starts takes as many of the next entries as
/// can be paired within it.
bool Matcher::start_order_holds(const Pattern& list, Observed items) {
  const std::vector<const Pattern*> entries = expanded(list);
  const auto start_of = [&](std::size_t item) {
    Json room;
    return Json(*observation_.member_of(items[item], "start", room).value);
  };
  std::size_t placed = 0;
  for (std::size_t first = 0, last = 0; first < items.size() && placed < entries.size();
       first = last) {
    while (last < items.size() && start_of(last) == start_of(first)) {
      ++last;
    }
    PairingProblem problem{.items = last - first,
                           .groups = {std::vector<std::size_t>(last - first)}};
    std::iota(problem.groups[0].begin(), problem.groups[0].end(), 0);
    problem.entries.resize(std::min(last - first, entries.size() - placed));
    problem.fits = [&](std::size_t entry, std::size_t item) {
      return holds(*entries[placed + entry], items[first + item]);
    };
    placed += problem.items - std::ranges::count(maximum_pairing(problem, true).entry_of, unpaired);
  }
  return placed == entries.size();
}

bool Matcher::occurs_enough(const Pattern& entry, Observed items) {
  if (!entry.count) {
    return std::ranges::any_of(items.items(), [&](Observed item) { return holds(entry, item); });
  }
  const std::size_t possible = count_matches(entry, items, false);
  return possible >= *entry.count &&
         (entry.has_token ? count_matches(entry, items, true) : possible) <= entry.most();
}

std::size_t Matcher::count_matches(const Pattern& entry, Observed items, bool doubt_tokens) {
  counted_tokens_ = counted_tokens_ || entry.has_token;
  doubting_ = doubting_ != doubt_tokens;
  const auto count =
      std::ranges::count_if(items.items(), [&](Observed item) { return holds(entry, item); });
  doubting_ = doubting_ != doubt_tokens;
  return count;
}

Pairing Matcher::pair(const Pattern& list, Observed items, bool stop_early) {
  PairingProblem problem = candidate_groups(list, items, observation_);
  problem.fits = [&](std::size_t entry, std::size_t item) {
    return holds(list.parts[entry], items[item]);
  };
  return maximum_pairing(problem, stop_early);
}

}  // namespace conform::judge
