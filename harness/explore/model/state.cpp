#include "harness/explore/model/state.hpp"

#include <algorithm>
#include <format>

namespace conform::explore {

std::string items_field(const Unit& fan_out) {
  const bool reads_item = any_unit(fan_out.units.front(), [](const Unit& unit) {
    return unit.route == Unit::Route::last_instance ||
           std::ranges::any_of(unit.pre, &Step::from_item) ||
           std::ranges::any_of(unit.body, &Step::from_item) ||
           std::ranges::any_of(unit.post, &Step::from_item);
  });
  return reads_item ? std::format("items_{}", fan_out.instances) : "";
}

Json state_fields(const Unit& graph, bool with_trail) {
  Json fields = Json::object();
  const auto declare = [&](bool needed, const std::string& name, const char* type,
                           const Json& value) {
    if (needed) {
      fields[name] = {{"type", type}, {"default", value}};
    }
  };
  declare(graph.kind == Unit::Kind::instance, "item", "string", "");
  if (with_trail) {
    fields["trail"] = {{"type", "list<any>"}, {"reducer", "append"}, {"default", Json::array()}};
  }
  for (const Unit& node : graph.units) {
    if (node.kind == Unit::Kind::fan_out) {
      Json items = Json::array();
      for (int index = 0; index < node.instances; ++index) {
        items.push_back(item_of(index));
      }
      const std::string field = items_field(node);
      declare(!field.empty(), field, "list<string>", items);
      declare(!with_trail, "results", "list<string>", Json::array());
    }
    const bool is_routed = node.route == Unit::Route::taken || node.route == Unit::Route::bypassed;
    declare(is_routed || std::ranges::any_of(node.units, &Unit::skipped), "wanted", "bool", false);
    declare(node.loops, "primed", "bool", false);
    declare(node.loops, "done", "bool", false);
    declare(node.fault == Unit::Fault::routing, "next", "string", "nowhere");
  }
  return fields;
}

}  // namespace conform::explore
