#include "harness/results/change.hpp"

namespace conform {
namespace {

/// Whether the engine did all that the case asks. A stale baseline is no fault of the engine.
bool conforms(const CaseResult& result) {
  return result.verdict == Verdict::pass ||
         (result.verdict == Verdict::stale && result.findings.empty());
}

/// Whether it does, or nobody minds that it does not.
bool is_accepted(const CaseResult& result) {
  return passes_gate(result.verdict) || result.verdict == Verdict::stale;
}

}  // namespace

Change change_between(const CaseResult* before, const CaseResult* after) {
  if (before == nullptr || after == nullptr) {
    return before == after ? Change::none : (before == nullptr ? Change::added : Change::removed);
  }
  if (conforms(*before) != conforms(*after)) {
    return conforms(*before) ? Change::regressed : Change::fixed;
  }
  if (is_accepted(*before) && !is_accepted(*after)) {
    return Change::regressed;
  }
  return before->verdict == after->verdict ? Change::none : Change::changed;
}

bool was_rewritten(const CaseResult* before, const CaseResult* after) {
  return before != nullptr && after != nullptr && !before->digest.empty() &&
         !after->digest.empty() && before->digest != after->digest;
}

}  // namespace conform
