#include "harness/judge/claims/program.hpp"

#include <cmath>
#include <format>
#include <map>
#include <mutex>
#include <vector>

#include "harness/judge/claims/linker.hpp"
#include "harness/judge/claims/queries.hpp"

namespace conform::judge {
namespace {

/// More outputs than any evidence has items: the query does not end.
constexpr int max_query_outputs = 1'000'000;

/// `env` and `$ENV` are hidden, so that a verdict depends on the evidence alone. A `halt` would
/// read as a query that selects nothing.
constexpr const char* preamble =
    ". as [$block, $evidence, $case, $plan, $mocks, $written, $within, $here, $name, $__choice, "
    "$ENV] | def env: null; def halt: error(\"the query halted\"); def halt_error: halt; "
    "def halt_error(code): halt; $block | ";

using Program = std::unique_ptr<jq_state, decltype([](jq_state* state) { jq_teardown(&state); })>;

jv jq_string(const std::string& text) {
  return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

void keep_first_fault(void* faults, jv message) {
  auto& text = *static_cast<std::string*>(faults);
  const Json line = parse_json(JqValue(message).json_text());
  text = text.empty() && line.is_string() ? line.get<std::string>() : text;
}

Program compiled(const std::string& query) {
  Program program(jq_init());
  std::string fault;
  jq_set_error_cb(program.get(), keep_first_fault, &fault);
  if (jq_compile(program.get(), (preamble + linked(query).text).c_str()) == 0) {
    throw QueryInvalid("the query `" + query +
                       "` does not compile: " + fault.substr(0, fault.find(" at <top-level>")));
  }
  jq_set_error_cb(program.get(), nullptr, nullptr);
  return program;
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

std::shared_ptr<jq_state> borrow_program(const std::string& query) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<Program>> idle;
  std::unique_lock lock(mutex);
  auto& shelf = idle[query];
  Program program;
  if (!shelf.empty()) {
    program = std::move(shelf.back());
    shelf.pop_back();
  }
  lock.unlock();
  return {program ? program.release() : compiled(query).release(), [&shelf](jq_state* finished) {
            // The next borrower must not share the input's values with this thread.
            jq_start(finished, jv_null(), 0);
            const std::scoped_lock returning(mutex);
            shelf.emplace_back(finished);
          }};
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
