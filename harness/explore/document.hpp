#pragma once

#include "adapter/protocol/json.hpp"
#include "harness/explore/expected.hpp"

namespace conform::explore {

/// A scenario as an ordinary fixture of one case.
struct Document {
  Json fixture;
  Actors actors;
};

/// For a normalised scenario.
Document write_document(const Scenario& scenario);

}  // namespace conform::explore
