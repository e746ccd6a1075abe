#pragma once

#include <string_view>
#include <vector>

#include "harness/telemetry/meaning.hpp"

namespace conform {

/// That of the many spans which have nothing to do with a model.
inline constexpr Meaning no_meaning;

/// A span or a Langfuse observation in its place among the others. It points into that record.
struct TreeNode {
  TreeNode() = default;
  explicit TreeNode(const Span& record, const Meaning& said = no_meaning);
  explicit TreeNode(const Observation& record, const Meaning& said = no_meaning);

  /// One of the two is set.
  const Span* span = nullptr;
  const Observation* observation = nullptr;

  std::string_view trace_id;
  std::string_view id;
  /// Empty if it names no parent.
  std::string_view parent_id;
  std::string_view name;
  /// 0 where it is not known.
  Timestamp start = 0;
  Timestamp end = 0;
  const Meaning& meaning = no_meaning;

  /// nullptr if the parent is not in the tree.
  const TreeNode* parent = nullptr;
  /// In order of start.
  std::vector<const TreeNode*> children;
  /// An earlier node of the same trace has its id, and so has the children.
  bool repeats_id = false;
  /// It is its own ancestor, so a walk along `parent` does not end.
  bool on_cycle = false;

  [[nodiscard]] const Json& attributes() const { return *attributes_; }
  [[nodiscard]] const Json& attribute(std::string_view key) const {
    return member(attributes(), key);
  }
  /// A field of an observation. A span has none.
  [[nodiscard]] const Json& field(std::string_view key) const;
  /// A span's status or an observation's level, which for a failure are both ERROR.
  [[nodiscard]] std::string_view status() const;
  [[nodiscard]] std::string_view source() const {
    return span != nullptr ? span->source : observation->source;
  }
  [[nodiscard]] bool failed() const { return status() == "ERROR"; }
  [[nodiscard]] bool has_remote_parent() const { return span != nullptr && span->remote_parent; }

 private:
  const Json* attributes_ = nullptr;
};

/// The one place where parents are found, by trace id and span id.
class TraceTree {
 public:
  /// It keeps the `meanings`, which the nodes refer to.
  explicit TraceTree(std::vector<TreeNode> nodes, std::vector<Meaning> meanings = {});
  TraceTree(const TraceTree&) = delete;
  TraceTree& operator=(const TraceTree&) = delete;

  /// In the order in which they were given.
  [[nodiscard]] const std::vector<TreeNode>& nodes() const { return nodes_; }

  /// The nodes without a parent in order of start, and then one node of each cycle, which is no
  /// child of its parent. So a walk down from here reaches every node once.
  [[nodiscard]] const std::vector<const TreeNode*>& roots() const { return roots_; }

 private:
  TreeNode* parent_of(const TreeNode& node);
  void cut_cycles();

  std::vector<TreeNode> nodes_;
  std::vector<Meaning> meanings_;
  std::vector<const TreeNode*> roots_;
};

}  // namespace conform
