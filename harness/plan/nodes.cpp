#include <format>
#include <utility>

#include "harness/plan/family.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

void add_update(Body& body, Json fields) {
  body.steps.push_back({{"do", "update"}, {"fields", std::move(fields)}});
}

void lower_update(Body& body, const Node& written) {
  Json fields = Json::object();
  for (const Node& field : written.items()) {
    fields[field.key] = literal(field.json());
  }
  add_update(body, std::move(fields));
}

/// Values are literals, but for the name of a field given to one that cannot hold a string.
void lower_update_pure(Body& body, const Node& written) {
  Json fields = Json::object();
  for (const Node& field : written.items()) {
    const Json& type = member(member(body.state.fields, field.key), "type");
    const bool copies = field.is_text() && body.state.fields.contains(field.text()) &&
                        !type.is_null() && type != "string" && type != "any";
    fields[field.key] = copies ? state_field(field.text()) : literal(field.json());
  }
  add_update(body, std::move(fields));
}

void lower_update_from_field(Body& body, const Node& written) {
  const Json multiplier = written.value("multiplier");
  Json fields = Json::object();
  for (const Node& field : written.items()) {
    if (field.key != "multiplier") {
      const Json value = body.state.read(field.text());
      fields[field.key] = multiplier.is_null() ? value : operation("*", {value, multiplier});
    }
  }
  add_update(body, std::move(fields));
}

void lower_update_from_operation(Body& body, const Node& written) {
  const std::string doubling = text_member(written.row->means, "doubling");
  for (const Node& field : written.items()) {
    const std::string& name = field.text();
    if (!name.ends_with(doubling)) {
      field.reject(std::format("`{}` is not an operation; write <field>{}", name, doubling));
    }
    const Json value = body.state.read(name.substr(0, name.size() - doubling.size()));
    body.steps.push_back(update_step(field.key, operation("*", {value, 2})));
  }
}

void lower_sleep(Body& body, const Node& written) {
  body.steps.push_back({{"do", "sleep"}, {"ms", written.json()}});
  body.lowering.sleep_ms += written.number();
}

void lower_yield(Body& body, const Node& written) {
  if (written.flag()) {
    body.steps.push_back({{"do", "yield"}});
  }
}

void lower_delivery_barrier(Body& body, const Node& written) {
  if (written.flag()) {
    body.steps.push_back({{"do", "await_delivery"}});
  }
}

void lower_per_attempt(Body& body, const Node& written) {
  for (const Node& entry : written.items()) {
    const Json now = operation("==", {operation("calls"), entry.at("attempt").integer()});
    for (Json& step : lower_steps(body, entry)) {
      body.steps.push_back(guarded(std::move(step), now));
    }
  }
}

}  // namespace

Family node_family() {
  return {.directives = {
              {"update", lower_update},
              {"update_pure", lower_update_pure},
              {"update_from_field", lower_update_from_field},
              {"update_pure_from_state", lower_update_from_operation},
              {"sleep_ms", lower_sleep},
              {"yields", lower_yield},
              {"awaits_event_delivery", lower_delivery_barrier},
              {"per_attempt_behavior", lower_per_attempt},
          }};
}

}  // namespace conform::plan
