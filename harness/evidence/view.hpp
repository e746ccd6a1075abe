#pragma once

#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"

namespace conform {

/// The lists that a view has. The default is all that a fixture's assertions and claims may read.
struct ViewParts {
  /// `spans` and `global_spans`: `span_view` with `export_index`. A span or log record that may
  /// come from JavaScript also has `whole_doubles_as_integers: true`.
  bool spans = true;
  /// `logs`: `log_view`.
  bool logs = true;
  /// `traces` and `observations`: `trace_view` and `observation_view`.
  bool langfuse = true;
  /// Without this, only the first span of a batch has its resource and scope.
  bool every_origin = true;
  /// What is only searched for secrets: `langfuse_spans`, Langfuse's other data as `langfuse_sent`,
  /// and as `passed_over` those texts and the names in an adapter's metrics.
  bool unread = false;
  /// The `source` of each span and observation that has one.
  bool sources = false;
};

/// What the matcher's patterns and jq read: `{actions: [...]}`, each the adapter's result with
/// `requests` (`exchange_view`) and the parts. Times are milliseconds from the epoch.
Json evidence_view(const Evidence& evidence, ViewParts parts = {});

/// The same, but it moves what is large out of the evidence.
Json evidence_view(Evidence&& evidence, ViewParts parts = {});

/// JavaScript sends a whole double as an integer. A program that gives its own resource names no
/// language, and gets the benefit of the doubt; an adapter's author can name it.
bool sends_doubles_as_integers(const Origin& origin, bool has_adapter);

/// A sentence for each request in a view that found no scripted reply. Any fails the case.
std::vector<std::string> unscripted_requests(const Json& view);

/// Evidence as a document for people to read.
Json save_evidence(const Evidence& evidence);

}  // namespace conform
