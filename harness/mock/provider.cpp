#include "harness/mock/provider.hpp"

#include <algorithm>
#include <format>

#include <absl/strings/str_replace.h>

#include "harness/mock/witness.hpp"

namespace conform {
namespace {

/// No client retries a 400, so one unscripted call stays one request.
constexpr int unscripted_status = 400;

bool mentions(const Json& value, const std::string& text) {
  if (value.is_structured()) {
    return std::ranges::any_of(value, [&](const Json& item) { return mentions(item, text); });
  }
  return value.is_string() && value.get_ref<const std::string&>().find(text) != std::string::npos;
}

bool accepts(const RequestMatch& when, const Exchange& request, const Json& body) {
  const std::string_view path = std::string_view(request.path).substr(0, request.path.find('?'));
  if (when.method != request.method || !path.ends_with(when.path_suffix)) {
    return false;
  }
  for (const auto& [name, value] : when.members.items()) {
    if (!body.contains(name) || !same_value(body.at(name), value)) {
      return false;
    }
  }
  return std::ranges::all_of(when.mentions,
                             [&](const std::string& text) { return mentions(body, text); });
}

void fill_echo(Json& value, const Echo& echo, const Json& request) {
  if (value.is_structured()) {
    for (Json& item : value) {
      fill_echo(item, echo, request);
    }
  } else if (value == echo.token) {
    for (const std::string& text : echo.pointers) {
      if (const Json::json_pointer pointer(text); request.contains(pointer)) {
        value = request.at(pointer);
        return;
      }
    }
  }
}

Json echoed(Json value, const std::vector<Echo>& echoes, const Json& request) {
  for (const Echo& echo : echoes) {
    fill_echo(value, echo, request);
  }
  return value;
}

std::string server_sent_event(const std::string& name, const Json& data) {
  const std::string text = data.is_string() ? data.get<std::string>() : json_text(data);
  return std::format("{}data: {}\n\n", name.empty() ? "" : std::format("event: {}\n", name),
                     absl::StrReplaceAll(text, {{"\n", "\ndata: "}}));
}

}  // namespace

ScriptedProvider::ScriptedProvider(MockProvider script)
    : script_(std::move(script)), used_(script_.replies.size()) {}

std::optional<std::size_t> ScriptedProvider::take_reply(const Exchange& exchange,
                                                        const Json& body) {
  for (std::size_t index = 0; index < used_.size(); ++index) {
    const MockReply& reply = script_.replies[index];
    if (!used_[index] && accepts(reply.when, exchange, body)) {
      used_[index] = !reply.reusable;
      return index;
    }
  }
  return std::nullopt;
}

HttpResponse ScriptedProvider::answer(Exchange& exchange) {
  const Json request = try_parse_json(exchange.bytes).value_or(nullptr);
  HttpResponse response = respond(exchange, request);
  if (const Api* api = exchange.method == "POST" ? api_at(exchange.path) : nullptr) {
    exchange.call = witnessed(*api, api->read_request(exchange.path, request), exchange, response);
  }
  return response;
}

HttpResponse ScriptedProvider::respond(Exchange& exchange, const Json& request) {
  const MockReply unscripted{
      .status = unscripted_status,
      .body = Json{{"error", {{"message", "conform: the mock has no reply for this request"}}}}};
  exchange.url = script_.base_url + exchange.path;
  exchange.reply_index = take_reply(exchange, request);
  const MockReply& reply =
      exchange.reply_index ? script_.replies[*exchange.reply_index] : unscripted;

  HttpResponse response{.status = reply.status,
                        .content_type = "application/json",
                        .headers = reply.headers,
                        .fault = reply.fault};
  if (reply.fault == Fault::drop_connection) {
    return response;
  }
  exchange.response_status = reply.status;
  if (reply.stream) {
    response.content_type = "text/event-stream";
    exchange.response_body = Json::array();
    for (const auto& [name, data] : *reply.stream) {
      exchange.response_body.push_back(echoed(data, script_.echoes, request));
      response.pieces.push_back(server_sent_event(name, exchange.response_body.back()));
    }
  } else if (reply.text) {
    response.content_type = "text/plain";
    exchange.response_body = *reply.text;
    response.pieces = {*reply.text};
  } else if (reply.body) {
    exchange.response_body = echoed(*reply.body, script_.echoes, request);
    response.pieces = {json_text(exchange.response_body)};
  }
  return response;
}

}  // namespace conform
