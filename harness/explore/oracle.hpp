#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// What a span, an observation or an event stands for.
enum class Actor : std::uint8_t {
  invocation,
  node,
  subgraph,
  /// A fan-out or parallel-branches node.
  dispatcher,
  /// An instance or a branch.
  lane,
  body_call,
  middleware_call,
};

inline bool is_call(Actor actor) {
  return actor == Actor::body_call || actor == Actor::middleware_call;
}

/// A subgraph, instance or branch that has been entered.
struct Crossing {
  /// The node that it belongs to.
  std::string node;
  std::optional<int> instance;
  std::optional<std::string> branch;
};

/// Something that happens when a scenario runs, with what the spec fixes about it.
struct Happening {
  enum class Outcome : std::uint8_t { succeeds, fails, unfixed };

  Actor actor = Actor::invocation;
  std::string name;
  /// For a call, the unit whose body or middleware makes it.
  const Unit* unit = nullptr;
  const Step* call = nullptr;
  /// Outermost first. A lane's own crossing is among them.
  std::vector<Crossing> lineage;
  /// The count of the innermost retry around it.
  int attempt = 0;
  /// Of a node, where the spec fixes it.
  std::optional<int> step;
  /// Whether it ends in an error, and what its span says of that.
  bool raised = false;
  Outcome outcome = Outcome::succeeds;
  /// Of a node or the invocation: the state of each graph around it as it starts, outermost first,
  /// and the innermost as it ends. They have a trail whether or not the fixture keeps one.
  std::vector<Json> states;
  Json state_after;
  /// The invocation metadata that it carries. It lacks every other key that is not `unfixed_keys`.
  std::map<std::string, std::string> metadata;
  std::set<std::string> unfixed_keys;
  std::vector<Happening> children;
  /// Lanes of which any part, or none, may happen before a failure cancels them.
  std::vector<Happening> cancelled;
};

/// Calls `visit` with the happening and each that is sure to happen below it, in order.
template <class Visit>
void for_each_happening(const Happening& happening, const Visit& visit) {
  visit(happening);
  for (const Happening& child : happening.children) {
    for_each_happening(child, visit);
  }
}

/// The node of the outermost graph that ran last.
inline const Happening& last_node(const Happening& invocation) {
  return *std::ranges::find(std::views::reverse(invocation.children), nullptr, &Happening::call);
}

/// The value of metadata that is not `from_item`.
inline constexpr const char* plain_metadata = "set";

/// Works out the invocation of a normalised and labelled scenario, which must outlive the result.
Happening predict(const Scenario& scenario);

}  // namespace conform::explore
