#include "adapter/reference/langfuse/privacy.hpp"

#include "adapter/reference/provider/wire_json.hpp"

namespace conform::reference {
namespace {

/// The value as plain data, without the marks by which results tell the engine's records apart.
Json without_record_marks(Json value) {
  if (value.is_object()) {
    value.erase("$record");
  }
  if (value.is_structured()) {
    for (Json& part : value) {
      part = without_record_marks(std::move(part));
    }
  }
  return value;
}

}  // namespace

LangfusePrivacy::LangfusePrivacy(const Json& observer)
    : cap_(observer),
      provider_payload_(member(observer, "disable_provider_payload") == false),
      state_payload_(member(observer, "disable_state_payload") == false),
      input_hook_(member(observer, "trace_input_from_state")),
      output_hook_(member(observer, "trace_output_from_state")) {}

bool LangfusePrivacy::has_live_channel() const {
  return provider_payload_ || state_payload_ || !input_hook_.is_null() || !output_hook_.is_null();
}

void LangfusePrivacy::suppress() {
  provider_payload_ = false;
  state_payload_ = false;
  input_hook_ = nullptr;
  output_hook_ = nullptr;
}

Json LangfusePrivacy::provider_payload(const Json& value) const {
  return provider_payload_ ? capped(value) : Json();
}

Json LangfusePrivacy::trace_input(const Json& state, Json stub) const {
  return state_payload(input_hook_, state, std::move(stub));
}

Json LangfusePrivacy::trace_output(const Json& state, Json stub) const {
  return state_payload(output_hook_, state, std::move(stub));
}

/// A structure that is too long becomes its truncated JSON text, which no longer parses (§8.7).
Json LangfusePrivacy::capped(const Json& value) const {
  if (value.is_string()) {
    return cap_.truncate(value.get<std::string>());
  }
  Json plain = without_record_marks(value);
  std::string text = provider::canonical_text(plain);
  return cap_.fits(text) ? std::move(plain) : Json(cap_.truncate(std::move(text)));
}

Json LangfusePrivacy::state_payload(const Json& hook, const Json& state, Json stub) const {
  const Json& returned = hook.contains("returns_state") ? state : member(hook, "returns");
  if (!returned.is_null()) {
    return capped(returned);
  }
  return state_payload_ ? capped(state) : std::move(stub);
}

}  // namespace conform::reference
