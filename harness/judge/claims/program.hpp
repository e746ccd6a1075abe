#pragma once

#include <string>

extern "C" {
#include <jq.h>
}

#include "adapter/protocol/json.hpp"

namespace conform::judge {

/// Owns one reference to a jq value. jq's functions consume their arguments, so pass `copy()`.
class JqValue {
 public:
  explicit JqValue(jv value) : value_(value) {}
  JqValue(const JqValue&) = delete;
  JqValue& operator=(const JqValue&) = delete;
  ~JqValue() { jv_free(value_); }

  [[nodiscard]] jv copy() const { return jv_copy(value_); }
  [[nodiscard]] std::string json_text() const;

 private:
  jv value_;
};

jv to_jq(const Json& value);

/// Runs a program on the list of its variables. Gives, as JSON, the list of its outputs, or
/// `{"error": ...}`, or `{"limit": ...}` for too many outputs.
std::string run_program(jq_state* program, const JqValue& input);

}  // namespace conform::judge
