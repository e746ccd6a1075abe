#include "adapter/reference/pipeline/middleware.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

/// Far more attempts than a case makes, and few enough to refuse an endless retry at once.
constexpr int max_retry_attempts = 10'000;

Json category_or_null(const Error& error) {
  return error.category.empty() ? Json() : Json(error.category);
}

/// Binds the variables through which a callback sees an error.
void bind_error(const Error& error, Context& context) {
  Json categories = Json::array();
  for (const Error* link = &error; link != nullptr; link = link->cause.get()) {
    if (!link->category.empty()) {
      categories.push_back(link->category);
    }
  }
  context.locals["error"] = describe(error);
  context.locals["categories"] = std::move(categories);
}

bool holds_for_error(const Json& condition, const Error& error, Context context) {
  bind_error(error, context);
  return holds(condition, context);
}

Task<Update> steps_middleware(const Json& spec, Context context, Next next) {
  Context own = context;
  begin_steps(spec, own);
  co_await run_steps(member(spec, "pre"), own);
  if (own.returned) {
    co_return std::move(own.update);
  }
  if (spec.contains("overlay")) {
    Json state = *context.state;
    state.update(evaluate(spec["overlay"], own));
    context.state = snapshot(std::move(state));
  }
  Caught<Update> inner = co_await caught(next(std::move(context)));
  if (inner.error) {
    bind_error(*inner.error, own);
    co_await run_steps(member(spec, "on_error"), own);
    if (!own.returned) {
      throw Error(*inner.error);
    }
    co_return std::move(own.update);
  }
  std::erase_if(own.update.writes, [&](const Update::Write& write) {
    return inner.value->find(write.field) != nullptr;
  });
  std::ranges::move(inner.value->writes, std::back_inserter(own.update.writes));
  co_await run_steps(member(spec, "post"), own);
  co_return std::move(own.update);
}

/// The given constant, or else exponential with full jitter, from 1 s up to 30 s.
Duration retry_backoff(const Json& spec, int attempt, Scheduler& scheduler) {
  if (spec.contains("backoff_ms")) {
    return from_ms(spec["backoff_ms"].get<double>());
  }
  return from_ms(scheduler.jitter() * std::min(30'000.0, std::ldexp(1000.0, attempt)));
}

Task<Update> retry_middleware(const Json& spec, Context context, Next next) {
  const Snapshot metadata_before = context.metadata();
  for (int attempt = std::exchange(context.first_attempt, 0); attempt < max_retry_attempts;
       ++attempt) {
    context.lineage.attempt_index = attempt;
    Caught<Update> inner = co_await caught(next(context));
    if (!inner.error) {
      co_return std::move(*inner.value);
    }
    *context.metadata_scope = metadata_before;  // A failed attempt's writes go with it.
    Error error = *inner.error;
    const bool retryable = spec.contains("classifier")
                               ? holds_for_error(spec["classifier"], error, context)
                               : error.is_transient();
    if (!retryable || attempt + 1 >= spec.value("max_attempts", std::int64_t{3})) {
      error.last_attempt = attempt;
      throw Error(error);
    }
    if (spec.contains("probe_retries")) {
      probe(context, "on_retry", attempt);
    }
    co_await context.scheduler().sleep(retry_backoff(spec, attempt, context.scheduler()));
  }
  throw PlanError(std::format("node '{}' was tried {} times, the limit: lower max_attempts",
                              context.lineage.node_name(), max_retry_attempts));
}

/// The readings so far of each timing middleware's stepping clock.
struct ClockReadings {
  std::map<const Json*, int> counts;
};

Task<Update> timing_middleware(const Json& spec, Context context, Next next) {
  const auto read_clock = [&] {
    if (!spec.contains("clock_step_ms")) {
      return to_ms(context.scheduler().now());
    }
    const int readings = context.engine->service<ClockReadings>().counts[&spec]++;
    return readings * spec["clock_step_ms"].get<double>();
  };
  const double began = read_clock();
  Caught<Update> inner = co_await caught(next(context));
  probe(context, text_member(spec, "probe"),
        {{"node_name", text_member(spec, "node_name", context.lineage.node_name())},
         {"duration_ms", read_clock() - began},
         {"outcome", inner.error ? "exception" : "success"},
         {"exception_category", inner.error ? category_or_null(*inner.error) : Json()}});
  if (inner.error) {
    throw Error(*inner.error);
  }
  co_return std::move(*inner.value);
}

bool isolates(const Json& spec, const Error& error, const Context& context) {
  const Error& derived = error.derived();
  const Json& categories = member(spec, "catch");
  const bool listed =
      !derived.carrier && std::ranges::count(categories, Json(derived.category)) > 0;
  return (categories.is_null() || listed) &&
         (!spec.contains("predicate") || holds_for_error(spec["predicate"], error, context));
}

Json caught_exception(const Error& error) {
  Json chain = Json::array();
  for (const Error* link = &error; link != nullptr; link = link->cause.get()) {
    chain.push_back({{"category", category_or_null(*link)},
                     {"message", link->message},
                     {"carrier", link->carrier}});
  }
  const Error& derived = error.derived();
  return {{"category", derived.carrier ? Json() : category_or_null(derived)},
          {"message", derived.message},
          {"chain", std::move(chain)}};
}

Task<Update> isolation_middleware(const Json& spec, Context context, Next next) {
  Caught<Update> inner = co_await caught(next(context));
  if (!inner.error) {
    co_return std::move(*inner.value);
  }
  const Error& error = *inner.error;
  if (!isolates(spec, error, context)) {
    throw Error(error);
  }
  const Json degraded = spec.contains("degraded_from_state")
                            ? evaluate(spec["degraded_from_state"], context)
                            : spec.value("degraded_update", Json::object());
  context.lineage.attempt_index = error.last_attempt.value_or(context.lineage.attempt_index);
  context.dispatch(TypedEvent{.type = "FailureIsolatedEvent",
                              .fields = {{"event_name", member(spec, "event_name")},
                                         {"pre_state", *context.state},
                                         {"post_state", degraded},
                                         {"caught_exception", caught_exception(error)}}});
  begin_steps(spec, context);
  bind_error(error, context);
  co_await run_steps(member(spec, "on_caught"), context);
  co_return Update::of(degraded);
}

}  // namespace

void add_middleware(Extensions& extensions) {
  extensions.middleware.insert({{"steps", steps_middleware},
                                {"retry", retry_middleware},
                                {"timing", timing_middleware},
                                {"failure_isolation", isolation_middleware}});
}

}  // namespace conform::reference
