#include "adapter/reference/graph/recorder.hpp"

#include <algorithm>
#include <format>

#include "adapter/reference/runtime/expression.hpp"

namespace conform::reference {
namespace {

/// Whether a filter admits a value. An omitted filter admits everything.
bool passes_filter(const Json& filter, std::string_view value) {
  return filter.is_null() || std::ranges::find(filter, Json(value)) != filter.end();
}

class Recorder final : public Observer {
 public:
  Recorder(Engine& engine, const Json& spec) : engine_(engine), spec_(spec) {
    if (member(spec, "phases") == Json::array()) {
      throw Error("ValueError", "", "an observer must subscribe to at least one phase");
    }
  }

  bool accepts(const Event& event) const override {
    const auto* node = event.as<NodeEvent>();
    return !event.is_internal() &&
           (node == nullptr || passes_filter(member(spec_, "phases"), name_of(node->phase)));
  }

  Task<> receive(const Event& event) override {
    const auto* typed = event.as<TypedEvent>();
    if (!passes_filter(member(spec_, "types"), typed != nullptr ? typed->type : "NodeEvent")) {
      co_return;
    }
    Context context(engine_, event.identity->action);
    context.run = event.identity->run;
    const Json delay = evaluate(member(spec_, "sleep_ms"), context);
    if (delay.is_number() && delay > 0) {
      co_await engine_.scheduler().sleep(from_ms(delay.get<double>()));
    }
    context.record("deliveries", delivery_of(event));
    if (member(spec_, "raises") == true) {
      throw Error("RuntimeError", "",
                  std::format("observer {} raised", text_member(spec_, "name")));
    }
  }

 private:
  Json delivery_of(const Event& event) const {
    Json delivery = describe(event);
    delivery["observer"] = member(spec_, "name");
    if (const auto* node = event.as<NodeEvent>()) {
      Json& parent_states = delivery["parent_states"] = Json::array();
      for (const Snapshot& state : node->parent_states) {
        parent_states.push_back(*state);
      }
    }
    return delivery;
  }

  Engine& engine_;
  const Json& spec_;
};

class EventLog final : public Observer {
 public:
  explicit EventLog(Engine& engine) : engine_(engine) {}

  bool accepts(const Event& event) const override { return !event.is_internal(); }

  Task<> receive(const Event& event) override {
    engine_.record(event.identity->action, "events", describe(event));
    co_return;
  }

 private:
  Engine& engine_;
};

/// How many of an action's deliveries each observer has been told to forget.
struct ForgottenDeliveries {
  std::map<std::pair<std::size_t, std::string>, std::size_t> counts;
};

Task<Json> read_observer_step(const Json& step, Context& context) {
  const std::string name = text_member(step, "observer");
  const Json& deliveries = member(context.result(), "deliveries");
  auto& forgotten = context.engine->service<ForgottenDeliveries>().counts[{context.action, name}];
  Json events = Json::array();
  for (std::size_t position = forgotten; position < deliveries.size(); ++position) {
    if (deliveries[position].at("observer") == name) {
      events.push_back(deliveries[position]);
    }
  }
  if (member(step, "forget") == true) {
    forgotten = deliveries.size();
  }
  co_return events;
}

Task<Json> await_delivery_step(const Json& /*step*/, Context& context) {
  co_await context.await_delivery();
  co_return nullptr;
}

Task<Json> drain_events_step(const Json& step, Context& context) {
  return timed_drain(context.scheduler(),
                     context.await_delivery(drain_timeout(member(step, "timeout_ms"))));
}

}  // namespace

Observers make_recorders(Engine& engine, const Json& observers, const std::string& graph) {
  Observers recorders;
  for (const Json& spec : observers) {
    if (text_member(spec, "graph") == graph) {
      recorders.push_back(std::make_shared<Recorder>(engine, spec));
    }
  }
  return recorders;
}

std::shared_ptr<Observer> make_event_log(Engine& engine) {
  return std::make_shared<EventLog>(engine);
}

void add_observer_steps(Extensions& extensions) {
  extensions.steps.insert({{"read_observer", read_observer_step},
                           {"await_delivery", await_delivery_step},
                           {"drain_events", drain_events_step}});
}

Task<Json> timed_drain(Scheduler& scheduler, Task<DrainSummary> drain) {
  const Duration began = scheduler.now();
  Json summary = describe(co_await drain);
  summary["elapsed_ms"] = to_ms(scheduler.now() - began);
  co_return summary;
}

std::optional<Duration> drain_timeout(const Json& milliseconds) {
  if (milliseconds.is_null()) {
    return std::nullopt;
  }
  if (milliseconds < 0) {
    throw Error("ValueError", "", "a drain's time-out must not be negative");
  }
  return from_ms(milliseconds.get<double>());
}

}  // namespace conform::reference
