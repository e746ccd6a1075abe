#include "adapter/reference/observability/metadata.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "adapter/reference/observability/otel_sdk.hpp"

namespace conform::observability {
namespace {

constexpr auto reserved_prefixes =
    std::to_array<std::string_view>({"openarmature.", "openarmature_", "gen_ai."});

/// The keys that the Langfuse mapping writes beside the caller's.
constexpr auto reserved_names =
    std::to_array<std::string_view>({"attempt_index",
                                     "branch_name",
                                     "correlation_id",
                                     "detached",
                                     "detached_child_trace_ids",
                                     "detached_from_invocation_id",
                                     "entry_node",
                                     "error_message",
                                     "error_type",
                                     "fan_out_concurrency",
                                     "fan_out_error_policy",
                                     "fan_out_index",
                                     "fan_out_item_count",
                                     "fan_out_parent_node_name",
                                     "finish_reason",
                                     "implementation_name",
                                     "implementation_version",
                                     "invocation_id",
                                     "namespace",
                                     "parallel_branches_branch_count",
                                     "parallel_branches_error_policy",
                                     "parallel_branches_parent_node_name",
                                     "prompt",
                                     "prompt_group_name",
                                     "request_extras",
                                     "response_id",
                                     "response_model",
                                     "spec_version",
                                     "step",
                                     "subgraph_name",
                                     "system",
                                     "token_budget",
                                     "token_budget_exceeded"});

bool is_reserved(std::string_view key) {
  return std::ranges::find(reserved_names, key) != reserved_names.end() ||
         std::ranges::any_of(reserved_prefixes,
                             [&](std::string_view prefix) { return key.starts_with(prefix); });
}

}  // namespace

void validate_metadata(const Json& entries) {
  for (const auto& [key, value] : entries.items()) {
    if (is_reserved(key)) {
      throw reference::Error("ValueError", "",
                             std::format("the metadata key '{}' is reserved: choose another", key));
    }
    if (!is_attribute_value(value)) {
      throw reference::Error(
          "ValueError", "",
          std::format("the metadata value of '{}' must be a string, a number, a boolean or a list "
                      "of one of these",
                      key));
    }
  }
}

void set_invocation_metadata(const reference::Context& context, const Json& entries) {
  validate_metadata(entries);
  if (context.invocation != nullptr && !entries.empty()) {
    context.add_metadata(entries);
    context.dispatch(reference::TypedEvent{.type = std::string(metadata_event_type),
                                           .fields = {{"entries", entries}}});
  }
}

}  // namespace conform::observability
