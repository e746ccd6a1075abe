#include "harness/explore/expect/metrics.hpp"

#include <string>
#include <utility>

#include "harness/explore/expect/facts.hpp"
#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// The total that a budget is held to, which is the sum if the provider reports none (§5.5.15).
Json budgeted_total(const Json& facts) {
  const Json& input = member(facts, "input_tokens");
  const Json& output = member(facts, "output_tokens");
  if (facts.contains("total_tokens") || input.is_null() || output.is_null()) {
    return member(facts, "total_tokens");
  }
  return input.get<int>() + output.get<int>();
}

void add_recordings(Json& recordings, const char* operation, const Json& facts) {
  const auto record = [&](const std::string& instrument, const char* unit, const Json& value,
                          const char* dimension, const Json& label) {
    Json recording = {{"instrument", "openarmature.gen_ai.client." + instrument}, {"unit", unit}};
    if (!value.is_null()) {
      recording["value"] = value;
    }
    recording["dimensions"] = {{"openarmature.gen_ai.operation", operation},
                               {"gen_ai.request.model", facts.at("model")},
                               {"gen_ai.system", facts.at("system")}};
    if (!label.is_null()) {
      recording["dimensions"][dimension] = label;
    }
    recordings.push_back(std::move(recording));
  };
  record("operation.duration", "s", nullptr, "error.type", member(facts, "category"));
  for (const std::string type : {"input", "output"}) {
    if (const Json& count = member(facts, type + "_tokens"); !count.is_null()) {
      record("token.usage", "{token}", count, "openarmature.gen_ai.token.type", type);
    }
  }
  for (const std::string kind : {"input", "total"}) {
    const Json& bound = member(facts, kind + "_max_tokens");
    const Json spent = kind == "input" ? member(facts, "input_tokens") : budgeted_total(facts);
    if (bound.is_null() || spent.is_null()) {
      continue;
    }
    const char* dimension = "openarmature.gen_ai.token_budget.kind";
    const double share = spent.get<double>() / bound.get<double>();
    record("token_budget.utilization", "1", share, dimension, kind);
    if (share > 1) {
      record("token_budget.exceeded", "{call}", 1, dimension, kind);
    }
  }
}

}  // namespace

Json expected_metrics(const Happening& invocation, const Scenario& scenario) {
  Json recordings = Json::array();
  for_each_happening(invocation, [&](const Happening& happening) {
    const char* operation =
        happening.call != nullptr ? kind_of(*happening.call).operation : nullptr;
    if (operation == nullptr) {
      return;
    }
    if (happening.call->retried) {
      add_recordings(recordings, operation, facts_of_refused_attempt(happening, scenario).values);
    }
    add_recordings(recordings, operation, facts_of(happening, scenario).values);
  });
  return recordings;
}

}  // namespace conform::explore
