#include "harness/results/timeline.hpp"

#include "harness/base/text.hpp"

namespace conform {
namespace {

/// More than anybody reads, and few enough to keep for every case.
constexpr std::size_t most_bars = 500;
constexpr std::size_t longest_bar_name = 200;

void add_bars(const std::vector<const TreeNode*>& siblings, int depth, Timestamp epoch,
              std::vector<Bar>& bars) {
  for (const TreeNode* node : siblings) {
    if (bars.size() == most_bars) {
      return;
    }
    const Timestamp start = node->start != 0 ? node->start : epoch;
    bars.push_back({.depth = depth,
                    .name = abridged(node->name, longest_bar_name),
                    .detail = std::string(node->span != nullptr ? node->status()
                                                                : text_in(node->field("type"))),
                    .start_ms = milliseconds_since(epoch, start),
                    .end_ms = milliseconds_since(epoch, node->end != 0 ? node->end : start)});
    add_bars(node->children, depth + 1, epoch, bars);
  }
}

}  // namespace

Timeline timeline_of(const TraceTree& tree, Timestamp epoch) {
  Timeline timeline;
  add_bars(tree.roots(), 0, epoch, timeline.bars);
  timeline.left_out = tree.nodes().size() - timeline.bars.size();
  return timeline;
}

}  // namespace conform
