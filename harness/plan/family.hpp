#pragma once

#include <cstddef>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/plan/expression.hpp"
#include "harness/plan/lowering.hpp"

namespace conform::plan {

/// The outermost graph's name in the plan's `graphs`.
inline constexpr std::string_view root_graph = "@root";

inline constexpr double ms_per_second = 1000;

/// The fields of a graph that is being lowered.
struct StateSchema {
  Json fields = Json::object();
  /// The field that holds the item, in a graph that a fan-out runs over a list.
  std::string item_field;
  /// Fields that are read but were not declared. Whatever runs the graph supplies them: a fan-out
  /// from its item, another node from its own state, the caller from `initial_state`.
  std::set<std::string> borrowed;

  /// The expression that reads the field, which is borrowed if it is not declared.
  Json read(const std::string& field);
};

/// What the directives of one mapping add to: a node, a callable branch's `call`, a `fan_out` (its
/// instances) or a branch.
struct Body {
  Lowering& lowering;
  /// The mapping, for a directive's siblings.
  const Node& source;
  /// The node's or the branch's name.
  std::string name;
  /// The state that the steps see.
  StateSchema& state;
  /// A function's body. Anywhere else they run in a middleware, before what it wraps.
  Json steps = Json::array();
  /// Middleware around the node, instance or branch, outermost first.
  Json middleware = Json::array();
};

/// A key of a node, `call`, `fan_out` or branch. Directives are lowered in the order written.
struct Directive {
  std::string_view key;
  void (*lower)(Body& body, const Node& value);
};

/// How one family of directives takes part in lowering. Every member is optional.
struct Family {
  /// First, for sections of the plan. May add actions that come before the case's calls.
  void (*begin)(Lowering&) = nullptr;
  std::vector<Directive> directives{};
  /// Reads its keys into an `invoke` action. Called for the case, then for its `invoke` or
  /// `invoke_with`, then for the entry of `invocations`, so that a later value replaces an earlier.
  void (*invoke)(Lowering&, const Node& holder, Json& action) = nullptr;
  /// After the graphs. Returns true if it added the case's calls, so that `add_invocations` is not
  /// called for it.
  bool (*calls)(Lowering&) = nullptr;
  /// Last, when every action is there.
  void (*finish)(Lowering&) = nullptr;
};

/// Each is defined in the file of that name, and listed in family.cpp.
Family node_family();
Family failure_family();
Family middleware_family();
Family observer_family();
Family harness_family();
Family checkpoint_family();
Family session_family();
Family suspension_family();
Family prompt_family();
Family llm_family();
Family retrieval_family();
Family otel_family();
Family langfuse_family();
Family ensemble_family();
Family portable_family();

const std::vector<Family>& families();

/// Lowers the directives of a mapping into the body, in the order written.
void lower_directives(Body& body, const Node& mapping);

/// The steps that a mapping of directives gives where `outer` is. It may add no middleware.
Json lower_steps(const Body& outer, const Node& mapping);

/// A middleware of kind `steps`. The phase is `pre`, `post` or `on_error`.
Json step_middleware(Lowering& lowering, std::string_view phase, Json steps);

/// The `error` of a `raise` step, from a message or from `{message, category, transient, cause}`.
Json raised_error(const Node& failure);

/// Appends to the plan's `observers`.
void add_observer(Lowering& lowering, Json observer);

/// An `invoke` action on the outermost graph with the arguments that these mappings give, each
/// replacing those of the one before. It is not added to the plan.
Json invoke_action(Lowering& lowering, const std::vector<const Node*>& holders);

/// Adds the invoke calls that the case writes, be it one, `run_count` or `invocations`, and says
/// which assertions read them.
void add_invocations(Lowering& lowering);

/// Appends the entries of a middleware list to the body's.
void append_middleware(Body& body, const Node& list);

/// Appends the body's middleware to that of a node, fan-out or branch, and then its steps as one
/// more middleware.
void append_wrappers(const Body& body, Json& owner);

/// A drain's `timeout_seconds` in milliseconds, or null for none.
Json timeout_ms(const Node& drain);

/// Copies those of the keys that the mapping has.
void copy_members(const Node& mapping, std::initializer_list<std::string_view> keys, Json& into);

/// Copies each member whose row has `becomes`, under that name, unless it is null.
void copy_renamed(const Node& mapping, Json& into);

/// What the vocabulary's `means` says that this named value stands for, or null.
const Json& meaning_of(const Node& name);

/// The plan's form of a list of migrations, for checkpoints or for sessions.
Json lower_migrations(const Node& migrations);

/// The outermost graph in the plan, once that is lowered.
const Json& planned_root(const Lowering& lowering);

}  // namespace conform::plan
