#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace conform::judge {

inline constexpr std::size_t unpaired = static_cast<std::size_t>(-1);

/// Which items the entries of a list may pair with.
struct PairingProblem {
  struct Entry {
    /// How many items it needs.
    std::size_t count = 1;
    /// The index of its candidates in `groups`. Entries that look alike share a group.
    std::size_t group = 0;
    /// How many more it may take, once every entry has what it needs.
    std::size_t optional_count = 0;
  };

  std::size_t items = 0;
  std::vector<Entry> entries;
  std::vector<std::vector<std::size_t>> groups;
  std::function<bool(std::size_t entry, std::size_t item)> fits;
};

struct Pairing {
  /// The entry of each item, or `unpaired`.
  std::vector<std::size_t> entry_of;
  /// Whether every entry has all its items.
  bool complete = true;
};

/// A maximum bipartite matching. With `stop_early` it gives up at the first entry that it cannot
/// serve, which is enough to know that none is complete.
Pairing maximum_pairing(const PairingProblem& problem, bool stop_early);

/// The column of each row in an assignment of least total cost. There must be at least as many
/// columns as rows.
std::vector<std::size_t> cheapest_assignment(const std::vector<std::vector<long>>& costs);

}  // namespace conform::judge
