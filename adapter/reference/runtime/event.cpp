#include "adapter/reference/runtime/event.hpp"

#include <array>

namespace conform::reference {
namespace {

Json node_event_fields(const NodeEvent& node) {
  Json fields = {
      {"phase", name_of(node.phase)}, {"step", node.step}, {"pre_state", *node.pre_state}};
  if (node.post_state) {
    fields["post_state"] = *node.post_state;
  }
  if (node.error) {
    fields["error"] = describe(*node.error);
  }
  if (node.phase == Phase::suspended) {
    fields["descriptor"] = node.descriptor;
  }
  if (!node.config.is_null()) {
    const bool fan_out = node.kind == NodeEvent::Kind::fan_out;
    fields[fan_out ? "fan_out_config" : "parallel_branches_config"] = node.config;
  }
  return fields;
}

}  // namespace

Snapshot snapshot(Json value) {
  return std::make_shared<const Json>(std::move(value));
}

std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, 3> names{"started", "completed", "suspended"};
  return names.at(static_cast<std::size_t>(phase));
}

bool Event::is_internal() const {
  if (const auto* node = as<NodeEvent>()) {
    return node->kind == NodeEvent::Kind::subgraph || node->cancelled;
  }
  const auto* typed = as<TypedEvent>();
  return typed == nullptr || typed->internal;
}

Json describe(const Event& event) {
  const auto* typed = event.as<TypedEvent>();
  Json described = {{"type", typed != nullptr ? typed->type : "NodeEvent"},
                    {"invocation_id", event.identity->invocation_id},
                    {"correlation_id", event.identity->correlation_id}};
  described.update(describe(event.lineage));
  described.update(typed != nullptr ? typed->fields
                                    : node_event_fields(std::get<NodeEvent>(event.body)));
  return described;
}

}  // namespace conform::reference
