#include "harness/audit/audit.hpp"

#include <algorithm>
#include <format>
#include <memory>
#include <mutex>

#include "harness/base/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/cli/gate_options.hpp"
#include "harness/process/interruption.hpp"

namespace conform::cli {
namespace {

/// The findings of all cases, gathered from several threads.
class AuditTotals {
 public:
  void add(const fixture::Case& audited, const audit::Findings& findings) {
    const std::scoped_lock lock(mutex_);
    ++cases_;
    sum_.values_killed += findings.values_killed;
    sum_.damage_killed += findings.damage_killed;
    sum_.equivalent += findings.equivalent;
    sum_.implied += findings.implied;
    sum_.unobservable += findings.unobservable;
    sum_.inferred += findings.inferred;
    for (const auto& [position, description] : findings.survivors) {
      survivors_.emplace_back(audited.path.string(), position.line, position.column, description);
    }
  }

  ExitCode publish(const RunResults& results) {
    std::ranges::sort(survivors_);
    for (const auto& [file, line, column, description] : survivors_) {
      print_text(std::format("{}:{}:{}: survivor: {}", file, line, column, description));
    }
    for (const CaseResult& result : results.cases) {
      if (result.verdict != Verdict::pass) {
        print_text(std::format("{}:{}: not audited, as its verdict is {}: {}", result.file,
                               result.position.line, name_of(result.verdict), result.id()));
      }
    }
    print_text(std::format("Audited {} of {} on {}", cases_, counted(results.cases.size(), "case"),
                           results.engine()));
    print_text(
        std::format("  killed: {} changed values, {} assertions and queries by damaged evidence",
                    sum_.values_killed, sum_.damage_killed));
    print_text(std::format(
        "  apart: {} equivalent, {} implied claims, {} unobservable claims, {} inferred inputs",
        sum_.equivalent, sum_.implied, sum_.unobservable, sum_.inferred));
    print_text(std::format("  survivors: {}", survivors_.size()));
    if (!survivors_.empty() || results.interrupted ||
        (!results.passes_gate() && !results.judged_nothing())) {
      return gate_fails;
    }
    return cases_ > 0 ? gate_passes : nothing_judged;
  }

 private:
  std::mutex mutex_;
  std::size_t cases_ = 0;
  audit::Findings sum_;
  std::vector<std::tuple<std::string, int, int, std::string>> survivors_;
};

ExitCode audit_fixtures(const GateOptions& chosen) {
  run::GateSettings settings = chosen.settings("run");
  AuditTotals totals;
  settings.on_execution = [&](const judge::PreparedCase& prepared,
                              const run::Execution& execution) {
    if (execution.result.verdict_without_baseline == Verdict::pass) {
      totals.add(*prepared.source, audit::audit_case(prepared, execution.view));
    }
  };
  const InterruptionGuard guard;
  return totals.publish(run_gate_with_progress(std::move(settings)));
}

}  // namespace

Command audit_command() {
  const auto chosen = std::make_shared<GateOptions>();
  std::vector<Option> options;
  chosen->declare(options);
  return {options, [chosen] { return audit_fixtures(*chosen); }};
}

}  // namespace conform::cli
