#include "harness/telemetry/trace_tree.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace conform {
namespace {

/// A trace id and a span id. A set of nodes is searched by these, and so holds only pointers.
struct NodeIds {
  NodeIds(const TreeNode* node) : trace_id(node->trace_id), id(node->id) {}
  NodeIds(std::string_view trace, std::string_view span) : trace_id(trace), id(span) {}

  std::string_view trace_id;
  std::string_view id;
};

struct HashOfIds {
  using is_transparent = void;
  std::size_t operator()(NodeIds ids) const { return absl::HashOf(ids.trace_id, ids.id); }
};

struct SameIds {
  using is_transparent = void;
  bool operator()(NodeIds one, NodeIds other) const {
    return one.id == other.id && one.trace_id == other.trace_id;
  }
};

}  // namespace

TreeNode::TreeNode(const Span& record, const Meaning& said)
    : span(&record),
      trace_id(record.trace_id),
      id(record.id),
      parent_id(record.parent),
      name(record.name),
      start(record.start),
      end(record.end),
      meaning(said),
      attributes_(&record.attributes) {}

TreeNode::TreeNode(const Observation& record, const Meaning& said)
    : observation(&record),
      trace_id(record.trace_id),
      id(record.id),
      parent_id(record.parent),
      name(text_in(field("name"))),
      start(record.start),
      end(record.end),
      meaning(said),
      attributes_(&attributes_of(record)) {}

const Json& TreeNode::field(std::string_view key) const {
  static const Json none;
  return observation != nullptr ? member(observation->fields, key) : none;
}

std::string_view TreeNode::status() const {
  return span != nullptr ? status_names.at(static_cast<std::size_t>(span->status))
                         : text_in(field("level"));
}

TraceTree::TraceTree(std::vector<TreeNode> nodes, std::vector<Meaning> meanings)
    : nodes_(std::move(nodes)), meanings_(std::move(meanings)) {
  absl::flat_hash_set<TreeNode*, HashOfIds, SameIds> by_id;
  by_id.reserve(nodes_.size());
  for (TreeNode& node : nodes_) {
    node.repeats_id = !by_id.insert(&node).second;
  }
  auto found = by_id.end();
  const TreeNode* previous = nullptr;
  for (TreeNode& node : nodes_) {
    // Siblings tend to arrive together.
    const bool follows_sibling = previous != nullptr && previous->parent_id == node.parent_id &&
                                 previous->trace_id == node.trace_id;
    if (!follows_sibling) {
      found =
          node.parent_id.empty() ? by_id.end() : by_id.find(NodeIds(node.trace_id, node.parent_id));
    }
    previous = &node;
    node.parent = found != by_id.end() ? *found : nullptr;
    (found != by_id.end() ? (*found)->children : roots_).push_back(&node);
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
