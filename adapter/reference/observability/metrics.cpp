#include "adapter/reference/observability/metrics.hpp"

#include <array>
#include <span>
#include <vector>

#include "adapter/reference/observability/call.hpp"
#include "adapter/reference/prompts/active_prompt.hpp"

namespace conform::observability {
namespace {

struct Instrument {
  std::string_view name;
  std::string_view kind;
  std::string_view unit;
  std::string_view dimension;  ///< The one that it adds to those of the call.
  std::span<const double> buckets;
};

/// Observability §11.2.
constexpr auto token_buckets = std::to_array<double>(
    {1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576, 4194304, 16777216, 67108864});
constexpr std::array duration_buckets{0.01, 0.02, 0.04, 0.08,  0.16,  0.32,  0.64,
                                      1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92};
constexpr std::array utilization_buckets{0.1, 0.25, 0.5, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 4.0};

constexpr std::string_view budget_kind = "openarmature.gen_ai.token_budget.kind";
constexpr Instrument token_usage{"openarmature.gen_ai.client.token.usage", "histogram", "{token}",
                                 "openarmature.gen_ai.token.type", token_buckets};
constexpr Instrument operation_duration{"openarmature.gen_ai.client.operation.duration",
                                        "histogram", "s", "error.type", duration_buckets};
constexpr Instrument budget_excesses{
    "openarmature.gen_ai.client.token_budget.exceeded", "counter", "{call}", budget_kind, {}};
constexpr Instrument budget_utilization{"openarmature.gen_ai.client.token_budget.utilization",
                                        "histogram", "1", budget_kind, utilization_buckets};

/// In the order of `Call::Kind`.
constexpr std::array<std::string_view, 3> operations{"chat", "embeddings", "rerank"};

std::vector<Json> recordings_of(const Call& call) {
  std::vector<Json> recordings;
  const auto record = [&](const Instrument& instrument, const Json& value, const Json& dimension) {
    if (value.is_null()) {
      return;
    }
    Json dimensions = {
        {"openarmature.gen_ai.operation", operations.at(static_cast<std::size_t>(call.kind))},
        {"gen_ai.request.model", call["model"]},
        {"gen_ai.system", call["provider"]}};
    if (!dimension.is_null()) {
      dimensions[std::string(instrument.dimension)] = dimension;
    }
    recordings.push_back({{"instrument", instrument.name},
                          {"kind", instrument.kind},
                          {"unit", instrument.unit},
                          {"value", value},
                          {"dimensions", std::move(dimensions)}});
    if (!instrument.buckets.empty()) {
      recordings.back()["buckets"] = instrument.buckets;
    }
  };

  const Json& usage = call["usage"];
  record(token_usage,
         member(usage, call.kind == Call::Kind::llm ? "prompt_tokens" : "input_tokens"), "input");
  record(token_usage, member(usage, "completion_tokens"), "output");
  record(operation_duration, std::chrono::duration<double>(call.end - call.start).count(),
         call["error_category"]);
  const Json budget = call.retried ? Json() : call["token_budget"];
  for (const reference::BudgetUse& use : reference::evaluate_token_budget(budget, usage)) {
    if (use.exceeded()) {
      record(budget_excesses, 1, use.kind);
    }
    if (use.limit > 0) {
      record(budget_utilization, static_cast<double>(use.used) / static_cast<double>(use.limit),
             use.kind);
    }
  }
  return recordings;
}

}  // namespace

bool MetricsObserver::accepts(const reference::Event& event) const {
  const auto* typed = event.as<reference::TypedEvent>();
  return typed != nullptr && Call::kind_of(*typed).value_or(Call::Kind::tool) != Call::Kind::tool;
}

reference::Task<> MetricsObserver::receive(const reference::Event& event) {
  if (const std::optional<Call> call = Call::of(event)) {
    for (Json& recording : recordings_of(*call)) {
      engine_.record(event.identity->action, "metrics", std::move(recording));
    }
  }
  co_return;
}

}  // namespace conform::observability
