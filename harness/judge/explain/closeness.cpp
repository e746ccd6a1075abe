#include "harness/judge/explain/closeness.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace conform::judge {
namespace {

using Kind = Pattern::Kind;

/// Beyond this many combinations, what is left over is coupled in order and not by closeness.
constexpr std::size_t most_combinations = 40'000;

/// The cost of coupling a tree entry with an item of another name, which is never reported.
constexpr long incompatible = 1'000'000'000;

long weight(const Pattern& pattern) {
  long total = 1;
  for (const Pattern& part : pattern.parts) {
    total += weight(part);
  }
  return total;
}

/// nullptr unless the entry is a tree's and has a name.
const Pattern* name_part(const Pattern& entry) {
  const auto name = std::ranges::find(entry.parts, "name", &Pattern::key);
  return entry.tree.empty() || name == entry.parts.end() ? nullptr : &*name;
}

}  // namespace

void Closeness::bind_tokens(const Expectations& expectations) {
  for (const std::size_t token : matcher_.tokens()) {
    const Json* best = nullptr;
    long least = std::numeric_limits<long>::max();
    for (const Json* value : matcher_.candidates(token)) {
      matcher_.bind(token, value);
      distances_.clear();
      long total = 0;
      for (const auto& [pattern, actions, prefix] : expectations.assertions) {
        total += pattern.has_token
                     ? distance(pattern, observation_.read(pattern, observation_.enter(actions)))
                     : 0;
      }
      if (total < least) {
        least = total;
        best = value;
      }
    }
    matcher_.bind(token, best);
  }
  distances_.clear();
}

long Closeness::distance(const Pattern& pattern, Observed observed) {
  if (observed.value == nullptr || observed.fault != nullptr || pattern.parts.empty()) {
    return matcher_.holds(pattern, observed) ? 0 : weight(pattern);
  }
  const PlaceHash::Place place{&pattern, observed.value};
  if (const auto known = distances_.find(place); known != distances_.end()) {
    return known->second;
  }
  const long found =
      matcher_.holds(pattern, observed)
          ? 0
          : std::max(1L, differing(applicable(pattern, *observed.value), *observed.value));
  return distances_[place] = found;
}

long Closeness::differing(const Pattern& pattern, const Json& value) {
  long total = 0;
  if (pattern.kind == Kind::decoded) {
    return distance(pattern.parts[0], observation_.decode(pattern, value));
  }
  if (pattern.kind == Kind::mapping && has_form(pattern, &value)) {
    for (const Pattern& part : pattern.parts) {
      total += distance(part, observation_.read(part, value));
    }
    return total + static_cast<long>(unnamed_keys(pattern, value).size());
  }
  if (pattern.kind == Kind::mapping || !value.is_array()) {
    return weight(pattern);
  }
  if (pattern.kind == Kind::some) {
    return std::ranges::count_if(pattern.parts, [&](const Pattern& entry) {
      return std::ranges::none_of(value,
                                  [&](const Json& item) { return matcher_.holds(entry, {&item}); });
    });
  }
  if (pattern.kind == Kind::ordered || pattern.kind == Kind::unordered ||
      pattern.kind == Kind::includes) {
    for (const auto& [entry, item] : couples(pattern, value)) {
      total +=
          entry != nullptr ? distance(*entry, {item}) : (pattern.kind == Kind::includes ? 0 : 2);
    }
  }
  return total;
}

bool Closeness::same_name(const Pattern& entry, const Json& item) {
  const Pattern* name = name_part(entry);
  return name == nullptr || matcher_.holds(*name, observation_.read(*name, item));
}

