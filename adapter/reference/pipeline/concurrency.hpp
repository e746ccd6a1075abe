#pragma once

#include <string>
#include <vector>

#include "adapter/reference/graph/execution.hpp"

namespace conform::reference {

/// What a fan-out or parallel-branches node does when a part of it fails (pipeline-utilities §9.5).
struct ErrorPolicy {
  /// Reads `error_policy` and `errors_field`, and checks the field.
  ErrorPolicy(const Json& config, const StateSchema& schema);

  const char* name() const { return collects ? "collect" : "fail_fast"; }

  bool collects;
  std::string errors_field;  ///< Empty if errors are dropped.
};

/// The category that an entry of the errors field gives for an error.
std::string collected_category(const Error& error);

/// The elements of a configuration's `middleware`.
std::vector<const Json*> middleware_of(const Json& config);

/// Runs one instance or branch, whose boundary `context` is in: with metadata of its own, inside
/// its middleware, and followed by its `BoundaryEvent`. A suspension is marked with the index or
/// name, or is refused under a policy that collects (suspension §8.2).
Task<Caught<Update>> run_part(Context context, const std::vector<const Json*>& middleware,
                              Next work, const ErrorPolicy& policy);

}  // namespace conform::reference
