#include "harness/plan/llm_provider.hpp"

#include <algorithm>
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

MockReply llm_reply(const Node& entry) {
  MockReply reply = mock_reply(entry);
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
  for (const Node& entry :
       settings != nullptr ? settings->items("responses") : source.items("mock_llm")) {
    mock.replies.push_back(llm_reply(entry));
  }
  if (const Node* health = settings != nullptr ? settings->find("health_endpoint") : nullptr) {
    mock.replies.push_back(health_reply(*health));
  }
  for (const Node& call : source.items("mock_llm_stream")) {
    for (const Node& attempt : call.is_map() ? call.items("wire_attempts") : std::span(&call, 1)) {
      MockReply reply = streamed_reply(attempt);
      reply.when.members["stream"] = true;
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

void add_llm_answer(Lowering& lowering, const std::string& prompt, const std::string& text) {
  auto& replies = llm_mock(lowering).replies;
  replies.insert(replies.begin(),
                 {.when = {.mentions = {prompt}}, .reusable = true, .body = openai_reply(text)});
}

Json tools_called_by_mock(Lowering& lowering) {
  Json tools = Json::array();
  for (const Json& document : mock_documents(llm_mock(lowering))) {
    for (const Json& choice : member(document, "choices")) {
      const Json& turn = member(choice, choice.contains("delta") ? "delta" : "message");
      for (const Json& call : member(turn, "tool_calls")) {
        const std::string name = text_member(member(call, "function"), "name");
        const Json tool = {
            {"name", name}, {"description", name}, {"parameters", {{"type", "object"}}}};
        if (!name.empty() && std::find(tools.begin(), tools.end(), tool) == tools.end()) {
          tools.push_back(tool);
        }
      }
    }
  }
  return tools;
}

}  // namespace conform::plan
