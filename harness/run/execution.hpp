#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adapter/protocol/adapter.hpp"
#include "harness/evidence/evidence.hpp"
#include "harness/judge/judge.hpp"
#include "harness/loopback/loopback.hpp"
#include "harness/results/results.hpp"

namespace conform::run {

/// One run of one case.
struct Execution {
  /// No baseline has been applied to it.
  CaseResult result;
  /// Present if the adapter answered with results.
  std::optional<Evidence> evidence;
  /// The evidence as the judge saw it, or null.
  Json view;

  /// Adds to the result the spans and observations that the HTML report draws.
  void draw_timelines(const TimelineScope& scope = {});
};

/// What is known of an adapter that runs in a process of ours.
struct OwnProcess {
  std::vector<std::string> command;
  /// Lets the process exit, so that it exports what it still holds.
  std::function<void()> let_exit;
};

/// Gives the case's plan to the adapter, and judges what comes back by the case's expectations and
/// by the named rule sets. Whatever goes wrong is in the result: only Interrupted is thrown.
Execution execute(const judge::PreparedCase& prepared, protocol::Adapter& adapter,
                  Loopback& loopback, const std::vector<std::string>& rules,
                  const OwnProcess& process = {});

}  // namespace conform::run
