#include "adapter/reference/provider/call.hpp"

#include <format>
#include <utility>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::provider {

const Json& provider_of(const Json& step, const reference::Context& context) {
  const std::string name = text_member(step, "provider");
  const Json& provider = member(member(context.engine->plan(), "providers"), name);
  if (!provider.is_object()) {
    throw reference::PlanError(std::format("the plan has no provider \"{}\"", name));
  }
  return provider;
}

std::string url_of(const Json& provider, std::string_view path, const reference::Context& context) {
  return std::format("{}/providers/{}{}", text_member(context.engine->plan(), "loopback"),
                     text_member(provider, "endpoint"), path);
}

reference::Task<HttpReply> exchange(const reference::Context& context, HttpRequest request) {
  HttpReply reply = send(request);
  co_await context.scheduler().sleep(reference::from_ms(1));
  co_return reply;
}

reference::Task<> check_catalogue(const Json& provider, HttpRequest request,
                                  const reference::Context& context) {
  const Json catalogue = json_body(co_await exchange(context, std::move(request)));
  const Json& entries = member(catalogue, catalogue.contains("models") ? "models" : "data");
  if (!entries.is_array()) {
    reject_response("the catalogue has no list of models");
  }
  const std::string model = text_member(provider, "model");
  for (const Json& entry : entries) {
    if (member(entry, "id") != model && member(entry, "name") != "models/" + model) {
      continue;
    }
    if (const std::string status = text_member(entry, "status", "loaded"); status != "loaded") {
      throw error_of("provider_model_not_loaded",
                     std::format("the model \"{}\" is {}", model, status));
    }
    co_return;
  }
  throw error_of("provider_invalid_model",
                 std::format("the provider lists no model \"{}\"", model));
}

Call::Call(const reference::Context& context)
    : context_(context), id_(context.scheduler().new_uuid()), started_(context.scheduler().now()) {}

reference::TypedEvent Call::event(std::string type, Json fields) const {
  const bool opted_in = member(context_.engine->plan(), "caller_metadata_on_events") == true;
  fields["call_id"] = id_;
  fields["caller_invocation_metadata"] = opted_in ? *context_.metadata() : Json();
  return {.type = std::move(type), .fields = std::move(fields)};
}

reference::TypedEvent Call::outcome(std::string type, Json fields) const {
  fields["latency_ms"] = reference::to_ms(context_.scheduler().now() - started_);
  return event(std::move(type), std::move(fields));
}

void add_failure(reference::TypedEvent& event, const reference::Error& error) {
  if (!error.category.empty()) {
    event.fields["error_category"] = error.category;
  }
  event.fields["error_type"] = error.fields.value("error_type", Json(error.type));
  event.fields["error_message"] = error.message;
  event.detail["error"] = describe(error);
}

}  // namespace conform::provider