void Closeness::couple_closest(const std::vector<Couple*>& lacking,
                               std::vector<const Json*>& items) {
  if (lacking.empty() || items.empty()) {
    return;
  }
  const std::size_t columns = std::max(lacking.size(), items.size());
  if (lacking.size() * columns > most_combinations) {
    auto first = items.begin();
    // The search for a written name goes on from where the last one for that name ended.
    std::map<std::string, decltype(first)> resumed;
    for (Couple* couple : lacking) {
      first = std::find_if(first, items.end(), [](const Json* item) { return item != nullptr; });
      const Pattern* name = name_part(*couple->entry);
      const std::string written = name != nullptr ? json_text(name->node->peek_json()) : "";
      auto& found = resumed.try_emplace(written, first).first->second;
      found = std::find_if(found, items.end(), [&](const Json* item) {
        return item != nullptr && same_name(*couple->entry, *item);
      });
      couple->item = found != items.end() ? std::exchange(*found, nullptr) : nullptr;
    }
  } else {
    std::vector costs(lacking.size(), std::vector<long>(columns, incompatible));
    for (std::size_t row = 0; row < lacking.size(); ++row) {
      for (std::size_t column = 0; column < items.size(); ++column) {
        if (same_name(*lacking[row]->entry, *items[column])) {
          costs[row][column] = distance(*lacking[row]->entry, {items[column]});
        }
      }
    }
    const std::vector<std::size_t> column_of = cheapest_assignment(costs);
    for (std::size_t row = 0; row < lacking.size(); ++row) {
      if (costs[row][column_of[row]] != incompatible) {
        lacking[row]->item = std::exchange(items[column_of[row]], nullptr);
      }
    }
  }
  std::erase(items, nullptr);
}

std::vector<Couple> Closeness::couples(const Pattern& list, const Json& items) {
  if (list.kind == Kind::ordered) {
    return couples_in_order(list, items);
  }
  std::vector<std::vector<const Json*>> paired(list.parts.size());
  std::vector<const Json*> spare;
  const Pairing pairing = matcher_.pair(list, {&items}, false);
  for (std::size_t item = 0; item < items.size(); ++item) {
    const std::size_t entry = pairing.entry_of[item];
    (entry == unpaired ? spare : paired[entry]).push_back(&items[item]);
  }
  std::vector<Couple> all;
  for (std::size_t entry = 0; entry < paired.size(); ++entry) {
    matcher_.spend(list.parts[entry].multiplicity() * 10);
    paired[entry].resize(std::max(paired[entry].size(), list.parts[entry].multiplicity()));
    for (const Json* item : paired[entry]) {
      all.push_back({&list.parts[entry], item});
    }
  }
  std::vector<Couple*> lacking;
  for (Couple& couple : all) {
    if (couple.item == nullptr) {
      lacking.push_back(&couple);
    }
  }
  couple_closest(lacking, spare);
  for (const Json* item : spare) {
    // An item that an entry has room for is reported against it, and not as one too many.
    const auto roomy = std::ranges::find_if(list.parts, [&](const Pattern& entry) {
      return list.kind == Kind::unordered && entry.optional_count > 0 && same_name(entry, *item) &&
             std::cmp_less(std::ranges::count(all, &entry, &Couple::entry), entry.most());
    });
    all.push_back({roomy != list.parts.end() ? &*roomy : nullptr, item});
  }
  return all;
}

/// Lists of one length go by position. Otherwise an entry or item is passed over where the rest
/// then line up, so that one missing event is one mismatch.
std::vector<Couple> Closeness::couples_in_order(const Pattern& list, const Json& items) {
  const std::vector<const Pattern*> entries = expanded(list);
  std::vector<Couple> all;
  std::size_t entry = 0;
  std::size_t item = 0;
  while (entry < entries.size() || item < items.size()) {
    const std::size_t entries_left = entries.size() - entry;
    const std::size_t items_left = items.size() - item;
    bool together = entries_left > 0 && items_left > 0;
    if (together && entries_left != items_left) {
      const long here = distance(*entries[entry], {&items[item]});
      const long skipping = entries_left > items_left
                                ? distance(*entries[entry + 1], {&items[item]})
                                : distance(*entries[entry], {&items[item + 1]});
      together = here <= skipping;
    }
    all.push_back({together || entries_left > items_left ? entries[entry++] : nullptr,
                   together || items_left > entries_left ? &items[item++] : nullptr});
  }
  return all;
}

}  // namespace conform::judge
