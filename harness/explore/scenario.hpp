#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace conform::explore {

/// The trees in which a baseline leaves the place of a unit or a call unchecked.
struct Unplaced {
  bool span = false;
  bool observation = false;

  bool operator==(const Unplaced&) const = default;
};

/// One thing that a body or a middleware phase does.
struct Step {
  /// The calls come first, from the one that is shortest to write.
  enum class Kind : std::uint8_t {
    tool,
    llm,
    embedding,
    rerank,
    /// A span that the code opens itself, in a portable case.
    user_span,
    metadata,
    yield,
    sleep,
    barrier
  };

  Kind kind = Kind::tool;
  /// Which of the calls of its kind in `schema/explore/calls.yaml` it is.
  std::size_t variant = 0;
  /// The call by which its unit fails. `normalise` decides this.
  bool fails = false;
  /// A call whose reply is late.
  bool delayed = false;
  /// An LLM call that fails once, and is retried by the client.
  bool retried = false;
  /// Metadata whose value is the instance's item.
  bool from_item = false;
  /// Counts the steps of its kind from 1, in a scenario that is `labelled`.
  int number = 0;
  Unplaced unplaced;

  bool operator==(const Step&) const = default;

  [[nodiscard]] bool is_call() const { return kind < Kind::metadata; }
  [[nodiscard]] bool is_pause() const { return kind > Kind::metadata; }
  [[nodiscard]] std::string metadata_key() const { return "key" + std::to_string(number); }
  [[nodiscard]] std::string tool_name() const { return "tool_" + std::to_string(number); }
};

/// At most one step of each kind, since a fixture writes them as the keys of a mapping.
using Script = std::vector<Step>;

/// A node, a branch, the instances of a fan-out, or the whole invocation.
struct Unit {
  enum class Kind : std::uint8_t {
    invocation,  ///< Holds nodes, which run in turn.
    function,
    subgraph,  ///< Holds nodes.
    fan_out,   ///< Holds one `instance`, which it runs `instances` times.
    branches,  ///< Holds `branch` and `callable` units.
    instance,  ///< Holds nodes.
    branch,    ///< Holds nodes.
    callable,
  };

  /// What goes wrong each time that it runs, or for the last two, in the first invocation.
  enum class Fault : std::uint8_t {
    none,
    raises,
    call,       ///< The last call of its body is refused.
    reducer,    ///< Its update cannot be merged.
    edge,       ///< Its outgoing edge raises.
    routing,    ///< Its outgoing edge names no node.
    first_run,  ///< Its body raises, and the run is resumed.
    killed,     ///< The run is abandoned once it is saved, and resumed. Of instances, the first.
  };

  /// The edge that leads to a node. A conditional one goes on to the next node if it does not hold.
  enum class Route : std::uint8_t { plain, taken, bypassed, last_instance };

  Kind kind = Kind::function;
  /// A name that other units have too. `labelled` gives each of the rest one of its own.
  std::string name;
  /// The phases of the middleware around it.
  Script pre;
  Script post;
  /// Of a function or a callable branch.
  Script body;
  /// The body raises at its end, the first time that it runs in each instance.
  bool flaky = false;
  /// Retry middleware wraps it, outside the other middleware.
  bool retried = false;
  /// A branch whose condition is false.
  bool skipped = false;
  int instances = 1;
  /// The instances run one at a time.
  bool serial = false;
  Fault fault = Fault::none;
  Route route = Route::plain;
  /// The edge after it goes back once to the graph's first node.
  bool loops = false;
  /// Its error policy is `collect`.
  bool collects = false;
  /// A subgraph, or each instance of a fan-out, has a trace of its own.
  bool detached = false;
  Unplaced unplaced;
  std::vector<Unit> units;

  bool operator==(const Unit&) const = default;

  [[nodiscard]] bool crashes() const { return fault >= Fault::first_run; }
  [[nodiscard]] bool fails() const { return fault != Fault::none && !crashes(); }
  /// Whether the failure of one of its lanes would cancel another, and whether one may fail.
  [[nodiscard]] bool can_cancel() const { return lanes() > 1 && !collects; }
  [[nodiscard]] bool cancels() const;
  [[nodiscard]] bool has_body() const { return kind == Kind::function || kind == Kind::callable; }
  [[nodiscard]] bool dispatches() const { return kind == Kind::fan_out || kind == Kind::branches; }
  /// Whether it is one of the things that a fan-out or parallel branches run side by side.
  [[nodiscard]] bool is_lane() const { return kind >= Kind::instance; }
  /// How many of them it runs.
  [[nodiscard]] int lanes() const;
};

/// What a fixture asserts. `statuses`, `attributes` and `details` add to the first three.
struct Checks {
  bool spans = false;
  bool observations = false;
  bool events = false;
  bool statuses = true;
  /// The fields that say where a thing is.
  bool attributes = true;
  /// All the other fields, or only the one that `field` names.
  bool details = true;
  std::string field;
  /// Each body writes to the state, which is asserted wherever it shows.
  bool state = false;
  /// It is a portable case, which is held to the lineage rules in place of all the above.
  bool portable = false;

  bool operator==(const Checks&) const = default;
};

/// How the observers are set up, and what the caller supplies.
struct Options {
  bool payloads = false;
  bool state_payload = false;
  bool without_genai = false;
  bool without_llm_spans = false;
  bool metrics = false;
  /// A correlation id and metadata.
  bool caller = false;
  /// The Langfuse observer has a recording client.
  bool in_memory = false;

  bool operator==(const Options&) const = default;
};

/// All that a generated fixture is made from.
struct Scenario {
  Unit root{.kind = Unit::Kind::invocation};
  Checks checks;
  Options options;

  bool operator==(const Scenario&) const = default;
};

/// Calls `visit` with the unit and each one below it, parents first.
template <class AnyUnit, class Visit>
void for_each_unit(AnyUnit& unit, const Visit& visit) {
  visit(unit);
  for (auto& inner : unit.units) {
    for_each_unit(inner, visit);
  }
}

/// Calls `visit` with each script of the unit and of those below it.
template <class AnyUnit, class Visit>
void for_each_script(AnyUnit& unit, const Visit& visit) {
  for_each_unit(unit, [&](auto& one) {
    visit(one.pre);
    visit(one.body);
    visit(one.post);
  });
}

/// Calls `visit` with the `unplaced` of each unit and then of its steps, parents first.
template <class AnyUnit, class Visit>
void for_each_placing(AnyUnit& unit, const Visit& visit) {
  for_each_unit(unit, [&](auto& one) {
    visit(one.unplaced);
    for (auto* script : {&one.pre, &one.body, &one.post}) {
      for (auto& step : *script) {
        visit(step.unplaced);
      }
    }
  });
}

/// Whether the unit, or one below it, passes the test.
template <class Test>
bool any_unit(const Unit& unit, const Test& test) {
  return std::invoke(test, unit) ||
         std::ranges::any_of(unit.units, [&](const Unit& inner) { return any_unit(inner, test); });
}

/// How many attempts a retry around the unit allows, which is enough for all that is flaky inside
/// it.
int attempts_of(const Unit& unit);

/// The scenario with a name for each unit and a number for each step.
Scenario labelled(Scenario scenario);

/// The number of nodes, in all graphs.
std::size_t node_count(const Scenario& scenario);

}  // namespace conform::explore
