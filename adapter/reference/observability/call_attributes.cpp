#include "adapter/reference/observability/call_attributes.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::observability {
namespace {

/// A call's attributes, by the option that gates them.
struct GatedAttributes {
  Json always = Json::object();
  Json semconv = Json::object();
  Json encoded = Json::object();   ///< Payload that is written as JSON text.
  Json verbatim = Json::object();  ///< Payload that is text already.
};

Json unless_empty(const Json& value) {
  const bool empty =
      value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
  return empty ? Json() : value;
}

Json as_double(const Json& value) {
  return value.is_number() ? Json(value.get<double>()) : value;
}

/// One member of each record; null if there are no records.
Json column(const Json& records, std::string_view key) {
  Json values;
  for (const Json& record : records) {
    values.push_back(member(record, key));
  }
  return values;
}

Json provider_semconv(const Call& call, std::string_view input_counter) {
  return {{"gen_ai.system", call["provider"]},
          {"gen_ai.request.model", call["model"]},
          {"gen_ai.response.model", call["response_model"]},
          {"gen_ai.response.id", call["response_id"]},
          {"gen_ai.usage.input_tokens", member(call["usage"], input_counter)}};
}

Json llm_semconv(const Call& call) {
  const Json& usage = call["usage"];
  const Json& finish_reason = call["finish_reason"];
  Json attributes = provider_semconv(call, "prompt_tokens");
  attributes.update({
      {"gen_ai.usage.output_tokens", member(usage, "completion_tokens")},
      {"gen_ai.response.finish_reasons",
       finish_reason.is_null() ? Json() : Json::array({finish_reason})},
      {"openarmature.llm.cache_read.input_tokens", member(usage, "cached_tokens")},
      {"openarmature.llm.cache_creation.input_tokens", member(usage, "cache_creation_tokens")},
  });
  for (const std::string name : {"temperature", "top_p", "frequency_penalty", "presence_penalty"}) {
    attributes["gen_ai.request." + name] = as_double(member(call["request_params"], name));
  }
  for (const std::string name : {"max_tokens", "seed", "stop_sequences"}) {
    attributes["gen_ai.request." + name] = member(call["request_params"], name);
  }
  return attributes;
}

/// Null when no bound could be evaluated.
Json budget_exceeded(const Call& call) {
  const auto uses = reference::evaluate_token_budget(call["token_budget"], call["usage"]);
  if (uses.empty() || call.retried) {
    return nullptr;
  }
  return std::ranges::any_of(uses, &reference::BudgetUse::exceeded);
}

GatedAttributes llm_attributes(const Call& call) {
  const Json& usage = call["usage"];
  const Json tool_calls = unless_empty(call["output_tool_calls"]);
  return {
      .always = {{"openarmature.llm.model", call["model"]},
                 {"openarmature.llm.finish_reason", call["finish_reason"]},
                 {"openarmature.llm.usage.prompt_tokens", member(usage, "prompt_tokens")},
                 {"openarmature.llm.usage.completion_tokens", member(usage, "completion_tokens")},
                 {"openarmature.llm.usage.total_tokens", member(usage, "total_tokens")},
                 {"openarmature.llm.attempt_index", call.fields.value("call_attempt_index", 0)},
                 {"openarmature.llm.retry_reason", call["retry_reason"]},
                 {"openarmature.llm.structured_output.path", call["structured_output_path"]},
                 {"openarmature.llm.token_budget.exceeded", budget_exceeded(call)},
                 {"openarmature.llm.output.tool_calls.count",
                  tool_calls.is_null() ? Json() : Json(tool_calls.size())},
                 {"openarmature.llm.output.tool_calls.names", column(tool_calls, "name")},
                 {"openarmature.llm.output.tool_calls.ids", column(tool_calls, "id")}},
      .semconv = llm_semconv(call),
      .encoded = {{"openarmature.llm.input.messages", call["input_messages"]},
                  {"openarmature.llm.output.tool_calls", tool_calls},
                  {"openarmature.llm.request.extras", unless_empty(call["request_extras"])}},
      .verbatim = {{"openarmature.llm.output.content", unless_empty(call["output_content"])}}};
}

GatedAttributes embedding_attributes(const Call& call) {
  return {
      .always = {{"openarmature.embedding.input_count", call["input_strings"].size()},
                 {"openarmature.embedding.dimensions", call["dimensions"]},
                 {"openarmature.embedding.input_type",
                  member(call["request_params"], "input_type")}},
      .semconv = provider_semconv(call, "input_tokens"),
      .encoded = {{"openarmature.embedding.input.strings", call["input_strings"]},
                  {"openarmature.embedding.request.extras", unless_empty(call["request_extras"])}}};
}

GatedAttributes rerank_attributes(const Call& call) {
  return {.always = {{"openarmature.rerank.query_length", text_member(call.fields, "query").size()},
                     {"openarmature.rerank.document_count", call["documents"].size()},
                     {"openarmature.rerank.top_k", call["top_k"]},
                     {"openarmature.rerank.result_count", call["result_count"]},
                     {"openarmature.rerank.search_units", member(call["usage"], "search_units")}},
          .semconv = provider_semconv(call, "input_tokens"),
          .encoded = {{"openarmature.rerank.documents", call["documents"]},
                      {"openarmature.rerank.results", call["output_results"]}},
          .verbatim = {{"openarmature.rerank.query", call["query"]}}};
}

GatedAttributes tool_attributes(const Call& call) {
  return {.always = {{"openarmature.tool.name", call["tool_name"]},
                     {"openarmature.tool.call.id", call["tool_call_id"]},
                     {"error.type", call["error_type"]}},
          .encoded = {{"openarmature.tool.call.arguments", call["arguments"]},
                      {"openarmature.tool.call.result", call["result"]}}};
}

struct CallSpan {
  std::string_view name;
  GatedAttributes (*attributes)(const Call&);
};

/// In the order of `Call::Kind`.
constexpr std::array<CallSpan, 4> call_spans{{
    {"openarmature.llm.complete", llm_attributes},
    {"openarmature.embedding.complete", embedding_attributes},
    {"openarmature.rerank.complete", rerank_attributes},
    {"openarmature.tool.call", tool_attributes},
}};

void add_payload(Json& attributes, const Json& payload, bool encode, const PayloadCap& cap) {
  for (const auto& [key, value] : payload.items()) {
    if (!value.is_null()) {
      const bool as_written = !encode && value.is_string();
      attributes[key] =
          cap.truncate(as_written ? value.get<std::string>() : provider::canonical_text(value));
    }
  }
}

}  // namespace

