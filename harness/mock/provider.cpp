#include "harness/mock/provider.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <stdexcept>
#include <utility>

#include "harness/mock/api.hpp"
#include "harness/mock/improviser.hpp"
#include "harness/mock/side_endpoints.hpp"

namespace conform {
namespace {

/// No client retries a 400, so one unscripted call stays one request.
constexpr int unscripted_status = 400;

/// So that a call's span has a width even by a clock of whole milliseconds.
constexpr std::chrono::milliseconds least_neutral_delay{2};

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

/// A neutral reply needs an API to be written for, and only an HTTP error suits an embedding.
bool suits(const std::optional<NeutralReply>& neutral, const Api* api) {
  return !neutral || (api != nullptr && (api->operation == Operation::generation ||
                                         (neutral->error && !neutral->error->mid_stream)));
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

void fill_echoes(MockReply& reply, const std::vector<Echo>& echoes, const Json& request) {
  for (const Echo& echo : echoes) {
    if (reply.body) {
      fill_echo(*reply.body, echo, request);
    }
    for (StreamEvent& event : reply.stream ? std::span(*reply.stream) : std::span<StreamEvent>()) {
      fill_echo(event.data, echo, request);
    }
  }
}

/// The error takes the place of the event that would finish the answer, and of all after it.
void break_off(Events& events, const Api& api, const ScriptedError& error) {
  const auto finish = std::ranges::find_if(events, [&](const StreamEvent& event) {
    ModelCall call;
    api.read_reply(event.data, call);
    return !call.finish_reason.empty();
  });
  events.erase(finish, events.end());
  events.push_back(api.error_event(error));
  if (events.front().data.contains("sequence_number")) {
    events.back().data["sequence_number"] = events.size() - 1;
  }
}

/// No vendor takes a temperature above 2, so a program can meet an error without a script.
std::optional<ScriptedError> refusal_of(const Json& request) {
  for (const Json* settings : {&request, &member_in_either_case(request, "generationConfig"),
                               &member(request, "inferenceConfig")}) {
    if (const Json& temperature = member(*settings, "temperature");
        temperature.is_number() && temperature > 2) {
      return ScriptedError{.status = 400, .message = "conform: the temperature is above 2"};
    }
  }
  return std::nullopt;
}

void make_http_error(MockReply& reply, const Api& api, const ScriptedError& error) {
  reply.status = error.status;
  reply.body = api.error(error, reply.headers);
}

bool is_error_event(const StreamEvent& event) {
  return !member(event.data, "error").is_null() || member(event.data, "type") == "error" ||
         event.name.ends_with("Exception");
}

/// The call, as read back from the reply that is sent.
ModelCall witnessed(const Api& api, Prompt& prompt, const MockReply& reply) {
  ModelCall call{.api = api.name,
                 .operation = api.operation,
                 .streamed = prompt.streamed,
                 .requested_model = std::move(prompt.model),
                 .request_text = std::move(prompt.text),
                 .asked_for_schema = !prompt.schema.is_null()};
  if (reply.fault == Fault::drop_connection || reply.status >= 400) {
    call.outcome =
        reply.fault == Fault::drop_connection ? CallOutcome::broken : CallOutcome::http_error;
    return call;
  }
  bool has_answer = !reply.stream && reply.body && api.read_reply(*reply.body, call);
  for (const StreamEvent& event :
       reply.stream ? std::span(*reply.stream) : std::span<const StreamEvent>()) {
    has_answer = api.read_reply(event.data, call) || has_answer;
    call.outcome = is_error_event(event) ? CallOutcome::stream_error : call.outcome;
  }
  if (call.outcome == CallOutcome::answered && (reply.fault != Fault::none || !has_answer)) {
    call.outcome = reply.fault != Fault::none ? CallOutcome::broken : CallOutcome::malformed;
  }
  return call;
}

/// Puts the reply's content into the response, and into the record of what was sent.
void add_content(MockReply& reply, decltype(Api::frame) frame, const Prompt& prompt,
                 HttpResponse& response, Json& sent) {
  if (reply.stream) {
    frame(*reply.stream, prompt, response);
    response.paced = true;
    sent = Json::array();
    for (StreamEvent& event : *reply.stream) {
      sent.push_back(std::move(event.data));
    }
  } else if (reply.text) {
    response.content_type = "text/plain";
    response.pieces = {*reply.text};
    sent = *reply.text;
  } else if (reply.body) {
    response.pieces = {json_text(*reply.body)};
    sent = std::move(*reply.body);
  }
}

}  // namespace

ScriptedProvider::ScriptedProvider(MockProvider script)
    : script_(std::move(script)),
      used_(script_.replies.size()),
      improviser_(std::make_shared<Improviser>()) {}

MockReply ScriptedProvider::choose_reply(Exchange& exchange, const Api* api, const Json& request) {
  for (std::size_t index = 0; index < used_.size(); ++index) {
    const MockReply& reply = script_.replies[index];
    if (!used_[index] && suits(reply.neutral, api) && accepts(reply.when, exchange, request)) {
      used_[index] = !reply.reusable;
      exchange.reply_index = index;
      MockReply echoed = reply;
      fill_echoes(echoed, script_.echoes, request);
      return echoed;
    }
  }
  const bool is_generation = api != nullptr && api->operation == Operation::generation;
  if (script_.improvises >=
      (is_generation ? Improvises::everything : Improvises::all_but_generations)) {
    if (auto reply = api != nullptr
                         ? MockReply{.neutral = NeutralReply{.error = refusal_of(request)}}
                         : side_reply(exchange)) {
      exchange.improvised = true;
      return std::move(*reply);
    }
  }
  return {
      .status = unscripted_status,
      .body = Json{{"error", {{"message", "conform: the mock has no reply for this request"}}}}};
}

MockReply ScriptedProvider::in_wire_form(MockReply reply, const Api& api, const Prompt& prompt) {
  const bool streams = prompt.streamed && api.stream != nullptr;
  if (!reply.neutral) {
    if (ModelCall unused; streams && !reply.stream && reply.status < 300 && reply.body &&
                          api.read_reply(*reply.body, unused)) {
      reply.stream = api.stream(*reply.body, prompt);
    }
    return reply;
  }
  const NeutralReply answer = improviser_->completed(std::move(*reply.neutral), api, prompt);
  reply.delay = std::max<std::chrono::microseconds>(reply.delay, least_neutral_delay);
  if (answer.error && reply.headers.empty()) {
    // The SDKs that heed this retry at once, where they would wait for half a second or more.
    reply.headers.emplace_back("retry-after-ms", "1");
  }
  if (!api.request_id_header.empty()) {
    reply.headers.emplace_back(api.request_id_header, "req_" + answer.id);
  }
  if (answer.error && !(streams && answer.error->mid_stream)) {
    make_http_error(reply, api, *answer.error);
    return reply;
  }
  try {
    reply.body = api.body(answer, prompt);
  } catch (const std::length_error& error) {
    make_http_error(reply, api, {.status = unscripted_status, .message = error.what()});
    return reply;
  }
  if (streams) {
    reply.stream = api.stream(*reply.body, prompt);
    if (answer.error) {
      break_off(*reply.stream, api, *answer.error);
    }
  }
  return reply;
}

HttpResponse ScriptedProvider::answer(Exchange& exchange) {
  const Json request = try_parse_json(exchange.bytes).value_or(nullptr);
  const Api* api = exchange.method == "POST" ? api_at(exchange.path, request) : nullptr;
  exchange.url = script_.base_url + exchange.path;
  MockReply reply = choose_reply(exchange, api, request);
  Prompt prompt{.path = exchange.path, .request = request};
  // A script's own events go out as it wrote them, except where there are no server-sent events.
  const bool is_bedrock = api == &bedrock_converse || api == &bedrock_anthropic;
  const auto frame =
      api != nullptr && (!reply.stream || is_bedrock) ? api->frame : frame_server_sent;
  if (api != nullptr) {
    api->read_request(prompt);
    reply = in_wire_form(std::move(reply), *api, prompt);
    exchange.call = witnessed(*api, prompt, reply);
  }
  HttpResponse response{.status = reply.status,
                        .content_type = "application/json",
                        .headers = std::move(reply.headers),
                        .fault = reply.fault,
                        .delay = reply.delay};
  if (reply.fault != Fault::drop_connection) {
    exchange.response_status = reply.status;
    // Nothing asserts on an improvised body, and a program's embeddings could fill the memory.
    Json unkept;
    add_content(reply, frame, prompt, response,
                exchange.improvised ? unkept : exchange.response_body);
  }
  return response;
}

}  // namespace conform
