#include "harness/results/timeline.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/text.hpp"

namespace conform {
namespace {

/// More than anybody reads, and few enough to keep for every case.
constexpr std::size_t most_bars = 500;
constexpr std::size_t longest_bar_name = 200;

double time_member(const Json& item, std::string_view key) {
  const Json& value = member(item, key);
  return value.is_number() ? value.get<double>() : 0;
}

Bar bar_for(const Json& item, int depth) {
  return {.depth = depth,
          .name = abridged(text_member(item, "name"), longest_bar_name),
          .detail = text_member(item, "type", text_member(item, "status")),
          .start_ms = time_member(item, "start"),
          .end_ms = time_member(item, member(item, "end").is_null() ? "start" : "end")};
}

}  // namespace

Timeline timeline_of(const Json& view, std::string_view list) {
  std::multimap<double, const Json*> by_start;
  std::set<std::string> ids;
  for (const Json& action : member(view, "actions")) {
    for (const Json& item : member(action, list)) {
      by_start.emplace(time_member(item, "start"), &item);
      ids.insert(text_member(item, "id"));
    }
  }
  std::map<std::string, std::vector<const Json*>> children;
  for (const auto& [start, item] : by_start) {
    const std::string parent = text_member(*item, "parent");
    children[ids.contains(parent) ? parent : ""].push_back(item);
  }

  Timeline timeline;
  std::vector<std::pair<const Json*, int>> pending;
  // Each list of children is taken once, so repeated ids and cycles cannot make this endless.
  const auto visit_children = [&](const std::string& parent, int depth) {
    const std::vector<const Json*> items = std::exchange(children[parent], {});
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      pending.emplace_back(*item, depth);
    }
  };
  visit_children("", 0);
  while (!pending.empty() && timeline.bars.size() < most_bars) {
    const auto [item, depth] = pending.back();
    pending.pop_back();
    timeline.bars.push_back(bar_for(*item, depth));
    visit_children(text_member(*item, "id"), depth + 1);
  }
  timeline.left_out = by_start.size() - timeline.bars.size();
  return timeline;
}

}  // namespace conform
