// LLM and tool calls: from a node, from a wrapper, and on their own.

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "harness/plan/family.hpp"
#include "harness/plan/llm_provider.hpp"
#include "harness/plan/provider_calls.hpp"

namespace conform::plan {
namespace {

/// The messages as written, valid or not, with their synthesized parts filled in.
Json lower_messages(const Node& written) {
  Json messages = Json::array();
  for (const Node& entry : written.items()) {
    Json message = entry.json();
    if (const Node* repeat = entry.find("content_repeat")) {
      message.erase("content_repeat");
      message["content"] = repeated_text(*repeat);
    }
    const Node* content = entry.find("content");
    for (std::size_t index = 0; content != nullptr && index < content->children.size(); ++index) {
      const Node* source = content->children[index].peek("source");
      if (source != nullptr && source->has("base64_data_synthetic")) {
        Json& lowered = message["content"][index]["source"];
        lowered.erase("base64_data_synthetic");
        lowered["base64_data"] = synthetic_base64(source->at("base64_data_synthetic"));
      }
    }
    messages.push_back(std::move(message));
  }
  return messages;
}

/// A tool may be written in OpenAI's wire shape, and without its description.
Json lower_tools(const Node& written) {
  Json tools = Json::array();
  for (const Json& entry : written.json()) {
    Json tool = entry.contains("function") ? member(entry, "function") : entry;
    tool.emplace("description", text_member(tool, "name"));
    tools.push_back(std::move(tool));
  }
  return tools;
}

Json lower_call_retry(const Node& written) {
  Json retry = {{"max_attempts", written.integer("max_attempts", 3)}, {"backoff_ms", 0}};
  if (const Node* backoff = written.find("backoff")) {
    backoff->ignore();
    retry["backoff_ms"] = backoff->at("seconds").number() * ms_per_second;
  }
  copy_renamed(written, retry);
  if (written.find("on_retry") != nullptr) {
    retry["probe_retries"] = true;
  }
  if (const Node* reask = written.find("reask")) {
    retry["reask"] = reask->at("template").text();
  }
  return retry;
}

Json complete_step(Lowering& lowering, const Node& call) {
  Json step = {{"do", "complete"}, {"provider", llm_provider_for(lowering, call)}};
  if (const Node* messages = call.find("messages")) {
    step["messages"] = lower_messages(*messages);
  }
  if (const Node* tools = call.find("tools")) {
    step["tools"] = lower_tools(*tools);
  }
  copy_members(call, {"tool_choice", "config", "response_schema", "stream"}, step);
  if (const Node* retry = call.find("retry")) {
    step["retry"] = lower_call_retry(*retry);
  }
  return step;
}

/// A call in a graph may leave out what its fixture is not about: its messages, and the tools that
/// the mock calls, without which a conforming client would refuse the reply.
Json graph_complete_step(Body& body, const Node& call) {
  Json step = complete_step(body.lowering, call);
  if (Json tools = tools_called_by_mock(body.lowering); !call.has("tools") && !tools.empty()) {
    step["tools"] = std::move(tools);
  }
  const bool prompted =
      body.source.has("renders_prompt") || body.source.has("renders_prompt_group");
  if (const Node* answer = call.find("response")) {
    const std::string prompt = std::format("Say \"{}\".", answer->text());
    step["messages"].push_back({{"role", "user"}, {"content", prompt}});
    add_llm_answer(body.lowering, prompt, answer->text());
  } else if (!call.has("messages") && !prompted) {
    call.reject("give the call `messages`, or its node a `renders_prompt`");
  }
  return step;
}

Json tool_step(const Node& call) {
  Json step = {{"do", "tool"}, {"name", call.at("tool_name").text()}};
  if (const std::string id = call.text("tool_call_id"); !id.empty()) {
    step["tool_call_id"] = id;
  }
  copy_members(call, {"arguments"}, step);
  const Node& mock = call.at("mock_tool");
  copy_members(mock, {"returns"}, step);
  if (const Node* raises = mock.find("raises")) {
    step["raises"] = {{"type", raises->text("error_type", "MockToolError")},
                      {"message", raises->text("message")}};
  }
  return step;
}

void lower_llm_call(Body& body, const Node& call) {
  add_call(body, call, graph_complete_step(body, call), "stores_response_in");
}

void lower_wrapper_llm_call(Body& body, const Node& call) {
  add_wrapper_call(body, call, graph_complete_step(body, call));
}

void lower_tool_call(Body& body, const Node& call) {
  add_call(body, call, tool_step(call), "stores_result_in");
}

void lower_wrapper_tool_call(Body& body, const Node& call) {
  add_wrapper_call(body, call, tool_step(call));
}

Json direct_step(Lowering& lowering, const Node& call) {
  if (call.text("operation") == "ready") {
    lowering.need("llm.ready");
    Json step = {{"do", "ready"}, {"provider", llm_provider_for(lowering, call)}};
    copy_members(call, {"probe"}, step);
    return step;
  }
  if (!call.has("messages")) {
    call.reject("a `complete` call needs `messages`");
  }
  return complete_step(lowering, call);
}

/// A call outside a graph has no observers and no middleware, so one that needs either is made by
/// the only node of a graph.
std::size_t add_direct_call(Lowering& lowering, const Node& call) {
  StateSchema state;
  Body body{.lowering = lowering, .source = call, .name = "call", .state = state};
  body.steps.push_back(direct_step(lowering, call));
  lower_directives(body, call);
  if (body.middleware.empty() && !lowering.infers(Inferred::otel) &&
      !lowering.infers(Inferred::events)) {
    return lowering.add_action({{"do", "steps"}, {"steps", std::move(body.steps)}});
  }
  lowering.need("graph");
  Json& graphs = lowering.plan["graphs"];
  const std::string name =
      graphs.empty() ? std::string(root_graph) : std::format("call {}", graphs.size() + 1);
  const Json node = {{"name", body.name}, {"steps", body.steps}, {"middleware", body.middleware}};
  graphs[name] = {{"fields", Json::object()},
                  {"entry", body.name},
                  {"nodes", Json::array({node})},
                  {"edges", Json::array({{{"from", body.name}, {"to", nullptr}}})}};
  return lowering.add_action({{"do", "invoke"}, {"graph", name}, {"state", Json::object()}});
}

bool is_llm_operation(const Node& call) {
  const Node* operation = call.peek("operation");
  return operation != nullptr && (operation->scalar == "complete" || operation->scalar == "ready");
}

bool add_direct_calls(Lowering& lowering) {
  const Node& source = lowering.source;
  if (const Node* call = source.peek("call"); call != nullptr && is_llm_operation(*call)) {
    lowering.observe(*call, {add_direct_call(lowering, source.at("call"))});
    return true;
  }
  const Node* calls = source.peek("calls");
  if (calls == nullptr || std::ranges::none_of(calls->children, is_llm_operation)) {
    return false;
  }
  for (const Node& call : source.items("calls")) {
    lowering.observe(call, {add_direct_call(lowering, call)});
  }
  return true;
}

/// An engine opts in for all its events at once, so the collectors that say anything must agree.
void lower_metadata_opt_in(Lowering& lowering) {
  std::optional<bool> opted_in;
  for (const Node& collector : lowering.source.items("typed_observers")) {
    if (const Node* wish = collector.find("include_caller_metadata")) {
      if (opted_in.value_or(wish->flag()) != wish->flag()) {
        wish->reject("the collectors of one case must agree on this; split the case");
      }
      opted_in = wish->flag();
    }
  }
  if (opted_in) {
    lowering.plan["caller_metadata_on_events"] = *opted_in;
  }
}

void lower_collectors(Lowering& lowering) {
  lower_metadata_opt_in(lowering);
  const Json every_family =
      Json::array({"NodeEvent", "LlmCompletionEvent", "LlmFailedEvent", "LlmTokenEvent",
                   "EmbeddingEvent", "EmbeddingFailedEvent", "RerankEvent", "RerankFailedEvent",
                   "ToolCallEvent", "ToolCallFailedEvent", "MetadataAugmentationEvent"});
  for (const Node& collector : lowering.source.items("typed_observers")) {
    collector.ignore();
    const Node* only = collector.find("filter_event_type");
    add_observer(lowering,
                 {{"name", collector.at("name").text()},
                  {"types", only != nullptr ? Json::array({only->text()}) : every_family}});
  }
}

}  // namespace

Family llm_family() {
  return {.begin = lower_llm_mocks,
          .directives = {{"calls_llm", lower_llm_call},
                         {"calls_llm_from_wrapper", lower_wrapper_llm_call},
                         {"calls_tool", lower_tool_call},
                         {"calls_tool_from_wrapper", lower_wrapper_tool_call}},
          .calls = add_direct_calls,
          .finish = lower_collectors};
}

}  // namespace conform::plan
