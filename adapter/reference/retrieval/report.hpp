#pragma once

#include <string>

#include "adapter/reference/retrieval/batches.hpp"

namespace conform::retrieval {

/// What an operation made of its requests.
struct Outcome {
  Stitched stitched;
  /// The response's usage record, or null.
  Json usage;
  /// The fields that only this kind of response has, and those that only its success event has.
  Json response_fields;
  Json event_fields;
};

/// An operation as its typed events describe it.
struct Operation {
  /// `Embedding` or `Rerank`, which starts the names of the events and of the response.
  std::string name;
  const Route& route;
  const Json& provider;
  const Json& call;
  /// The arguments, as both events carry them.
  Json request_fields;
};

/// Runs `work`, dispatches the operation's success or failure event (graph-engine §6), and returns
/// the response record or raises the error.
reference::Task<Json> run_and_report(Operation operation, reference::Task<Outcome> work,
                                     const reference::Context& context);

}  // namespace conform::retrieval
