#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/evidence/call_pairing.hpp"
#include "harness/judge/rules/rule.hpp"
#include "harness/judge/rules/rules.hpp"

namespace conform::judge {

/// A call that the mock served, and the span that stands for it.
struct CallAndSpan {
  const Exchange& exchange;
  const ModelCall& call;
  const TreeNode& span;
  /// All that the span says. Each must agree with the call, whatever its convention.
  std::span<const Statement> statements;
  /// The span covers earlier attempts too.
  bool follows_retry = false;
};

/// How the two differ.
struct Disagreement {
  /// As in `Breach`.
  std::string observed;
  /// Follows "call 3", as "was served 7 output tokens" does.
  std::string served;
  /// Follows "and the span X", as "says 8 in llm.token_count.completion" does.
  std::string recorded;
};

std::optional<Disagreement> disagrees_on_time(const CallAndSpan& pair);
std::optional<Disagreement> disagrees_on_model(const CallAndSpan& pair);
std::optional<Disagreement> disagrees_on_response_id(const CallAndSpan& pair);
std::optional<Disagreement> disagrees_on_tokens(const CallAndSpan& pair);
std::optional<Disagreement> disagrees_on_finish_reason(const CallAndSpan& pair);
std::optional<Disagreement> disagrees_on_failure(const CallAndSpan& pair);
/// A stream that may have been abandoned, or whose span may have lost its usage.
std::optional<Disagreement> stream_without_usage(const CallAndSpan& pair);

/// The set `wire`, and the advice that needs the mock's calls. None has a `test`, since they are
/// about calls and not spans.
std::vector<Rule> wire_rules();

/// What breaks those of `chosen` that are among `wire_rules`. Evidence without a call, or without
/// any span or observation, breaks none.
std::vector<Mismatch> apply_wire_rules(std::span<const Rule> chosen, const Evidence& evidence,
                                       Breaches form);

}  // namespace conform::judge
