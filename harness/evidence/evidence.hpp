#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/mock/exchange.hpp"
#include "harness/telemetry/telemetry.hpp"
#include "harness/telemetry/trace_tree.hpp"

namespace conform {

/// What arrived during one action, or was read from files. Every list is in arrival order.
struct Traffic : Telemetry {
  std::vector<Exchange> requests;
};

/// All that a loopback session received, divided at each `POST /next-action`.
struct Capture {
  std::vector<Traffic> actions;
  /// Requests that could not be read, each as a sentence.
  std::vector<std::string> errors;
};

struct ActionEvidence {
  /// The adapter's result for the action, if there is an adapter.
  Json result = Json::object();
  Traffic traffic;
};

/// Everything that is known about one run of a case or a program.
struct Evidence {
  std::vector<ActionEvidence> actions;
  /// Why this evidence cannot be trusted, each as a sentence: a span lost in transit, a body past
  /// a limit. If there is any, the verdict is `error`.
  std::vector<std::string> errors;
  /// What times count from: the first start of a span, or else of an observation or log record.
  Timestamp epoch = 0;
  bool has_adapter = false;
  /// How many absent parents were taken for invented by Langfuse, though they may have been lost.
  std::size_t doubtful_roots = 0;
};

/// Joins an adapter's reply, `{results, spans_ended}`, with what its session captured (nothing, for
/// a plan without `loopback`). Where the two disagree, `errors` says so.
Evidence assemble_evidence(const Json& reply, Capture capture = {});

/// The evidence of a program without an adapter, which is one action.
Evidence evidence_of(Traffic traffic);

/// The trees of some actions, in any of which a parent may be. They point into the actions.
TraceTree span_tree(std::span<const ActionEvidence> actions,
                    std::initializer_list<SpanList> lists = {&Telemetry::spans});
TraceTree observation_tree(std::span<const ActionEvidence> actions);

/// All the trees of some evidence, so that they are built once. They point into it.
struct EvidenceTrees {
  explicit EvidenceTrees(const Evidence& of);

  const Evidence& evidence;
  /// With those of an adapter's global tracer provider.
  TraceTree spans;
  TraceTree sent_to_langfuse;
  TraceTree observations;
};

}  // namespace conform
