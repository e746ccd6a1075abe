#pragma once

#include <string>

#include "adapter/protocol/json.hpp"
#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// What goes with each kind of call.
struct CallKind {
  /// Its key in `schema/explore/calls.yaml` and `fields.yaml`.
  const char* word;
  const char* span;
  const char* observation_type;
  const char* event;
  const char* failure_event;
  /// Its `openarmature.gen_ai.operation`, or null if it has no metrics.
  const char* operation;
  /// The key of a fixture that holds its mock's replies.
  const char* mock;
};

const CallKind& kind_of(const Step& call);

/// The entries of `schema/explore/calls.yaml` for one kind of call.
const Json& variants_of(Step::Kind kind);

inline const Json& variant_of(const Step& call) {
  return variants_of(call.kind).at(call.variant);
}

/// Calls that get different replies name different models, so the mock can answer in any order.
std::string model_of(const Step& call);

}  // namespace conform::explore
