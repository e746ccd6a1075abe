#include "adapter/reference/graph/projection.hpp"

#include <format>

namespace conform::reference {

Projection::Projection(const StateSchema& parent, const Graph& child, const Json& inputs,
                       const Json& outputs, Compiler& compiler)
    : child_(&child) {
  const auto declared = [&](const std::string& parent_field, const std::string& child_field) {
    return Pair{.parent = mapped_field(parent, parent_field).name,
                .child = mapped_field(child.schema, child_field).name};
  };
  for (const auto& [child_field, parent_field] : inputs.items()) {
    inputs_.push_back(declared(parent_field.get<std::string>(), child_field));
  }
  for (const auto& [parent_field, child_field] : outputs.items()) {
    const Pair& pair =
        outputs_.emplace_back(declared(parent_field, child_field.get<std::string>()));
    if (member(inputs, pair.child) == pair.parent) {
      check_round_trip(*parent.find(pair.parent), compiler);
    }
  }
}

Json Projection::project_in(const Json& parent_state) const {
  Json values = Json::object();
  for (const Pair& pair : inputs_) {
    values[pair.child] = parent_state.at(pair.parent);
  }
  return values;
}

Update Projection::select_outputs(const Json& child_state) const {
  Update update;
  for (const Pair& pair : outputs_) {
    update.set(pair.child, child_state.at(pair.child));
  }
  return update;
}

Update Projection::project_out(const Update& child_update) const {
  Update update;
  for (const Pair& pair : outputs_) {
    if (const Json* value = child_update.find(pair.child)) {
      update.writes.push_back({pair.parent, *value});
    }
  }
  return update;
}

const Field& mapped_field(const StateSchema& schema, std::string_view name) {
  const Field* field = schema.find(name);
  if (field == nullptr) {
    throw Error("MappingReferencesUndeclaredField", "mapping_references_undeclared_field",
                std::format("a mapping names the undeclared field '{}'", name));
  }
  return *field;
}

void check_round_trip(const Field& field, Compiler& compiler) {
  if (!field.reducer.survives_round_trip()) {
    compiler.warn("projection_reducer_round_trip");
  }
}

}  // namespace conform::reference
