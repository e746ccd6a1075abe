#include "harness/judge/match/candidate_groups.hpp"

#include <map>
#include <numeric>
#include <unordered_map>

namespace conform::judge {
namespace {

/// Up to this many entries, trying each item costs less than indexing them.
constexpr std::size_t few_entries = 8;
/// The same holds for this many items, however many entries there are.
constexpr std::size_t few_items = 40;

/// Each way of writing an entry costs a pass over the items, so only the first few are indexed.
constexpr std::size_t most_indexes = 64;

/// Stands in a path for "any item of this list".
constexpr std::string_view any_item = "\n";

using Path = std::vector<std::string_view>;

/// Values that the matcher finds equal have the same digest.
std::size_t digest(const Json& value) {
  if (value.is_number()) {
    return std::hash<double>()(value.get<double>());
  }
  return value.is_string() ? std::hash<std::string>()(value.get_ref<const std::string&>())
                           : static_cast<std::size_t>(value == true);
}

/// The literals that an item must have, with their paths. A complete list of one entry is entered.
void add_literals(const Pattern& pattern, Path path, std::map<Path, std::size_t>& literals) {
  const Source& source = pattern.source;
  if (source.reader != nullptr || source.claim != nullptr || pattern.as_record) {
    return;
  }
  path.insert(path.end(), source.path.begin(), source.path.end());
  if (pattern.kind == Pattern::Kind::equal && !pattern.value.is_null()) {
    literals.emplace(path, digest(pattern.value));
  } else if (pattern.kind == Pattern::Kind::mapping) {
    for (const Pattern& part : pattern.parts) {
      add_literals(part, path, literals);
    }
  } else if (pattern.kind == Pattern::Kind::unordered && pattern.parts.size() == 1) {
    path.push_back(any_item);
    add_literals(pattern.parts[0], path, literals);
  }
}

std::size_t digest_at(Observed item, const Path& path, const ObservedValues& values) {
  // What is made in here has no record below it, so one room is enough.
  Json room;
  for (const std::string_view step : path) {
    if (step != any_item) {
      item = values.member_of(item, step, room);
    } else {
      item = item.is_list() && item.size() > 0 ? item[0] : Observed();
    }
  }
  return item.value != nullptr ? digest(*item.value) : 0;
}

std::size_t mixed(std::size_t so_far, std::size_t next) {
  return so_far * 1'000'003 + next;
}

/// Adds a group for each combination of values that the items have at the paths.
std::unordered_map<std::size_t, std::size_t> index_items(Observed items,
                                                         const ObservedValues& values,
                                                         const std::vector<Path>& paths,
                                                         PairingProblem& problem) {
  std::unordered_map<std::size_t, std::size_t> group_of;
  for (std::size_t item = 0; item < items.size(); ++item) {
    std::size_t key = 0;
    for (const Path& path : paths) {
      key = mixed(key, digest_at(items[item], path, values));
    }
    const auto [found, is_new] = group_of.try_emplace(key, problem.groups.size());
    problem.groups.resize(problem.groups.size() + (is_new ? 1 : 0));
    problem.groups[found->second].push_back(item);
  }
  return group_of;
}

}  // namespace

PairingProblem candidate_groups(const Pattern& list, Observed items, const ObservedValues& values) {
  constexpr std::size_t all_items = 0;
  constexpr std::size_t no_items = 1;
  PairingProblem problem{.items = items.size(),
                         .groups = {std::vector<std::size_t>(items.size()), {}}};
  std::iota(problem.groups[all_items].begin(), problem.groups[all_items].end(), 0);
  std::map<std::vector<Path>, std::unordered_map<std::size_t, std::size_t>> indexes;
  for (const Pattern& entry : list.parts) {
    problem.entries.push_back({entry.multiplicity(), all_items, entry.optional_count});
    if (list.parts.size() <= few_entries || items.size() <= few_items) {
      continue;
    }
    std::map<Path, std::size_t> literals;
    add_literals(entry, {}, literals);
    std::vector<Path> paths;
    std::size_t key = 0;
    for (const auto& [path, literal] : literals) {
      paths.push_back(path);
      key = mixed(key, literal);
    }
    if (!indexes.contains(paths) && indexes.size() < most_indexes) {
      indexes[paths] = index_items(items, values, paths, problem);
    }
    if (const auto index = indexes.find(paths); index != indexes.end()) {
      const auto group = index->second.find(key);
      problem.entries.back().group = group != index->second.end() ? group->second : no_items;
    }
  }
  return problem;
}

}  // namespace conform::judge
