#include "adapter/reference/langfuse/call_observation.hpp"

#include <algorithm>
#include <array>

#include "adapter/reference/prompts/active_prompt.hpp"

namespace conform::reference {
namespace {

/// Notes the budget beside the usage, and warns of an excess. A failure later outranks the warning.
void add_token_budget(const Json& call, Json& observation) {
  const Json& budget = member(call, "token_budget");
  if (budget.is_null()) {
    return;
  }
  observation["metadata"]["token_budget"] = without_nulls(budget);
  const std::vector<BudgetUse> uses = evaluate_token_budget(budget, member(call, "usage"));
  const std::string excess = describe_excess(uses);
  if (!uses.empty()) {
    observation["metadata"]["token_budget_exceeded"] = !excess.empty();
  }
  if (!excess.empty()) {
    observation["level"] = "WARNING";
    observation["statusMessage"] = excess;
  }
}

Json generation_fields(const TypedEvent& event, const LangfusePrivacy& privacy) {
  const Json& call = event.fields;
  const Json& usage = member(call, "usage");
  const Json& extras = member(call, "request_extras");
  Json observation = {
      {"model", member(call, "model")},
      {"modelParameters", member(call, "request_params")},
      {"input", privacy.provider_payload(member(call, "input_messages"))},
      {"output", privacy.provider_payload(member(call, "output_content"))},
      {"usageDetails", without_nulls({{"input", member(usage, "prompt_tokens")},
                                      {"output", member(usage, "completion_tokens")},
                                      {"total", member(usage, "total_tokens")}})},
      {"promptName", member(event.detail, "langfuse_prompt")},
      {"metadata",
       {{"system", member(call, "provider")},
        {"finish_reason", member(call, "finish_reason")},
        {"response_model", member(call, "response_model")},
        {"response_id", member(call, "response_id")},
        {"request_extras", extras.empty() ? Json() : privacy.provider_payload(extras)},
        {"prompt", member(call, "active_prompt")},
        {"prompt_group_name", member(member(call, "active_prompt_group"), "group_name")}}}};
  add_token_budget(call, observation);
  return observation;
}

/// The model that the provider named, else the one that was asked for.
const Json& answering_model(const Json& call) {
  return member(call, member(call, "response_model").is_null() ? "model" : "response_model");
}

Json embedding_fields(const TypedEvent& event, const LangfusePrivacy& privacy) {
  const Json& call = event.fields;
  return {
      {"model", answering_model(call)},
      {"input", privacy.provider_payload(member(call, "input_strings"))},
      {"output", privacy.provider_payload(member(call, "output_vectors"))},
      {"usageDetails", without_nulls({{"input", member(member(call, "usage"), "input_tokens")}})},
      {"metadata",
       {{"openarmature_input_count", member(call, "input_strings").size()},
        {"openarmature_dimensions", member(call, "dimensions")},
        {"openarmature_response_id", member(call, "response_id")}}}};
}

Json retriever_fields(const TypedEvent& event, const LangfusePrivacy& privacy) {
  const Json& call = event.fields;
  const Json& usage = member(call, "usage");
  Json results;
  for (const Json& result : member(call, "output_results")) {
    results.push_back(without_nulls(result));
  }
  return {{"model", answering_model(call)},
          {"input", privacy.provider_payload({{"query", member(call, "query")},
                                              {"documents", member(call, "documents")}})},
          {"output",
           privacy.provider_payload(results.empty() ? member(call, "output_results") : results)},
          {"usageDetails", without_nulls({{"input", member(usage, "input_tokens")},
                                          {"searchUnits", member(usage, "search_units")}})},
          {"metadata",
           {{"openarmature_query_length", text_member(call, "query").size()},
            {"openarmature_document_count", member(call, "documents").size()},
            {"openarmature_top_k", member(call, "top_k")},
            {"openarmature_result_count", member(call, "result_count")},
            {"openarmature_response_id", member(call, "response_id")}}}};
}

Json tool_fields(const TypedEvent& event, const LangfusePrivacy& privacy) {
  const Json& call = event.fields;
  return {{"input", privacy.provider_payload(member(call, "arguments"))},
          {"output", privacy.provider_payload(member(call, "result"))},
          {"metadata",
           {{"openarmature_tool_name", member(call, "tool_name")},
            {"openarmature_tool_call_id", member(call, "tool_call_id")}}}};
}

/// How one kind of call is rendered.
struct CallMapping {
  std::string_view success_event;
  std::string_view failure_event;
  std::string_view type;
  std::string_view name;
  Json (*fields)(const TypedEvent&, const LangfusePrivacy&);
};

constexpr std::array<CallMapping, 4> call_mappings = {{
    {"LlmCompletionEvent", "LlmFailedEvent", "generation", "openarmature.llm.complete",
     generation_fields},
    {"EmbeddingEvent", "EmbeddingFailedEvent", "embedding", "openarmature.embedding.complete",
     embedding_fields},
    {"RerankEvent", "RerankFailedEvent", "retriever", "openarmature.rerank.complete",
     retriever_fields},
    {"ToolCallEvent", "ToolCallFailedEvent", "tool", "openarmature.tool.call", tool_fields},
}};

const CallMapping* mapping_for(const TypedEvent& event) {
  const auto* const found = std::ranges::find_if(call_mappings, [&](const CallMapping& mapping) {
    return event.type == mapping.success_event || event.type == mapping.failure_event;
  });
  return found == call_mappings.end() ? nullptr : found;
}

/// The message is payload. A tool's failure has no category, so its status is the message, and is
/// withheld along with it (§6).
void add_failure(const Json& call, const LangfusePrivacy& privacy, Json& observation) {
  const Json message = privacy.provider_payload(member(call, "error_message"));
  const Json& category = member(call, "error_category");
  observation["level"] = "ERROR";
  observation["statusMessage"] = category.is_null() ? message : category;
  observation["metadata"]["error_type"] = member(call, "error_type");
  observation["metadata"]["error_message"] = message;
}

}  // namespace

std::string_view observation_type_for(const TypedEvent& event) {
  const CallMapping* const mapping = mapping_for(event);
  return mapping == nullptr ? std::string_view() : mapping->type;
}

Json call_observation(const TypedEvent& event, const LangfusePrivacy& privacy) {
  const CallMapping& mapping = *mapping_for(event);
  Json observation = mapping.fields(event, privacy);
  observation["type"] = mapping.type;
  observation["name"] = mapping.name;
  if (event.type == mapping.failure_event) {
    add_failure(event.fields, privacy, observation);
  }
  observation["metadata"] = without_nulls(observation["metadata"]);
  return observation;
}

Json without_nulls(const Json& object) {
  Json kept = Json::object();
  for (const auto& [key, value] : object.items()) {
    if (!value.is_null()) {
      kept[key] = value;
    }
  }
  return kept;
}

}  // namespace conform::reference
