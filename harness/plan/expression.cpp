#include "harness/plan/expression.hpp"

#include <string>
#include <utility>

namespace conform::plan {

Json operation(std::string_view name, std::initializer_list<Json> operands) {
  Json expression = Json::array();
  expression.push_back(name);
  for (const Json& operand : operands) {
    expression.push_back(operand);
  }
  return expression;
}

Json literal(const Json& value) {
  return value.is_structured() ? operation("quote", {value}) : value;
}

Json state_field(std::string_view field) {
  return operation("get", {operation("state"), field});
}

Json variable(std::string_view name) {
  return operation("var", {name});
}

Json update_step(std::string_view field, Json expression) {
  Json step = {{"do", "update"}};
  step["fields"][std::string(field)] = std::move(expression);
  return step;
}

Json probe_step(std::string_view name, Json expression) {
  return {{"do", "probe"}, {"name", name}, {"value", std::move(expression)}};
}

Json guarded(Json step, Json condition) {
  if (step.contains("when")) {
    condition = operation("if", {condition, step["when"], false});
  }
  step["when"] = std::move(condition);
  return step;
}

}  // namespace conform::plan
