#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/runtime/error.hpp"
#include "adapter/reference/runtime/lineage.hpp"
#include "adapter/reference/runtime/scheduler.hpp"

namespace conform::reference {

/// An immutable JSON object that many events can share: a state, or invocation metadata.
using Snapshot = std::shared_ptr<const Json>;
Snapshot snapshot(Json value);

/// What is fixed for one `invoke()` call. A resumed suspension has a new one with the same ids.
struct Identity {
  std::string invocation_id;
  std::string correlation_id;
  std::optional<std::string> session_id;
  std::string entry_node;
  std::string label;       ///< The caller's name for the call, or else the entry node.
  std::size_t action = 0;  ///< The position in the plan of the action that made the call.
  int run = 0;             ///< How many calls the plan made before this one.
};

enum class Phase { started, completed, suspended };
std::string_view name_of(Phase phase);

/// One end of one attempt of a node (graph-engine §6). Its name and place are the event's lineage.
struct NodeEvent {
  enum class Kind { function, subgraph, fan_out, parallel_branches, callable_branch };

  Phase phase = Phase::started;
  Kind kind = Kind::function;
  int step = 0;
  Snapshot pre_state;
  Snapshot post_state;  ///< On success.
  std::vector<Snapshot> parent_states;
  ErrorPtr error;             ///< On failure, with the engine's category.
  bool cancelled = false;     ///< The attempt was cut short; there is neither state nor error.
  Json descriptor;            ///< When suspended: `{signal_id, metadata}`.
  Json config;                ///< `fan_out_config` or `parallel_branches_config`, by `kind`.
  std::string subgraph_name;  ///< Of a subgraph or fan-out node's graph.
};

/// The entry to `invoke()` or the return from it.
struct InvocationEvent {
  Phase phase = Phase::started;
  Snapshot state;  ///< The initial state, or the last one of the outermost graph.
  ErrorPtr error;
  Json descriptor;         ///< When suspended.
  std::string final_node;  ///< The last node of the outermost graph that was entered.
  bool resumed = false;    ///< From a checkpoint or a suspension.
};

/// The end of the instance or branch that is the lineage's innermost boundary, middleware included.
struct BoundaryEvent {
  ErrorPtr error;
  bool cancelled = false;  ///< By a sibling's failure, or by a suspension.
};

/// Any other event, named as the spec names it (`LlmCompletionEvent`), with its own fields.
struct TypedEvent {
  std::string type;
  Json fields = Json::object();
  Json detail = Json::object();  ///< For the built-in observers only; never reported.
  bool internal = false;         ///< The whole event is for the built-in observers only.
};

struct Event {
  using Body = std::variant<NodeEvent, InvocationEvent, BoundaryEvent, TypedEvent>;

  std::shared_ptr<const Identity> identity;
  Lineage lineage;
  Snapshot metadata;  ///< The invocation metadata in scope where it was dispatched.
  Timestamp time;
  Body body;

  /// The body if it is a `T`, else null.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&body);
  }

  /// Whether it lies outside the spec's event stream. Such are invocation and boundary events, a
  /// subgraph node's own pair, the end of a cancelled attempt, and typed events marked so.
  bool is_internal() const;
};

/// The protocol's form of a node or typed event: `{type, invocation_id, <lineage>, <fields>}`.
/// `parent_states` are left out, since they can be large and are seldom read.
Json describe(const Event& event);

}  // namespace conform::reference
