#include "harness/evidence/lazy_view.hpp"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "harness/evidence/view.hpp"

namespace conform {
namespace {

bool are_plain_trees(const LazyView::Records& tops, std::size_t depth) {
  return depth <= max_json_depth && std::ranges::all_of(tops, [&](const TreeNode* node) {
           return !node->repeats_id && !node->on_cycle &&
                  are_plain_trees(node->children, depth + 1);
         });
}

LazyView::Records records_of(const std::vector<TreeNode>& nodes) {
  LazyView::Records records;
  records.reserve(nodes.size());
  for (const TreeNode& node : nodes) {
    records.push_back(&node);
  }
  return records;
}

}  // namespace

bool LazyView::suits(const EvidenceTrees& trees) {
  const std::vector<ActionEvidence>& actions = trees.evidence.actions;
  return actions.size() == 1 && actions.front().traffic.global_spans.empty() &&
         are_plain_trees(trees.spans.roots(), 0) && are_plain_trees(trees.observations.roots(), 0);
}

LazyView::LazyView(const EvidenceTrees& trees)
    : evidence_(trees.evidence),
      root_spans_(trees.spans.roots()),
      spans_(records_of(trees.spans.nodes())),
      trace_nodes_(evidence_.actions.front().traffic.langfuse.traces.size()),
      traces_(records_of(trace_nodes_)) {
  absl::flat_hash_map<std::string_view, TreeNode*> by_id;
  for (std::size_t index = 0; index < trace_nodes_.size(); ++index) {
    by_id[evidence_.actions.front().traffic.langfuse.traces[index].id] = &trace_nodes_[index];
  }
  for (const TreeNode* root : trees.observations.roots()) {
    if (const auto trace = by_id.find(root->trace_id); trace != by_id.end()) {
      trace->second->children.push_back(root);
    }
  }
}

bool LazyView::lists_children(const TreeNode& record, std::string_view key) {
  return record.span != nullptr || record.observation != nullptr ? key == "children"
                                                                 : key == "observations";
}

const Json* LazyView::member(const TreeNode& record, std::string_view key, Json& room) const {
  if (record.span != nullptr) {
    return span_member(*record.span, key, evidence_.epoch, room);
  }
  if (record.observation != nullptr) {
    return observation_member(*record.observation, key, evidence_.epoch, room);
  }
  const auto index = static_cast<std::size_t>(&record - trace_nodes_.data());
  return trace_member(evidence_.actions.front().traffic.langfuse.traces[index], key, room);
}

bool LazyView::may_be_from_javascript(const TreeNode& record) const {
  return record.span != nullptr &&
         sends_doubles_as_integers(*record.span->origin, evidence_.has_adapter);
}

}  // namespace conform
