#include "harness/run/execution.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>

#include "harness/base/out_of_memory.hpp"
#include "harness/base/text.hpp"
#include "harness/evidence/view.hpp"
#include "harness/judge/lineage/lineage.hpp"
#include "harness/judge/rules/rules.hpp"
#include "harness/run/messages.hpp"

namespace conform::run {
namespace {

using fixture::primitive_missing;

/// Concludes the case if the adapter's description rules it out, and says whether it did.
bool rule_out(const plan::Lowered& lowered, const protocol::Description& adapter,
              CaseResult& result) {
  for (const auto& [name, required] : lowered.required_capabilities) {
    const auto declared = adapter.capabilities.find(name);
    if ((declared != adapter.capabilities.end() && declared->second) != required) {
      result.conclude(Verdict::skipped, {},
                      std::format("requires the capability `{}` to be {}", name, required));
      return true;
    }
  }
  for (const std::string& feature : lowered.features) {
    if (std::ranges::find(adapter.features, feature) == adapter.features.end()) {
      result.missing_features.push_back(feature);
    }
  }
  if (!result.missing_features.empty()) {
    result.conclude(Verdict::unsupported, primitive_missing,
                    "the adapter does not declare " + join(result.missing_features, ", "));
  }
  return !result.missing_features.empty();
}

bool has_key(const judge::PreparedCase& prepared, std::string_view key) {
  return fixture::find_below(prepared.source->source,
                             [&](const fixture::Node& node) { return node.key == key; }) != nullptr;
}

Evidence gather_evidence(const judge::PreparedCase& prepared, protocol::Adapter& adapter,
                         Loopback& loopback, const OwnProcess& process) {
  const plan::Lowered& lowered = prepared.lowered;
  if (!lowered.needs_loopback) {
    return assemble_evidence(adapter.run(lowered.plan));
  }
  Session session(loopback, lowered.mocks);
  Json plan = lowered.plan;
  plan["loopback"] = session.url();
  const Json reply = adapter.run(plan);
  // A reply counts only spans, so a log record or metric that comes after it would not be missed.
  if (process.let_exit &&
      (has_key(prepared, "never_exported") || has_key(prepared, "log_records_absent"))) {
    process.let_exit();
  }
  return assemble_evidence(reply, session.finish());
}

/// Each error's stack and then its message, down to the cause that began it.
std::string stacks_in(const Evidence& evidence) {
  std::string text;
  for (const ActionEvidence& action : evidence.actions) {
    for (const Json* link = &member(action.result, "error"); link->is_object();
         link = &member(*link, "cause")) {
      if (const std::string_view stack = text_in(member(*link, "stack")); !stack.empty()) {
        text += std::format("{}{}{}: {}\n", stack, stack.ends_with('\n') ? "" : "\n",
                            text_in(member(*link, "type")), text_in(member(*link, "message")));
      }
    }
  }
  return text;
}

/// Whether the plan switches model spans off wherever it sends spans.
bool disables_model_spans(const Json& plan) {
  const std::array observers{&member(member(plan, "otel"), "observer"), &member(plan, "langfuse")};
  const auto disables = [](const Json* one) { return member(*one, "disable_llm_spans") == true; };
  return std::ranges::any_of(observers, disables) &&
         std::ranges::all_of(observers,
                             [&](const Json* one) { return one->is_null() || disables(one); });
}

void judge_evidence(const judge::PreparedCase& prepared, std::vector<std::string> rules,
                    const protocol::SpanNames& names, const OwnProcess& process,
                    Execution& execution) {
  if (!execution.evidence->errors.empty()) {
    execution.result.conclude(Verdict::error, "evidence_incomplete",
                              join(execution.evidence->errors, "\n"));
    return;
  }
  const bool has_secrets = has_key(prepared, "never_exported");
  execution.view = evidence_view(*execution.evidence, {.unread = has_secrets});
  if (has_secrets) {
    execution.view["adapter_command"] = process.command;
  }
  Judgement judgement = judge::judge(prepared, execution.view);
  if (const auto& outline = prepared.lowered.outline) {
    std::ranges::move(judge::judge_lineage(*outline, names, *execution.evidence),
                      std::back_inserter(judgement.mismatches));
    rules.emplace_back("wire");
  }
  if (disables_model_spans(prepared.lowered.plan)) {
    rules.emplace_back("-untraced_call");
  }
  for (Mismatch& breach :
       judge::apply_rules(rules, EvidenceTrees(*execution.evidence), judge::Breaches::each)) {
    breach.position = execution.result.position;
    judgement.mismatches.push_back(std::move(breach));
  }
  execution.result.conclude(std::move(judgement));
  if (execution.result.verdict == Verdict::fail) {
    execution.result.stack = judge::without_credentials(stacks_in(*execution.evidence));
  }
}

}  // namespace

void Execution::draw_timelines(const TimelineScope& scope) {
  if (evidence) {
    result.spans = timeline_of(span_tree(evidence->actions), evidence->epoch, scope);
    result.observations = timeline_of(observation_tree(evidence->actions), evidence->epoch, scope);
    rewrite_texts(result.spans, judge::without_credentials);
    rewrite_texts(result.observations, judge::without_credentials);
  }
}

Execution execute(const judge::PreparedCase& prepared, protocol::Adapter& adapter,
                  Loopback& loopback, const std::vector<std::string>& rules,
                  const OwnProcess& process) {
  const auto began = std::chrono::steady_clock::now();
  Execution execution{result_for(*prepared.source)};
  CaseResult& result = execution.result;
  result.features.assign(prepared.lowered.features.begin(), prepared.lowered.features.end());
  try {
    if (!rule_out(prepared.lowered, adapter.describe(), result)) {
      execution.evidence = gather_evidence(prepared, adapter, loopback, process);
      judge_evidence(prepared, rules, adapter.describe().span_names, process, execution);
    }
  } catch (const protocol::Unsupported& missing) {
    result.missing_features = {missing.feature()};
    result.conclude(Verdict::unsupported, primitive_missing,
                    std::format("the adapter lacks {}: {}", missing.feature(), missing.what()));
  } catch (const AdapterFault& fault) {
    result.conclude(Verdict::error, fault.category, fault.what());
  } catch (const fixture::Error& error) {
    result.conclude(error);
  } catch (const std::exception& error) {
    result.conclude(Verdict::error, "not_judged", reason_of(error));
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return execution;
}

}  // namespace conform::run
