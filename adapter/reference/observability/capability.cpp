#include "adapter/reference/capability.hpp"

#include <exception>
#include <type_traits>
#include <utility>

#include "adapter/reference/observability/lineage_tree.hpp"
#include "adapter/reference/observability/metadata.hpp"
#include "adapter/reference/observability/metrics.hpp"
#include "adapter/reference/observability/otel_backend.hpp"
#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

using observability::Telemetry;

Task<Json> set_metadata_step(const Json& step, Context& context) {
  observability::set_invocation_metadata(context, evaluate(step.at("entries"), context));
  co_return nullptr;
}

Task<Json> get_metadata_step(const Json& /*step*/, Context& context) {
  const Snapshot& metadata = context.metadata();
  probe(context, "metadata_immutable", std::is_const_v<Snapshot::element_type>);
  co_return *metadata;
}

Task<Json> log_step(const Json& step, Context& context) {
  context.engine->find<Telemetry>()->log(context, {.level = text_member(step, "level"),
                                                   .body = text_member(step, "message"),
                                                   .event_name = {}});
  co_return nullptr;
}

Task<Json> global_span_step(const Json& step, Context& context) {
  if (observability::Tracer* tracer = context.engine->find<Telemetry>()->global_tracer()) {
    const observability::Span span =
        tracer->start(text_member(step, "name"), std::nullopt, context.scheduler().timestamp());
    tracer->end(span, context.scheduler().timestamp());
  }
  co_return nullptr;
}

/// Provider calls inside it stay under their node, as observability §5.5 requires.
Task<Json> span_step(const Json& step, Context& context) {
  const std::string id = context.scheduler().new_uuid();
  const Json around = std::exchange(context.ambient["user_span"], id);
  const auto announce = [&](std::string_view type, Json fields) {
    context.dispatch(
        TypedEvent{.type = std::string(type), .fields = std::move(fields), .internal = true});
  };
  announce(observability::user_span_started,
           {{"id", id}, {"name", evaluate(step.at("name"), context)}, {"around", around}});
  std::exception_ptr failure;
  try {
    co_await run_steps(member(step, "steps"), context);
  } catch (...) {
    failure = std::current_exception();
  }
  context.ambient["user_span"] = around;
  announce(observability::user_span_ended, {{"id", id}});
  if (failure) {
    std::rethrow_exception(failure);
  }
  co_return nullptr;
}

void attach_otel_observer(Engine& engine, Telemetry& telemetry, const Json& observer) {
  Extensions& extensions = engine.extensions();
  try {
    const auto backend = std::make_shared<observability::OtelBackend>(
        telemetry, observability::CallSpanOptions(observer));
    extensions.observers.push_back(std::make_shared<observability::LineageTree>(
        backend, observability::Detached::of(observer), engine.options()));
    extensions.after_action.emplace_back(
        [backend](Json& result) { result["open_spans"] = backend->open_spans(); });
  } catch (const Error& error) {
    extensions.before_invocation.emplace_back([error](const Context& context) {
      context.result()["raised_at"] = "registration";
      throw error;
    });
  }
  if (observer.value("enable_metrics", false) &&
      member(engine.plan(), "otel").contains("metrics")) {
    extensions.observers.push_back(std::make_shared<observability::MetricsObserver>(engine));
  }
}

void install_observability(Engine& engine) {
  Telemetry& telemetry = engine.provide<Telemetry>(engine);
  Extensions& extensions = engine.extensions();
  extensions.steps.insert({{"set_metadata", set_metadata_step},
                           {"get_metadata", get_metadata_step},
                           {"log", log_step},
                           {"span", span_step},
                           {"global_span", global_span_step}});
  extensions.before_invocation.emplace_back(
      [](const Context& context) { observability::validate_metadata(*context.metadata()); });
  extensions.after_action.emplace_back([&telemetry](Json& result) {
    telemetry.flush();
    result["parameters"]["implementation_name"] = observability::implementation_name;
  });
  extensions.after_plan.emplace_back([&telemetry](Json& reply) {
    telemetry.flush();
    reply["spans_ended"] = telemetry.spans_ended();
  });
  if (const Json& observer = member(member(engine.plan(), "otel"), "observer");
      observer.is_object()) {
    attach_otel_observer(engine, telemetry, observer);
  }
}

}  // namespace

Capability observability_capability() {
  return {.features = {"metadata", "otel", "otel.checkpoint_spans", "otel.detached", "otel.global",
                       "otel.logs", "otel.metrics", "tracing.user_span"},
          .declared = {{"boundary_middleware_lineage", true},
                       {"metadata_augmentation_event", true},
                       {"metrics_advised_buckets", true}},
          .install = install_observability};
}

}  // namespace conform::reference
