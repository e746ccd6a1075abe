#include "harness/judge/claims/program.hpp"

#include <cmath>
#include <format>

namespace conform::judge {
namespace {

/// More outputs than any evidence has items: the query does not end.
constexpr int max_query_outputs = 1'000'000;

jv jq_string(const std::string& text) {
  return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

}  // namespace

std::string JqValue::json_text() const {
  return jv_string_value(JqValue(jv_dump_string(copy(), 0)).value_);
}

jv to_jq(const Json& value) {
  if (const auto* members = value.get_ptr<const Json::object_t*>()) {
    jv object = jv_object();
    for (const auto& [key, item] : *members) {
      object = jv_object_set(object, jq_string(key), to_jq(item));
    }
    return object;
  }
  if (value.is_array()) {
    jv array = jv_array_sized(static_cast<int>(value.size()));
    for (const Json& item : value) {
      array = jv_array_append(array, to_jq(item));
    }
    return array;
  }
  if (value.is_string()) {
    return jq_string(value.get_ref<const std::string&>());
  }
  if (value.is_number()) {
    // A double cannot hold every 64-bit integer, but jq keeps a literal as it is written.
    if (value.is_number_integer() && std::abs(value.get<double>()) >= 0x1p53) {
      return jv_number_with_literal(json_text(value).c_str());
    }
    return jv_number(value.get<double>());
  }
  return value.is_boolean() ? jv_bool(value.get<bool>() ? 1 : 0) : jv_null();
}

std::string run_program(jq_state* program, const JqValue& input) {
  jq_start(program, input.copy(), 0);
  std::string outputs;
  for (int count = 0; count < max_query_outputs; ++count) {
    const jv next = jq_next(program);
    const JqValue output(next);
    if (jv_is_valid(next) != 0) {
      outputs += (count == 0 ? "" : ",") + output.json_text();
    } else if (jv_invalid_has_msg(output.copy()) != 0) {
      return R"({"error":)" + JqValue(jv_invalid_get_msg(output.copy())).json_text() + "}";
    } else {
      return "[" + outputs + "]";
    }
  }
  return std::format(R"({{"limit":"{} outputs"}})", max_query_outputs);
}

}  // namespace conform::judge
