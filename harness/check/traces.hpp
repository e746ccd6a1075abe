#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"

namespace conform::check {

/// All that was read from files, or received from a command.
struct Traces {
  Traffic traffic;
  /// What Langfuse's exports held, and the documents themselves.
  LangfuseRecords exported;
  std::vector<Json> langfuse_exports;
};

/// The traces as the judge reads them.
struct TracesView {
  /// An evidence view of one action, in which only the first span of a batch has its resource and
  /// scope. The action also has `langfuse_spans`, Langfuse's other data as `langfuse_sent`,
  /// and the texts that were `passed_over`.
  Json evidence;
  /// The `service.name`s of the resources, in order of name.
  std::vector<std::string> services;
  /// How many absent parents were taken for invented ones, though they may have been lost.
  std::size_t doubtful_roots = 0;

  [[nodiscard]] const Json& list(std::string_view name) const;
  [[nodiscard]] Json& action() { return evidence.at("actions").at(0); }
  /// Whether there is neither a span nor a Langfuse observation.
  [[nodiscard]] bool is_empty() const;
  /// The roots of the spans, with their `children`. It leaves the view without spans.
  Json take_span_forest();
};

/// What was sent twice is in the view once. Throws DecodeError for bad Langfuse data.
TracesView view_of(Traces traces);

}  // namespace conform::check