CallSpanOptions::CallSpanOptions(const Json& observer)
    : llm_spans(!observer.value("disable_llm_spans", false)),
      payload(!observer.value("disable_provider_payload", true)),
      genai_semconv(!observer.value("disable_genai_semconv", false)),
      cap(observer) {}

std::string_view span_name_of(Call::Kind kind) {
  return call_spans.at(static_cast<std::size_t>(kind)).name;
}

Json call_attributes(const Call& call, const CallSpanOptions& options) {
  GatedAttributes gated = call_spans.at(static_cast<std::size_t>(call.kind)).attributes(call);
  Json attributes = std::move(gated.always);
  attributes.update(prompt_attributes(call));
  attributes["openarmature.error.category"] = call["error_category"];
  if (options.genai_semconv) {
    attributes.update(gated.semconv);
  }
  if (options.payload) {
    add_payload(attributes, gated.encoded, true, options.cap);
    add_payload(attributes, gated.verbatim, false, options.cap);
  }
  return attributes;
}

Json prompt_attributes(const Call& call) {
  Json attributes = Json::object();
  for (const auto& [key, value] : call["active_prompt"].items()) {
    attributes["openarmature.prompt." + key] = value;
  }
  for (const auto& [key, value] : call["token_budget"].items()) {
    attributes["openarmature.prompt.token_budget." + key] = value;
  }
  attributes["openarmature.prompt.group_name"] = member(call["active_prompt_group"], "group_name");
  return attributes;
}

}  // namespace conform::observability
