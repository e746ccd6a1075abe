#include "adapter/reference/runtime/engine.hpp"

#include <format>

namespace conform::reference {
namespace {

/// About 250 MiB of evidence. A fan-out of 10,000 records a sixth of it.
constexpr std::size_t max_recorded_values = 3'000'000;

}  // namespace

Engine::Engine(const Json& plan, const Options& options) : plan_(plan), options_(options) {}

Json Engine::run() {
  // A portable case compares each span's times with those that the mock saw.
  for (const Json& feature : member(plan(), "features")) {
    if (feature == "tracing" || feature == "ensemble.core") {
      scheduler_.follow_real_time();
    }
  }
  scheduler_.run(run_actions());
  Json reply = {{"results", Json::array()}};
  for (Json& result : results_) {
    reply["results"].push_back(std::move(result));
  }
  for (const auto& hook : extensions_.after_plan) {
    hook(reply);
  }
  return reply;
}

Task<> Engine::run_actions() {
  for (const Json& action : plan_.at("actions")) {
    if (!results_.empty()) {
      for (const auto& hook : extensions_.between_actions) {
        hook();
      }
    }
    Context context(*this, results_.size());
    Json& result = results_.emplace_back(Json{{"outcome", "completed"}});
    const Duration began = scheduler_.now();
    if (const ErrorPtr error = co_await caught(perform(action, context))) {
      result["outcome"] = "errored";
      result["error"] = describe(*error);
      result["error"]["transient"] = error->is_transient();
    }
    result.emplace("elapsed_ms", to_ms(scheduler_.now() - began));
    for (const auto& hook : extensions_.after_action) {
      hook(result);
    }
  }
}

Task<> Engine::perform(const Json& action, Context& context) {
  const auto name = action.at("do").get<std::string>();
  const auto kind = extensions_.actions.find(name);
  if (kind == extensions_.actions.end()) {
    throw PlanError(std::format("the plan has an action of the unknown kind '{}'", name));
  }
  co_await kind->second(action, context);
}

void Engine::record(std::size_t action, const std::string& list, Json entry) {
  recorded_values_ += count_values(entry);
  if (recorded_values_ > max_recorded_values) {
    throw PlanError(
        std::format("the case records more than {} values, the limit, the last in '{}': "
                    "look for a loop that never ends, or use a smaller graph or state",
                    max_recorded_values, list));
  }
  result(action)[list].push_back(std::move(entry));
}

Invocation& Engine::open_invocation(Identity identity, Observers observers) {
  const auto warn = [this, action = identity.action](const Error& error) {
    record(action, "observer_errors", describe(error));
  };
  return invocations_.emplace_back(std::make_shared<const Identity>(std::move(identity)),
                                   DeliveryQueue(scheduler_, warn), std::move(observers));
}

Task<DrainSummary> Engine::drain(std::optional<Duration> timeout) {
  const Duration began = scheduler_.now();
  std::vector<std::pair<DeliveryQueue*, std::size_t>> marks;
  for (Invocation& invocation : invocations_) {
    if (!invocation.queue.idle()) {
      marks.emplace_back(&invocation.queue, invocation.queue.mark());
    }
  }
  DrainSummary total;
  for (const auto& [queue, mark] : marks) {
    const auto left = timeout ? std::optional(began + *timeout - scheduler_.now()) : std::nullopt;
    const DrainSummary summary = co_await queue->wait_for(mark, left);
    if (summary.timeout_reached) {
      queue->abandon();
      total.undelivered_count += summary.undelivered_count;
      total.timeout_reached = true;
    }
  }
  co_return total;
}

std::size_t count_values(const Json& value) {
  // A string counts once for each 64 bytes, about what a small value takes.
  std::size_t count = value.is_string() ? 1 + (value.get_ref<const std::string&>().size() / 64) : 1;
  if (value.is_structured()) {
    for (const Json& element : value) {
      count += count_values(element);
    }
  }
  return count;
}

}  // namespace conform::reference
