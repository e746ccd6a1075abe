#pragma once

#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/expected.hpp"

namespace conform::explore {

/// The value of a fact that the spec does not fix.
inline constexpr const char* open_fact = "<open>";

/// What is true of one span, observation or event.
struct Facts {
  /// The groups of `schema/explore/fields.yaml` that say where the values show.
  std::vector<std::string_view> groups;
  Json values = Json::object();
};

/// Adds to an entry each assertion that follows from the facts, as far as the scenario checks them.
void add_fields(Json& entry, Surface surface, const Facts& facts, const Scenario& scenario);

/// Starts an entry of a tree or of a list of events. `write_expected` takes the mark away again.
Json marked_entry(Actor actor);
inline constexpr const char* actor_mark = "$actor";

}  // namespace conform::explore
