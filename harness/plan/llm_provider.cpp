#include "harness/plan/llm_provider.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <tuple>
#include <utility>

#include "harness/plan/provider_calls.hpp"

namespace conform::plan {
namespace {

MockProvider& llm_mock(Lowering& lowering) {
  return mock_provider(lowering, "llm");
}

/// `mock_llm`, or else `mock_provider`, in the form `{capabilities, responses}`.
const Node* mock_settings(const Node& source) {
  const Node* settings = source.find(source.has("mock_llm") ? "mock_llm" : "mock_provider");
  return settings != nullptr && settings->is_map() ? settings : nullptr;
}

Tokens scripted_usage(const Node& usage) {
  Tokens tokens{.cached = usage.integer("cached", 0),
                .cache_written = usage.integer("cache_written", 0),
                .reasoning = usage.integer("reasoning", 0)};
  for (auto [count, key, part] :
       {std::tuple{&tokens.input, "input", tokens.cached + tokens.cache_written},
        std::tuple{&tokens.output, "output", tokens.reasoning}}) {
    if (const Node* whole = usage.find(key)) {
      if (whole->integer() < part) {
        whole->reject(
            "`cached` and `cache_written` are part of `input`, and `reasoning` is part of "
            "`output`; give the whole");
      }
      *count = whole->integer();
    }
  }
  return tokens;
}

ScriptedError scripted_error(const Node& error) {
  ScriptedError scripted{.message = "conform: the mock was told to fail this call"};
  scripted.status =
      static_cast<int>(error.is_map() ? error.integer("status", scripted.status) : error.integer());
  if (error.is_map()) {
    scripted.message = error.text("message", scripted.message);
    scripted.mid_stream = error.flag("mid_stream");
  }
  return scripted;
}

NeutralReply neutral_reply(const Node& entry) {
  NeutralReply reply{
      .id = entry.text("id"), .model = entry.text("model"), .truncated = entry.flag("truncated")};
  if (const Node* text = entry.find("text")) {
    reply.text = text->is_text() ? text->text() : json_text(text->json());
  }
  for (const Node& call : entry.items("tool_calls")) {
    reply.tool_calls.push_back(
        call.is_text() ? ToolCall{.name = call.text()}
                       : ToolCall{call.text("id"), call.text("name"), call.value("arguments")});
  }
  if (const Node* usage = entry.find("usage")) {
    reply.usage = scripted_usage(*usage);
  }
  if (const Node* error = entry.find("error")) {
    reply.error = scripted_error(*error);
    if (!reply.error->mid_stream &&
        (reply.text || !reply.tool_calls.empty() || entry.has("usage"))) {
      error->reject(
          "an HTTP error has no content; add `mid_stream: true` to fail after the content");
    }
  }
  return reply;
}

/// The vocabulary keeps the keys of the two forms apart. An entry with neither is an empty body,
/// unless it has `delay_ms` or `repeat`.
bool is_neutral(const Node& entry) {
  const auto has = [&](auto... keys) { return (entry.has(keys) || ...); };
  return has("text", "tool_calls", "usage", "error", "id", "model", "truncated", "delay_ms",
             "repeat") &&
         !has("status", "body", "stream_body", "raises", "connection_failure");
}

MockReply llm_reply(const Node& entry) {
  if (entry.is_text()) {
    return {.neutral = NeutralReply{.text = entry.text()}};
  }
  MockReply reply = mock_reply(entry);
  reply.reusable = entry.flag("repeat");
  reply.delay = std::chrono::milliseconds(entry.integer("delay_ms", 0));
  if (is_neutral(entry)) {
    reply.neutral = neutral_reply(entry);
  }
  if (const Node* stream = entry.find("stream_body")) {
    reply.stream.emplace();
    for (const Json& event : stream->json()) {
      const bool named = event.contains("event") && event.contains("data");
      reply.stream->push_back({text_member(event, "event"), named ? member(event, "data") : event});
    }
  }
  return reply;
}

/// A failure marker that comes first is the reply's status. A later one cuts the stream short,
/// which every client reads as `provider_unavailable`, so any other status is also sent as a chunk.
void fail_stream(const Node& marker, MockReply& reply) {
  const int status = mock_reply(marker).status;
  const Json error = {{"error", {{"message", "the stream failed"}, {"code", status}}}};
  if (reply.stream->empty()) {
    reply = {.status = status, .body = error};
    return;
  }
  if (status < 500) {
    reply.stream->push_back({.data = error});
  }
  reply.fault = Fault::cut_short;
}

MockReply streamed_reply(const Node& chunks) {
  MockReply reply;
  reply.stream.emplace();
  for (const Node& chunk : chunks.items()) {
    if (const Node* marker = chunk.find("error")) {
      if (&chunk != &chunks.children.back()) {
        chunk.reject("a failure ends the stream, so it is the last entry");
      }
      fail_stream(*marker, reply);
      return reply;
    }
    reply.stream->push_back({.data = chunk.json()});
  }
  reply.stream->push_back({.data = "[DONE]"});
  return reply;
}

MockReply health_reply(const Node& endpoint) {
  MockReply reply = mock_reply(endpoint);
  reply.when = {.method = "GET", .path_suffix = endpoint.text("path")};
  reply.reusable = true;
  return reply;
}

void describe_llm_provider(const Node& source, Json& provider) {
  if (const Node* written = source.find("provider")) {
    written->ignore();
    copy_renamed(*written, provider);
  }
  const Node* settings = mock_settings(source);
  if (const Node* capabilities = settings != nullptr ? settings->find("capabilities") : nullptr) {
    copy_renamed(*capabilities, provider);
  }
}

}  // namespace

void lower_llm_mocks(Lowering& lowering) {
  const Node& source = lowering.source;
  const Node* settings = mock_settings(source);
  if (settings == nullptr && !source.has("mock_llm") && !source.has("mock_llm_stream")) {
    return;
  }
  MockProvider& mock = llm_mock(lowering);
  // "*" is how fixtures wrote the echo before it had a name.
  mock.echoes = {
      {"<request_tool_choice_name>", {"/tool_choice/name", "/tool_choice/function/name"}},
      {"*", {"/tool_choice/name"}}};
  const Node* entries = settings != nullptr ? settings->find("responses") : source.find("mock_llm");
  // An expectation file may name a file here, which `check` reads.
  for (const Node& entry :
       entries != nullptr && !entries->is_text() ? entries->items() : std::span<const Node>()) {
    MockReply& reply = mock.replies.emplace_back(llm_reply(entry));
    reply.place = std::to_string(entry.position.line);
    lowering.sleep_ms += std::chrono::duration<double, std::milli>(reply.delay).count();
  }
  if (const Node* health = settings != nullptr ? settings->find("health_endpoint") : nullptr) {
    mock.replies.push_back(health_reply(*health));
  }
  for (const Node& call : source.items("mock_llm_stream")) {
    for (const Node& attempt : call.is_map() ? call.items("wire_attempts") : std::span(&call, 1)) {
      MockReply reply = streamed_reply(attempt);
      reply.when.members["stream"] = true;
      reply.place = std::to_string(attempt.position.line);
      // Streams go before the atomic replies, which would answer a streamed request too.
      const auto atomic = std::ranges::find_if(
          mock.replies, [](const MockReply& other) { return other.when.members.empty(); });
      mock.replies.insert(atomic, std::move(reply));
    }
  }
}

std::string llm_provider_for(Lowering& lowering, const Node& call) {
  // Any other mapping is that of the case's embedding or rerank provider.
  const Node* mapping = lowering.source.find("mapping");
  const bool maps_llm =
      mapping != nullptr && mapping->is_text() && meaning_of(*mapping).is_string();
  const auto vendor = maps_llm ? meaning_of(*mapping).get<std::string>() : "openai";
  lowering.need("llm." + vendor);
  Json provider = {
      {"kind", "llm"},
      {"vendor", vendor},
      {"model",
       call.has("model") ? call.text("model") : implicit_model(lowering, llm_mock(lowering), true)},
      {"endpoint", llm_mock(lowering).name}};
  describe_llm_provider(lowering.source, provider);
  return add_provider(lowering, std::move(provider));
}

Json openai_reply(const Json& content, const Json& tool_calls) {
  Json message = {{"role", "assistant"}, {"content", content}};
  if (!tool_calls.is_null()) {
    message["tool_calls"] = tool_calls;
  }
  const Json choice = {{"index", 0},
                       {"message", message},
                       {"finish_reason", tool_calls.is_null() ? "stop" : "tool_calls"}};
  return {{"choices", Json::array({choice})}};
}

void identify_reply(Json& body, const std::string& id, std::string_view model) {
  body.update({{"id", id}, {"object", "chat.completion"}, {"created", 1}, {"model", model}});
}

void add_usage(Json& body, std::int64_t input, std::int64_t output) {
  body["usage"] = {
      {"prompt_tokens", input}, {"completion_tokens", output}, {"total_tokens", input + output}};
}

void add_llm_answer(Lowering& lowering, const std::string& prompt, const std::string& text) {
  auto& replies = llm_mock(lowering).replies;
  replies.insert(replies.begin(),
                 {.when = {.mentions = {prompt}}, .reusable = true, .body = openai_reply(text)});
}

Json tools_called_by_mock(Lowering& lowering) {
  Json tools = Json::array();
  const auto add = [&](const std::string& name) {
    const Json tool = {{"name", name}, {"description", name}, {"parameters", {{"type", "object"}}}};
    if (!name.empty() && std::find(tools.begin(), tools.end(), tool) == tools.end()) {
      tools.push_back(tool);
    }
  };
  for (const Json& document : mock_documents(llm_mock(lowering))) {
    for (const Json& choice : member(document, "choices")) {
      const Json& turn = member(choice, choice.contains("delta") ? "delta" : "message");
      for (const Json& call : member(turn, "tool_calls")) {
        add(text_member(member(call, "function"), "name"));
      }
    }
  }
  for (const MockReply& reply : llm_mock(lowering).replies) {
    for (const ToolCall& call : reply.neutral.value_or(NeutralReply()).tool_calls) {
      add(call.name);
    }
  }
  return tools;
}

}  // namespace conform::plan
