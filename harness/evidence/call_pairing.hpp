#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "harness/evidence/evidence.hpp"

namespace conform {

/// A model call that the mock served, with the spans that record it.
struct PairedCall {
  /// Its `call` is set.
  const Exchange* exchange = nullptr;
  /// The best match first. More than one means that the call was recorded twice.
  std::vector<const TreeNode*> spans;
  /// It came to nothing, and its span goes on to a later call, as around an SDK's retry.
  bool retried = false;
};

struct CallPairing {
  /// In order of arrival.
  std::vector<PairedCall> calls;
  /// The model spans that record none of them, apart from wrappers of other model spans.
  std::vector<const TreeNode*> without_call;
};

/// How far a span's times may be off, in nanoseconds. JavaScript's SDK and Langfuse cut them to
/// whole milliseconds, and a JavaScript span that goes to Langfuse is cut twice.
inline constexpr Timestamp span_clock_slack = 2'000'000;

/// Pairs the actions' model calls with the tree's model spans: by response id, else by token
/// counts, else by time, in O(n log n). Where that leaves a choice, it pairs those that agree, so
/// that a disagreement is never the pairing's own doing. The result points into both arguments.
CallPairing pair_calls(std::span<const ActionEvidence> actions, const TraceTree& tree);

/// Whether the call got no answer: an error, a broken connection or a malformed body.
bool has_failed(const ModelCall& call);

/// Whether the span is marked as failed, by its status or by Langfuse's level.
bool is_marked_failed(const TreeNode& span);

/// `stop`, `tool_calls`, `length` or `content_filter` for any vendor's word, or else nothing.
std::string_view finish_kind(std::string_view word);

}  // namespace conform
