#include <algorithm>
#include <set>
#include <utility>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/judge/assertions/secrets.hpp"
#include "harness/telemetry/trace_tree.hpp"

namespace conform::judge {
namespace {

/// Moves each node's item into a tree. The items are in the order of the tree's nodes.
Json nested(const std::vector<const TreeNode*>& siblings, const TraceTree& tree,
            Json::array_t& items, std::size_t depth) {
  if (depth > max_json_depth) {
    throw std::runtime_error("a tree deeper than the limit of " + std::to_string(max_json_depth));
  }
  Json::array_t trees;
  for (const TreeNode* node : siblings) {
    Json& item = items[static_cast<std::size_t>(node - tree.nodes().data())];
    trees.emplace_back(std::move(item))["children"] =
        nested(node->children, tree, items, depth + 1);
  }
  return trees;
}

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
  return forest(std::move(kept));
}

Json span_exceptions(const Reading& reading) {
  Json exceptions = Json::array();
  for (const Json& event : member(reading.observed, "events")) {
    if (member(event, "name") == "exception") {
      const Json& attributes = member(event, "attributes");
      exceptions.push_back({{"type", member(attributes, "exception.type")},
                            {"message", member(attributes, "exception.message")}});
    }
  }
  return exceptions;
}

Json exception_recorded(const Reading& reading) {
  return !span_exceptions(reading).empty();
}

}  // namespace

/// The audit damages a view and judges it again, so the view's own ids and starts decide.
Json forest(Json flat) {
  if (flat.is_null()) {
    return Json::array();
  }
  auto& items = flat.get_ref<Json::array_t&>();
  std::ranges::stable_sort(items, std::less(),
                           [](const Json& item) -> const Json& { return member(item, "start"); });
  std::vector<TreeNode> nodes(items.size());
  for (std::size_t index = 0; index < items.size(); ++index) {
    nodes[index].trace_id = text_in(member(items[index], "trace_id"));
    nodes[index].id = text_in(member(items[index], "id"));
    nodes[index].parent_id = text_in(member(items[index], "parent"));
  }
  const TraceTree tree(std::move(nodes));
  return nested(tree.roots(), tree, items, 0);
}

AssertionFamily tree_assertions() {
  return {.readers = {{"all_span_trees", all_span_trees},
                      {"invocation_span_tree", invocation_span_tree},
                      {"exception_recorded", exception_recorded, "events"},
                      {"span_exceptions", span_exceptions, "events"}},
          .comparisons = {{"never_exported", never_exported, no_secret_wanted}}};
}

}  // namespace conform::judge
