#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/mock/exchange.hpp"
#include "harness/telemetry/span.hpp"

namespace conform {

/// What arrived over HTTP during one action. Every list is in arrival order.
struct Traffic {
  std::vector<Span> spans;
  std::vector<Span> global_spans;
  std::vector<LogRecord> logs;
  std::vector<Exchange> requests;
  /// Spans that a Langfuse SDK exported.
  std::vector<Span> langfuse_spans;
  /// The `{id, timestamp, type, body}` events sent to Langfuse's batch ingestion endpoint.
  std::vector<Json> langfuse_events;
  /// What was exported besides: `Telemetry::passed_over`, and the bodies that are not decoded.
  std::vector<std::string> passed_over;
};

/// All that a loopback session received, divided at each `POST /next-action`.
struct Capture {
  std::vector<Traffic> actions;
  /// Requests that could not be read, each as a sentence.
  std::vector<std::string> errors;
};

struct ActionEvidence {
  /// The adapter's result for the action.
  Json result = Json::object();
  Traffic traffic;
};

/// Everything that is known about one run of one case.
struct Evidence {
  std::vector<ActionEvidence> actions;
  /// Why this evidence cannot be trusted, each as a sentence: a span lost in transit, a body past
  /// a limit. If there is any, the verdict is `error`.
  std::vector<std::string> errors;
};

/// Joins an adapter's reply, `{results, spans_ended}`, with what its session captured (nothing, for
/// a plan without `loopback`). Where the two disagree, `errors` says so.
Evidence assemble_evidence(const Json& reply, Capture capture = {});

/// What assertions, claims and the audit read: `{actions: [...]}`, each the adapter's result plus
/// the lists `spans` and `global_spans` (`span_view` with `export_index`), `logs` (`log_view`),
/// `requests` (`exchange_view`), and Langfuse's `traces` and `observations`. Times count from the
/// start of the case's first span.
Json evidence_view(const Evidence& evidence);

/// A sentence for each request in an evidence view that found no scripted reply. Any fails the
/// case.
std::vector<std::string> unscripted_requests(const Json& view);

/// Evidence as a document to store, from which `load_evidence` gives the same view again.
Json save_evidence(const Evidence& evidence);

/// Throws `std::runtime_error` if `saved` did not come from `save_evidence`.
Evidence load_evidence(const Json& saved);

}  // namespace conform
