#pragma once

#include <string>
#include <string_view>

#include "harness/mock/script.hpp"
#include "harness/plan/family.hpp"

namespace conform::plan {

/// The case's mock of this name, which is added on first use.
MockProvider& mock_provider(Lowering& lowering, std::string_view name);

/// The name of this entry of the plan's `providers`, which is added unless an equal one is there.
std::string add_provider(Lowering& lowering, Json provider);

/// The body of each reply, and the data of each streamed event.
std::vector<Json> mock_documents(const MockProvider& mock);

/// The model of a provider that names none: the one that the case expects if `is_asserted_on`, else
/// the first that its mock answers with, else `test-model`.
std::string implicit_model(Lowering& lowering, const MockProvider& mock, bool is_asserted_on);

/// The reply for an entry of the shape `mock_reply`.
MockReply mock_reply(const Node& entry);

/// For `{char, bytes}`: as many whole repetitions as fit in that many bytes.
std::string repeated_text(const Node& repeat);

/// For `{bytes}`: base64 text of that length, the same on every run.
std::string synthetic_base64(const Node& synthetic);

/// Appends the step of a provider or tool call to a body. The call's `reply_delay_ms` becomes a
/// sleep before it, and the step's value goes to the state field that its `store_key` names.
void add_call(Body& body, const Node& call, Json step, std::string_view store_key);

/// Wraps the node, instance or branch in a middleware that makes the call, as the keys of the shape
/// `wrapper_call` say.
void add_wrapper_call(Body& body, const Node& call, Json step);

}  // namespace conform::plan
