#include "harness/judge/match/pairing.hpp"

#include <algorithm>
#include <limits>

namespace conform::judge {
namespace {

/// Kuhn's algorithm, searching breadth first so that a long chain needs no deep stack.
class PairingSearch {
 public:
  explicit PairingSearch(const PairingProblem& problem)
      : problem_(problem),
        entry_of_(problem.items, unpaired),
        first_free_(problem.groups.size()),
        reached_by_(problem.items, unpaired),
        gives_up_(problem.entries.size(), unpaired) {}

  /// Gives the entry up to `count` free items, and returns how many it still lacks.
  std::size_t take_free(std::size_t entry, std::size_t count) {
    const std::size_t group = problem_.entries[entry].group;
    const std::vector<std::size_t>& candidates = problem_.groups[group];
    std::size_t& first = first_free_[group];
    for (std::size_t at = first; at < candidates.size() && count > 0; ++at) {
      const std::size_t item = candidates[at];
      if (entry_of_[item] == unpaired && problem_.fits(entry, item)) {
        entry_of_[item] = entry;
        --count;
      }
      first += at == first && entry_of_[item] != unpaired ? 1 : 0;
    }
    return count;
  }

  /// Gives the entry one more item by moving others. What a failed search reached stays marked,
  /// since no later one can succeed through it.
  bool augment(std::size_t start) {
    std::vector<std::size_t> queue{start};
    std::vector<std::size_t> reached;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const std::size_t entry = queue[next];
      for (const std::size_t item : problem_.groups[problem_.entries[entry].group]) {
        const std::size_t owner = entry_of_[item];
        // `take_free` has tried the free items for `start`. Trying them again would double the
        // work at each level of a tree.
        const bool tried = entry == start && owner == unpaired;
        if (tried || reached_by_[item] != unpaired || owner == entry ||
            !problem_.fits(entry, item)) {
          continue;
        }
        reached_by_[item] = entry;
        reached.push_back(item);
        if (owner == unpaired) {
          shift(item, start);
          std::ranges::for_each(reached, [&](std::size_t one) { reached_by_[one] = unpaired; });
          std::ranges::for_each(queue, [&](std::size_t one) { gives_up_[one] = unpaired; });
          return true;
        }
        if (owner != start && gives_up_[owner] == unpaired) {
          gives_up_[owner] = item;
          queue.push_back(owner);
        }
      }
    }
    return false;
  }

  std::vector<std::size_t> result() { return std::move(entry_of_); }

 private:
  void shift(std::size_t item, std::size_t start) {
    while ((entry_of_[item] = reached_by_[item]) != start) {
      item = gives_up_[entry_of_[item]];
    }
  }

  const PairingProblem& problem_;
  std::vector<std::size_t> entry_of_;
  std::vector<std::size_t> first_free_;
  std::vector<std::size_t> reached_by_;
  std::vector<std::size_t> gives_up_;
};

/// The Hungarian method with potentials. Rows and columns count from 1, and column 0 is the start.
class Assignment {
 public:
  explicit Assignment(const std::vector<std::vector<long>>& costs)
      : costs_(costs),
        row_potential_(costs.size() + 1),
        column_potential_(costs[0].size() + 1),
        row_of_(costs[0].size() + 1) {}

  void add_row(std::size_t row) {
    slack_.assign(row_of_.size(), std::numeric_limits<long>::max());
    previous_.assign(row_of_.size(), 0);
    used_.assign(row_of_.size(), false);
    row_of_[0] = row;
    std::size_t column = 0;
    while (row_of_[column] != 0) {
      column = advance(column);
    }
    for (; column != 0; column = previous_[column]) {
      row_of_[column] = row_of_[previous_[column]];
    }
  }

  [[nodiscard]] std::vector<std::size_t> columns() const {
    std::vector<std::size_t> column_of(costs_.size());
    for (std::size_t column = 1; column < row_of_.size(); ++column) {
      if (row_of_[column] != 0) {
        column_of[row_of_[column] - 1] = column - 1;
      }
    }
    return column_of;
  }

 private:
  std::size_t advance(std::size_t from) {
    used_[from] = true;
    const std::size_t row = row_of_[from];
    std::size_t best = 0;
    for (std::size_t column = 1; column < row_of_.size(); ++column) {
      if (used_[column]) {
        continue;
      }
      const long cost =
          costs_[row - 1][column - 1] - row_potential_[row] - column_potential_[column];
      if (cost < slack_[column]) {
        slack_[column] = cost;
        previous_[column] = from;
      }
      best = best == 0 || slack_[column] < slack_[best] ? column : best;
    }
    const long step = slack_[best];
    for (std::size_t column = 0; column < row_of_.size(); ++column) {
      if (used_[column]) {
        row_potential_[row_of_[column]] += step;
        column_potential_[column] -= step;
      } else {
        slack_[column] -= step;
      }
    }
    return best;
  }

  const std::vector<std::vector<long>>& costs_;
  std::vector<long> row_potential_;
  std::vector<long> column_potential_;
  std::vector<long> slack_;
  std::vector<std::size_t> row_of_;
  std::vector<std::size_t> previous_;
  std::vector<bool> used_;
};

}  // namespace

Pairing maximum_pairing(const PairingProblem& problem, bool stop_early) {
  PairingSearch search(problem);
  const auto serve = [&](std::size_t entry, std::size_t count) {
    std::size_t lacking = search.take_free(entry, count);
    while (lacking > 0 && search.augment(entry)) {
      --lacking;
    }
    return lacking == 0;
  };
  bool complete = true;
  for (std::size_t entry = 0; entry < problem.entries.size() && (complete || !stop_early);
       ++entry) {
    complete = serve(entry, problem.entries[entry].count) && complete;
  }
  // Moving items to serve one entry leaves every other with as many as it had.
  for (std::size_t entry = 0; entry < problem.entries.size() && (complete || !stop_early);
       ++entry) {
    serve(entry, problem.entries[entry].optional_count);
  }
  return {search.result(), complete};
}

std::vector<std::size_t> cheapest_assignment(const std::vector<std::vector<long>>& costs) {
  if (costs.empty()) {
    return {};
  }
  Assignment assignment(costs);
  for (std::size_t row = 1; row <= costs.size(); ++row) {
    assignment.add_row(row);
  }
  return assignment.columns();
}

}  // namespace conform::judge
