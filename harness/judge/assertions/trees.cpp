#include <algorithm>
#include <iterator>
#include <limits>
#include <set>
#include <utility>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/judge/assertions/secrets.hpp"
#include "harness/judge/rules/placed_span.hpp"

namespace conform::judge {
namespace {

/// Nests the items that it is given, without copying them.
class ForestBuilder {
 public:
  explicit ForestBuilder(Json::array_t items) : items_(std::move(items)), children_(items_.size()) {
    std::vector<std::pair<double, std::size_t>> starts;
    starts.reserve(items_.size());
    for (const Json& item : items_) {
      const Json& start = member(item, "start");
      starts.emplace_back(
          start.is_number() ? start.get<double>() : std::numeric_limits<double>::lowest(),
          starts.size());
    }
    std::ranges::sort(starts);
    SpanIndex index(items_.size());
    for (const auto& [start, position] : starts) {
      index.add(items_[position], position);
      in_order_.push_back(position);
    }
    for (const std::size_t position : in_order_) {
      const std::optional<std::size_t> parent = index.parent_of(items_[position]);
      (parent ? children_[*parent] : roots_).push_back(position);
    }
  }

  /// Items whose parents form a cycle are under no root, so they are listed as roots too.
  Json build() {
    Json::array_t roots = subtrees(roots_, 0);
    std::ranges::move(subtrees(in_order_, 0), std::back_inserter(roots));
    return roots;
  }

 private:
  Json::array_t subtrees(const std::vector<std::size_t>& positions, std::size_t depth) {
    if (depth > max_json_depth) {
      throw std::runtime_error("a tree deeper than the limit of " + std::to_string(max_json_depth));
    }
    Json::array_t trees;
    for (const std::size_t position : positions) {
      if (!items_[position].is_null()) {
        Json& tree = trees.emplace_back(std::exchange(items_[position], nullptr));
        tree["children"] = subtrees(children_[position], depth + 1);
      }
    }
    return trees;
  }

  /// Each becomes null when it takes its place in a tree.
  Json::array_t items_;
  std::vector<std::vector<std::size_t>> children_;
  std::vector<std::size_t> roots_;
  std::vector<std::size_t> in_order_;
};

Json all_span_trees(const Reading& reading) {
  return forest(member(reading.observed, "spans"));
}

/// Without the detached traces, which are those that a span of another trace links to.
Json invocation_span_tree(const Reading& reading) {
  const Json& spans = member(reading.observed, "spans");
  std::set<std::string> detached;
  for (const Json& span : spans) {
    for (const Json& link : member(span, "links")) {
      if (member(link, "target_trace_id") != member(span, "trace_id")) {
        detached.insert(text_member(link, "target_trace_id"));
      }
    }
  }
  Json::array_t kept;
  for (const Json& span : spans) {
    if (!detached.contains(text_member(span, "trace_id"))) {
      kept.push_back(span);
    }
  }
  return ForestBuilder(std::move(kept)).build();
}

Json exception_recorded(const Reading& reading) {
  return std::ranges::any_of(member(reading.observed, "events"), [](const Json& event) {
    return member(event, "name") == "exception";
  });
}

}  // namespace

Json forest(Json flat) {
  return flat.is_null() ? Json::array()
                        : ForestBuilder(std::move(flat.get_ref<Json::array_t&>())).build();
}

AssertionFamily tree_assertions() {
  return {.readers = {{"all_span_trees", all_span_trees},
                      {"invocation_span_tree", invocation_span_tree},
                      {"exception_recorded", exception_recorded}},
          .comparisons = {{"never_exported", never_exported, no_secret_wanted}}};
}

}  // namespace conform::judge
