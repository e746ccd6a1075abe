#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace conform::explore {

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
  /// A call whose reply is late.
  bool delayed = false;
  /// An LLM call that fails once, and is retried by the client.
  bool retried = false;
  /// Metadata whose value is the instance's item.
  bool from_item = false;
  /// Counts the steps of its kind from 1, in a scenario that is `labelled`.
  int number = 0;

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
  std::vector<Unit> units;

  [[nodiscard]] bool has_body() const { return kind == Kind::function || kind == Kind::callable; }
  [[nodiscard]] bool dispatches() const { return kind == Kind::fan_out || kind == Kind::branches; }
  /// Whether it is one of the things that a fan-out or parallel branches run side by side.
  [[nodiscard]] bool is_lane() const { return kind >= Kind::instance; }
  /// How many of them it runs.
  [[nodiscard]] int lanes() const;
};

/// What a fixture asserts. `statuses` and `attributes` add to each of the three before them.
struct Checks {
  bool spans = false;
  bool observations = false;
  bool events = false;
  bool statuses = true;
  bool attributes = true;
  /// It is a portable case, which is held to the lineage rules in place of all the above.
  bool portable = false;
};

/// All that a generated fixture is made from.
struct Scenario {
  Unit root{.kind = Unit::Kind::invocation};
  Checks checks;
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

/// Makes the scenario one whose trace no schedule can change, and writes equal scenarios alike.
/// Each failure gets a retry that it reaches without cancelling a sibling.
void normalise(Scenario& scenario);

/// The scenario with a name for each unit and a number for each step.
Scenario labelled(Scenario scenario);

/// The number of nodes, in all graphs.
std::size_t node_count(const Scenario& scenario);

/// The number of units and steps.
std::size_t size_of(const Scenario& scenario);

/// Whether all that `part` has is somewhere in `whole`, and nested in the same order. Calls of
/// different kinds count as the same.
bool holds_part(const Scenario& whole, const Scenario& part);

}  // namespace conform::explore
