#include "adapter/reference/graph/state_schema.hpp"

#include <algorithm>
#include <format>

namespace conform::reference {
namespace {

bool has_type(const Json& value, const Json& type) {
  if (type.is_object()) {
    const bool is_list = type.contains("list");
    return (is_list ? value.is_array() : value.is_object()) &&
           std::ranges::all_of(value, [&](const Json& element) {
             return has_type(element, type.at(is_list ? "list" : "dict"));
           });
  }
  const auto& name = type.get_ref<const std::string&>();
  return name == "any" || (name == "string" && value.is_string()) ||
         (name == "int" && value.is_number_integer()) || (name == "float" && value.is_number()) ||
         (name == "bool" && value.is_boolean());
}

/// Gathers what is wrong with a state, to report all of it at once.
class Violations {
 public:
  void add(const std::string& field, const std::string& problem) {
    fields_.push_back(field);
    message_ += std::format("{}'{}' {}", message_.empty() ? "" : "; ", field, problem);
  }

  void check(const Field& field, const Json& value) {
    if (!field.admits(value)) {
      add(field.name, std::format("must be {}, not {}", json_text(field.type), json_text(value)));
    }
  }

  void raise_if_any(Json details = Json::object()) const {
    if (fields_.empty()) {
      return;
    }
    details["fields"] = fields_;
    Error error("StateValidationError", "state_validation_error", "invalid state: " + message_,
                std::move(details));
    error.from_graph = true;
    throw Error(error);
  }

 private:
  std::vector<std::string> fields_;
  std::string message_;
};

}  // namespace

bool Field::admits(const Json& value) const {
  return (value.is_null() && initial && initial->is_null()) || has_type(value, type);
}

StateSchema::StateSchema(const Json& fields) {
  for (const auto& [name, declaration] : fields.items()) {
    const Json& reducers = member(declaration, "reducers");
    if (reducers.size() > 1) {
      throw Error("ConflictingReducers", "conflicting_reducers",
                  std::format("field '{}' has more than one reducer", name));
    }
    Field& field = fields_.emplace_back(name, declaration.at("type"), std::nullopt,
                                        Reducer(reducers.empty() ? Json() : reducers[0]));
    if (declaration.contains("default")) {
      field.initial.emplace(declaration["default"]);
    }
  }
}

const Field* StateSchema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  return found == fields_.end() ? nullptr : &*found;
}

Snapshot StateSchema::instantiate(const Json& values) const {
  Violations violations;
  Json state = Json::object();
  for (const Field& field : fields_) {
    if (values.contains(field.name)) {
      violations.check(field, state[field.name] = values[field.name]);
    } else if (field.initial) {
      state[field.name] = *field.initial;
    } else {
      violations.add(field.name, "is required");
    }
  }
  for (const auto& entry : values.items()) {
    if (find(entry.key()) == nullptr) {
      violations.add(entry.key(), "is not declared");
    }
  }
  violations.raise_if_any();
  return snapshot(std::move(state));
}

Json StateSchema::declared_part(const Json& values) const {
  Json declared = Json::object();
  for (const auto& [name, value] : values.items()) {
    if (find(name) != nullptr) {
      declared[name] = value;
    }
  }
  return declared;
}

Snapshot StateSchema::merge(const Snapshot& state, const Update& update,
                            const std::string& node) const {
  if (update.writes.empty()) {
    return state;
  }
  Violations violations;
  Json merged = *state;
  for (const auto& [name, value] : update.writes) {
    const Field* field = find(name);
    if (field == nullptr) {
      violations.add(name, "is not declared");
      continue;
    }
    try {
      field->reducer.apply(merged[name], value);
    } catch (const Error& cause) {
      Error error = graph_error("ReducerError", "reducer_error",
                                std::format("reducer {} failed on field '{}' after node '{}': {}",
                                            field->reducer.name(), name, node, cause.message),
                                node, *state, std::make_shared<const Error>(cause));
      error.fields["field_name"] = name;
      error.fields["reducer_name"] = field->reducer.name();
      throw Error(error);
    }
  }
  for (const Field& field : fields_) {
    if (update.find(field.name) != nullptr) {
      violations.check(field, merged[field.name]);
    }
  }
  violations.raise_if_any({{"node_name", node}});
  return snapshot(std::move(merged));
}

Error graph_error(std::string type, std::string category, const std::string& message,
                  const std::string& node, const Json& state, ErrorPtr cause) {
  Error error(std::move(type), std::move(category), message,
              {{"node_name", node}, {"recoverable_state", state}}, std::move(cause));
  error.from_graph = true;
  return error;
}

}  // namespace conform::reference
