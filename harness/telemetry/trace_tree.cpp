#include "harness/telemetry/trace_tree.hpp"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

namespace conform {

TreeNode::TreeNode(const Span& record)
    : span(&record),
      trace_id(record.trace_id),
      id(record.id),
      parent_id(record.parent),
      name(record.name),
      start(record.start),
      end(record.end),
      meaning(meaning_of(record)) {}

TreeNode::TreeNode(const Observation& record)
    : observation(&record),
      trace_id(record.trace_id),
      id(record.id),
      parent_id(record.parent),
      name(text_in(field("name"))),
      start(record.start),
      end(record.end),
      meaning(meaning_of(record)) {}

const Json& TreeNode::attributes() const {
  return span != nullptr ? span->attributes : attributes_of(*observation);
}

const Json& TreeNode::field(std::string_view key) const {
  static const Json none;
  return observation != nullptr ? member(observation->fields, key) : none;
}

std::string_view TreeNode::status() const {
  return span != nullptr ? status_names.at(static_cast<std::size_t>(span->status))
                         : text_in(field("level"));
}

TraceTree::TraceTree(std::vector<TreeNode> nodes) : nodes_(std::move(nodes)) {
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, TreeNode*> by_id;
  by_id.reserve(nodes_.size());
  for (TreeNode& node : nodes_) {
    node.repeats_id = !by_id.try_emplace({node.trace_id, node.id}, &node).second;
  }
  auto found = by_id.end();
  const TreeNode* previous = nullptr;
  for (TreeNode& node : nodes_) {
    // Siblings tend to arrive together.
    const bool follows_sibling = previous != nullptr && previous->parent_id == node.parent_id &&
                                 previous->trace_id == node.trace_id;
    if (!follows_sibling) {
      found = node.parent_id.empty() ? by_id.end() : by_id.find({node.trace_id, node.parent_id});
    }
    previous = &node;
    node.parent = found != by_id.end() ? found->second : nullptr;
    (found != by_id.end() ? found->second->children : roots_).push_back(&node);
  }
  const auto start_order = [](const TreeNode* node) { return std::pair(node->start, node); };
  std::ranges::sort(roots_, {}, start_order);
  for (TreeNode& node : nodes_) {
    std::ranges::sort(node.children, {}, start_order);
  }
  cut_cycles();
}

TreeNode* TraceTree::parent_of(const TreeNode& node) {
  return node.parent != nullptr ? nodes_.data() + (node.parent - nodes_.data()) : nullptr;
}

/// A walk upwards that comes back to a node of its own has found a cycle.
void TraceTree::cut_cycles() {
  std::vector<const TreeNode*> walks(nodes_.size());
  const auto walk_through = [&](const TreeNode* node) -> const TreeNode*& {
    return walks[static_cast<std::size_t>(node - nodes_.data())];
  };
  for (TreeNode& first : nodes_) {
    TreeNode* at = &first;
    for (; at != nullptr && walk_through(at) == nullptr; at = parent_of(*at)) {
      walk_through(at) = &first;
    }
    if (at != nullptr && walk_through(at) == &first) {
      std::erase(parent_of(*at)->children, at);
      roots_.push_back(at);
      for (; !at->on_cycle; at = parent_of(*at)) {
        at->on_cycle = true;
      }
    }
  }
}

}  // namespace conform
