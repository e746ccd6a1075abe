#include "adapter/reference/runtime/context.hpp"

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

Context::Context(Engine& engine, std::size_t action)
    : engine(&engine),
      action(action),
      state(snapshot(Json::object())),
      metadata_scope(std::make_shared<Snapshot>(state)) {}

Scheduler& Context::scheduler() const {
  return engine->scheduler();
}

const Identity* Context::identity() const {
  return invocation != nullptr ? invocation->identity.get() : nullptr;
}

void Context::add_metadata(const Json& entries) const {
  Json merged = *metadata();
  merged.update(entries);
  *metadata_scope = snapshot(std::move(merged));
}

void Context::fork_metadata() {
  metadata_scope = std::make_shared<Snapshot>(metadata());
}

void Context::dispatch(Event::Body body) const {
  if (invocation == nullptr || (observers.empty() && invocation->observers.empty())) {
    return;
  }
  Observers audience = observers;
  audience.insert(audience.end(), invocation->observers.begin(), invocation->observers.end());
  invocation->queue.push({.identity = invocation->identity,
                          .lineage = lineage,
                          .metadata = metadata(),
                          .time = scheduler().timestamp(),
                          .body = std::move(body)},
                         audience);
}

Task<DrainSummary> Context::await_delivery(std::optional<Duration> timeout) const {
  if (invocation == nullptr) {
    co_return DrainSummary{};
  }
  co_return co_await invocation->queue.wait_for(invocation->queue.mark(), timeout);
}

Json& Context::result() const {
  return engine->result(action);
}

void Context::record(const std::string& list, Json entry) const {
  engine->record(action, list, std::move(entry));
}

}  // namespace conform::reference
