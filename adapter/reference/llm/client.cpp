#include "adapter/reference/llm/client.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "adapter/reference/llm/structured_output.hpp"
#include "adapter/reference/provider/call.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::llm {
namespace {

Mapping mapping_of(const std::string& vendor) {
  if (vendor == "anthropic") {
    return anthropic_mapping();
  }
  if (vendor == "gemini") {
    return gemini_mapping();
  }
  Mapping mapping = openai_mapping();
  if (vendor == "atomic_stub") {
    mapping.assemble = nullptr;
  } else if (vendor != "openai") {
    throw reference::PlanError(std::format("\"{}\" is not an LLM vendor", vendor));
  }
  return mapping;
}

/// No vendor gives this a status of its own, so the error's words decide.
bool rejects_content(const provider::HttpReply& reply, const Mapping& mapping) {
  return (reply.status == 400 || (reply.status == 403 && mapping.forbids_content)) &&
         provider::mentions(reply.body,
                            {"image", "audio", "media type", "media_type", "mime", "fileuri"});
}

}  // namespace

Client::Client(const Json& provider, const reference::Context& context)
    : provider_(provider),
      context_(context),
      mapping_(mapping_of(text_member(provider, "vendor"))),
      sends_schema_natively_(member(provider, "native_structured_output") != false) {
  const auto& withheld = context.engine->options().withheld;
  mapping_.coerces_tool_call =
      mapping_.coerces_tool_call && !withheld.contains(fallback_tool_coercion);
  if (mapping_.system == "openai") {
    sends_schema_natively_ =
        sends_schema_natively_ || withheld.contains(prompt_augmentation_fallback);
    if (withheld.contains(strict_native_schema)) {
      mapping_.enforces = [](const Json&) { return false; };
    }
  }
}

Json Client::identity() const {
  return {{"provider", text_member(provider_, "system", mapping_.system)},
          {"model", member(provider_, "model")}};
}

provider::HttpRequest Client::http_request(std::string method, std::string_view path) const {
  return {.method = std::move(method),
          .url = provider::url_of(provider_, path, context_),
          .headers = mapping_.authorize("test-key")};
}

reference::Task<> Client::ready(bool by_request) const {
  if (!by_request) {
    co_await provider::check_catalogue(provider_, http_request("GET", mapping_.catalogue),
                                       context_);
    co_return;
  }
  const Json message = {{"role", "user"}, {"content", "Ready?"}};
  const Json arguments = {{"messages", Json::array({message})}, {"config", {{"max_tokens", 1}}}};
  Attempt unreported;
  co_await send(arguments, unreported, nullptr);
}

void Client::check_images(const Request& request) const {
  const auto has_image = [](const Message& message) {
    return std::ranges::any_of(message.blocks, &Block::is_image);
  };
  if (member(provider_, "image_input") == false &&
      std::ranges::any_of(request.messages, has_image)) {
    throw provider::error_of("provider_unsupported_content_block", "the model takes no images");
  }
}

Json Client::receive(provider::HttpReply reply, bool streamed,
                     const std::function<void(const Delta&)>& on_delta) const {
  if (streamed && reply.succeeded()) {
    const Assembly assembly = mapping_.assemble(provider::parse_event_stream(reply.body));
    std::ranges::for_each(assembly.deltas, on_delta);
    reply.status = assembly.status;
    reply.body = json_text(assembly.body);
    // The provider's own error says more than the dropped connection that follows it.
    if (!reply.succeeded()) {
      reply.fault.clear();
    }
  }
  if (rejects_content(reply, mapping_)) {
    throw provider::error_of(reply, "provider_unsupported_content_block");
  }
  return provider::json_body(reply);
}

reference::Task<> Client::send(const Json& arguments, Attempt& attempt,
                               std::function<void(const Delta&)> on_delta) const {
  const Request request = read_request(arguments);
  check_images(request);
  if (request.stream && mapping_.assemble == nullptr) {
    provider::reject_request("this mapping does not support streaming");
  }
  Request sent = request;
  const std::string output_path = choose_output_path(sent, mapping_, sends_schema_natively_);
  const WireRequest wire = mapping_.encode(sent, text_member(provider_, "model"));

  attempt.output_path = output_path;
  attempt.has_stop_sequence = !member(request.parameters, "stop_sequences").empty() ||
                              !member(request.extras, mapping_.stop_key).empty();
  attempt.messages = Json::array();
  for (const Message& message : sent.messages) {
    attempt.messages.push_back(to_record(message));
  }
  provider::HttpRequest http = http_request("POST", wire.path);
  http.body = provider::canonical_text(wire.body);
  provider::HttpReply reply = co_await provider::exchange(context_, std::move(http));

  Response response = mapping_.decode(receive(std::move(reply), request.stream, on_delta));
  if (output_path == "tool_coercion") {
    take_coerced_output(response);
  }
  settle_response(response, sent);
  parse_output(attempt.response.emplace(std::move(response)), request.response_schema);
}

reference::Task<Attempt> Client::attempt(const Json& arguments,
                                         std::function<void(const Delta&)> on_delta) const {
  const reference::Duration started = context_.scheduler().now();
  Attempt attempt;
  attempt.messages = member(arguments, "messages");
  attempt.config = member(arguments, "config");
  attempt.error = co_await reference::caught(send(arguments, attempt, std::move(on_delta)));
  attempt.latency = context_.scheduler().now() - started;
  co_return attempt;
}

}  // namespace conform::llm
