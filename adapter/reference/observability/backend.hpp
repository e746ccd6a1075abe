#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "adapter/reference/runtime/event.hpp"

namespace conform::observability {

/// What every backend says of the engine that it traces (observability §5.1).
inline constexpr std::string_view implementation_name = "openarmature-cpp";
inline constexpr std::string_view implementation_version = "0.1.0";
inline constexpr std::string_view spec_version = "0.121.0";

/// A unit of work: a span in OpenTelemetry, a trace or an observation in Langfuse.
struct Unit {
  enum class Kind { invocation, node, subgraph, fan_out, instance, parallel_branches, branch };

  /// Whether it is the root of a trace other than the invocation's own (observability §4.4).
  bool is_detached_root() const { return kind == Kind::invocation && parent != nullptr; }

  std::size_t id = 0;  ///< Unique among the units of one tree.
  Kind kind = Kind::node;
  std::string name;  ///< Empty for an invocation.
  /// Null for the invocation. For a detached root, the unit in another trace that dispatched it.
  const Unit* parent = nullptr;
  const Unit* root = nullptr;  ///< The invocation unit of its trace, which may be itself.

  std::shared_ptr<const reference::Identity> identity;
  reference::Lineage lineage;    ///< That of an instance or branch ends with its own boundary.
  reference::Snapshot metadata;  ///< The caller's metadata in scope when it opened.
  reference::Timestamp start;

  std::optional<int> step;    ///< Of a unit that a node event opened.
  Json config;                ///< `fan_out_config` or `parallel_branches_config`, by `kind`.
  std::string subgraph_name;  ///< Of the graph that a subgraph, instance or branch runs.
  std::string entry_node;     ///< Of an invocation: where its own trace begins.
  reference::Snapshot state;  ///< Of the invocation: its initial state. Null for a detached root.
  bool detaches = false;      ///< What it dispatches goes to traces of their own.
};

/// How a unit of work ended.
struct Ending {
  enum class Outcome { succeeded, failed, suspended, cancelled };

  /// The graph-engine §4 category of a failure. Every kind of carrier is a `node_exception`.
  std::string category() const;

  Outcome outcome = Outcome::succeeded;
  reference::Timestamp time;
  reference::ErrorPtr error;  ///< When it failed.
  Json descriptor;            ///< When it was suspended.
  reference::Snapshot state;  ///< Of the invocation: its last state. Null for a detached root.
  std::string final_node;     ///< Of the invocation.
};

/// Renders a `LineageTree`. A unit opens after its parent and closes before it, and lives until its
/// invocation has closed.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  Backend(Backend&&) = delete;
  Backend& operator=(Backend&&) = delete;
  virtual ~Backend() = default;

  virtual void open(const Unit& unit) = 0;
  virtual void close(const Unit& unit, const Ending& ending) = 0;
  /// Adds caller metadata to an open unit that an augmentation reaches (observability §3.4).
  virtual void augment(const Unit& unit, const Json& entries) = 0;

  /// Whether a typed event needs a parent. One that does not makes no instance or branch appear.
  virtual bool renders(const reference::TypedEvent& event) const = 0;
  /// Renders a typed event, such as a provider or tool call, under the open unit that encloses it.
  virtual void render(const reference::Event& event, const Unit& parent) = 0;
};

}  // namespace conform::observability
