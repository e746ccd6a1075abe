#include "adapter/reference/pipeline/concurrency.hpp"

#include "adapter/reference/graph/projection.hpp"

namespace conform::reference {

ErrorPolicy::ErrorPolicy(const Json& config, const StateSchema& schema)
    : collects(member(config, "error_policy") == "collect"),
      errors_field(text_member(config, "errors_field")) {
  if (!errors_field.empty()) {
    mapped_field(schema, errors_field);
  }
}

std::string collected_category(const Error& error) {
  return error.from_graph ? error.category : "node_exception";
}

std::vector<const Json*> middleware_of(const Json& config) {
  std::vector<const Json*> middleware;
  for (const Json& spec : member(config, "middleware")) {
    middleware.push_back(&spec);
  }
  return middleware;
}

Task<Caught<Update>> run_part(Context context, const std::vector<const Json*>& middleware,
                              Next work, const ErrorPolicy& policy) {
  context.fork_metadata();
  Caught<Update> outcome;
  try {
    outcome = co_await caught(run_chain(middleware, context, work));
  } catch (Suspension& suspension) {
    context.dispatch(BoundaryEvent{.cancelled = true});
    if (policy.collects) {
      throw Error("SuspensionInUnsupportedContext", "suspension_in_unsupported_context",
                  "an instance or branch cannot suspend under the error policy 'collect'");
    }
    const Boundary& boundary = context.lineage.boundaries.back();
    if (boundary.fan_out_index) {
      suspension.descriptor["metadata"]["fan_out_index"] = *boundary.fan_out_index;
    } else {
      suspension.descriptor["metadata"]["branch_name"] = boundary.branch_name;
    }
    suspension.point.reset();
    throw;
  } catch (...) {
    context.dispatch(BoundaryEvent{.cancelled = true});
    throw;
  }
  context.dispatch(BoundaryEvent{.error = outcome.error});
  co_return outcome;
}

}  // namespace conform::reference
