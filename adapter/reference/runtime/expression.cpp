#include "adapter/reference/runtime/expression.hpp"

#include <algorithm>
#include <cstdint>
#include <format>
#include <map>

namespace conform::reference {
namespace {

/// An operator with its operands still unevaluated.
struct Operation {
  const Json& form;
  const Context& context;

  Json operand(std::size_t position) const { return evaluate(form.at(position), context); }
  Json number(std::size_t position) const {
    Json value = operand(position);
    if (!value.is_number()) {
      throw mistyped(value);
    }
    return value;
  }
  Error mistyped(const Json& value) const {
    return {"TypeError", "",
            std::format("{} cannot be applied to {}", json_text(form[0]), json_text(value))};
  }
};

const Json& element_of(const Json& container, const Json& key) {
  if (container.is_array() && key.is_number_integer()) {
    const auto size = static_cast<std::int64_t>(container.size());
    const auto index = key.get<std::int64_t>() + (key.get<std::int64_t>() < 0 ? size : 0);
    if (index >= 0 && index < size) {
      return container[static_cast<std::size_t>(index)];
    }
  }
  return member(container, key.is_string() ? key.get<std::string>() : json_text(key));
}

Json follow_keys(const Operation& operation) {
  // The state can be large, so it is read in place.
  const bool in_state = operation.form.at(1) == Json::array({"state"});
  const Json container = in_state ? Json() : operation.operand(1);
  const Json* value = in_state ? operation.context.state.get() : &container;
  for (std::size_t position = 2; position < operation.form.size(); ++position) {
    value = &element_of(*value, operation.operand(position));
  }
  return *value;
}

Json probed_values(const Operation& operation) {
  const Json name = operation.operand(1);
  Json values = Json::array();
  for (const Json& entry : member(operation.context.result(), "probes")) {
    if (entry.at("name") == name) {
      values.push_back(entry.at("value"));
    }
  }
  return values;
}

/// Integers stay integers until they overflow.
Json arithmetic(const Json& left, const Json& right, bool multiply) {
  if (left.is_number_integer() && right.is_number_integer()) {
    const auto first = left.get<std::int64_t>();
    const auto second = right.get<std::int64_t>();
    std::int64_t exact = 0;
    if (!(multiply ? __builtin_mul_overflow(first, second, &exact)
                   : __builtin_add_overflow(first, second, &exact))) {
      return exact;
    }
  }
  return multiply ? left.get<double>() * right.get<double>()
                  : left.get<double>() + right.get<double>();
}

Json sum_or_join(const Operation& operation) {
  Json left = operation.operand(1);
  const Json right = operation.operand(2);
  if (left.is_array() && right.is_array()) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }
  if (!left.is_number() || !right.is_number()) {
    throw operation.mistyped(Json::array({left, right}));
  }
  return arithmetic(left, right, false);
}

Json quotient(const Operation& operation) {
  const Json divisor = operation.number(2);
  if (divisor.get<std::int64_t>() <= 0) {
    throw operation.mistyped(divisor);
  }
  return operation.number(1).get<std::int64_t>() / divisor.get<std::int64_t>();
}

Json membership(const Operation& operation) {
  const Json value = operation.operand(1);
  return std::ranges::any_of(operation.operand(2),
                             [&](const Json& element) { return same_value(element, value); });
}

Json length(const Operation& operation) {
  const Json container = operation.operand(1);
  if (!container.is_structured()) {
    throw operation.mistyped(container);
  }
  return container.size();
}

std::string joined_text(const Operation& operation) {
  std::string text;
  for (std::size_t position = 1; position < operation.form.size(); ++position) {
    const Json part = operation.operand(position);
    text += part.is_string() ? part.get<std::string>() : json_text(part);
  }
  return text;
}

using Operator = Json (*)(const Operation&);

const std::map<std::string, Operator>& operators() {
  using Of = const Operation&;
  static const std::map<std::string, Operator> table{
      {"quote", [](Of op) -> Json { return op.form.at(1); }},
      {"state", [](Of op) -> Json { return *op.context.state; }},
      {"update", [](Of op) -> Json { return op.context.update.as_object(); }},
      {"var", [](Of op) -> Json { return element_of(op.context.locals, op.operand(1)); }},
      {"probes", probed_values},
      {"run", [](Of op) -> Json { return op.context.run; }},
      {"calls", [](Of op) -> Json { return op.context.calls; }},
      {"attempt", [](Of op) -> Json { return op.context.lineage.attempt_index; }},
      {"fan_out_index", [](Of op) -> Json { return op.context.lineage.fan_out_index(); }},
      {"get", follow_keys},
      {"if", [](Of op) { return op.operand(holds(op.form.at(1), op.context) ? 2 : 3); }},
      {"==", [](Of op) -> Json { return same_value(op.operand(1), op.operand(2)); }},
      {"<", [](Of op) -> Json { return op.number(1) < op.number(2); }},
      {"in", membership},
      {"+", sum_or_join},
      {"*", [](Of op) { return arithmetic(op.number(1), op.number(2), true); }},
      {"//", quotient},
      {"len", length},
      {"text", [](Of op) -> Json { return joined_text(op); }},
      {"fail", [](Of op) -> Json { throw Error("RuntimeError", "", joined_text(op)); }},
  };
  return table;
}

}  // namespace

Json evaluate(const Json& expression, const Context& context) {
  if (expression.is_object()) {
    Json object = Json::object();
    for (const auto& [key, value] : expression.items()) {
      object[key] = evaluate(value, context);
    }
    return object;
  }
  if (!expression.is_array()) {
    return expression;
  }
  const bool named = !expression.empty() && expression[0].is_string();
  const auto found = operators().find(named ? expression[0].get<std::string>() : "");
  if (found == operators().end()) {
    throw PlanError(std::format("the expression {} has no known operator", json_text(expression)));
  }
  return found->second({.form = expression, .context = context});
}

bool holds(const Json& expression, const Context& context) {
  const Json value = evaluate(expression, context);
  if (value.is_string()) {
    return !value.get_ref<const std::string&>().empty();
  }
  return !value.empty() && value != false && value != 0;
}

}  // namespace conform::reference
