#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "harness/plan/family.hpp"

namespace conform::plan {

/// Scripts the case's one mock LLM, from `mock_llm`, `mock_llm_stream` and `mock_provider`.
void lower_llm_mocks(Lowering& lowering);

/// The name of the plan's provider for a call: the case's mapping, bound to the call's `model`.
std::string llm_provider_for(Lowering& lowering, const Node& call);

/// The least body of a Chat Completions reply.
Json openai_reply(const Json& content, const Json& tool_calls = nullptr);

/// Adds the members that tell such a body from others. Real clients need them.
void identify_reply(Json& body, const std::string& id, std::string_view model);
void add_usage(Json& body, std::int64_t input, std::int64_t output);

/// Has the mock answer `text` to any request that mentions `prompt`.
void add_llm_answer(Lowering& lowering, const std::string& prompt, const std::string& text);

/// A definition that takes any arguments, for each tool that the mock's replies call.
Json tools_called_by_mock(Lowering& lowering);

}  // namespace conform::plan
