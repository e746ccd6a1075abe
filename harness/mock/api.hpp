#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/mock/response.hpp"
#include "harness/mock/script.hpp"

namespace conform {

using Events = std::vector<StreamEvent>;

struct OfferedTool {
  std::string name;
  const Json* schema = nullptr;
};

/// What a request asks for, in no vendor's format. It points into the request.
struct Prompt {
  std::string_view path;
  const Json& request;
  std::string model;
  bool streamed = false;
  /// As `ModelCall::request_text`.
  std::string text;
  /// Those that the request lets the model call.
  std::vector<OfferedTool> tools;
  bool must_call = false;
  bool one_call_only = false;
  /// The tools that the model has called since its last answer.
  std::vector<std::string> called;
  /// What the answer must be an instance of, or null if it is prose.
  Json schema;

  /// Applies a choice of tools: `none`, `required` or `any`, in either case; or the name of one.
  void choose_tools(const Json& mode, const Json& name);
  /// Notes the tools that one of the model's earlier turns called. With none, it was an answer.
  void note_turn(const std::vector<ToolCall>& calls);
};

/// Puts events into the response's pieces as server-sent events.
void frame_server_sent(const Events& events, const Prompt& prompt, HttpResponse& response);

/// One vendor's API for models. An API for embeddings has nothing for streams.
struct Api {
  std::string_view name;
  Operation operation = Operation::generation;
  /// How the ids of its replies and tool calls begin. Without the latter, calls have no id.
  std::string_view id_prefix;
  std::string_view call_prefix;
  /// What the vendor adds to a model's alias to name the snapshot that answered.
  std::string_view snapshot;
  std::string_view request_id_header;

  void (*read_request)(Prompt& prompt) = nullptr;
  /// Notes what a body or one event of a stream says. True if it holds some of an answer.
  bool (*read_reply)(const Json& document, ModelCall& call) = nullptr;
  /// The body of a reply that leaves nothing out. Throws std::length_error past a vendor's limit.
  Json (*body)(const NeutralReply& reply, const Prompt& prompt) = nullptr;
  /// The stream that adds up to a body, which may be a script's.
  Events (*stream)(const Json& body, const Prompt& prompt) = nullptr;
  void (*frame)(const Events& events, const Prompt& prompt,
                HttpResponse& response) = frame_server_sent;
  /// The body of an HTTP error, and the event of an error in mid-stream.
  Json (*error)(const ScriptedError& error, Headers& headers) = nullptr;
  StreamEvent (*error_event)(const ScriptedError& error) = nullptr;
};

extern const Api openai_chat;
extern const Api openai_responses;
extern const Api openai_embeddings;
extern const Api anthropic_messages;
extern const Api gemini_generate;
extern const Api gemini_embed;
extern const Api bedrock_converse;
/// Anthropic's messages, as Bedrock's InvokeModel carries them.
extern const Api bedrock_anthropic;

/// The API that this POST calls, or nullptr.
const Api* api_at(std::string_view path, const Json& request);

// What the vendors' files share.

/// The value below these keys, or null. The key `0` is the first item of a list.
const Json& below(const Json& value, std::initializer_list<std::string_view> keys);

/// The member, which Google's APIs let a client spell in snake case too, or null.
const Json& member_in_either_case(const Json& object, std::string_view camel_case);

/// The members of an object but for these. Anything else gives an empty object.
Json without(const Json& object, std::initializer_list<std::string_view> keys);

/// The items, or none if the value is not a list.
const Json::array_t& items_of(const Json& value);

/// Each sets its first argument only if the value has the right type.
void note(std::string& text, const Json& value);
void note(std::int64_t& count, const Json& value);
void note(std::optional<std::int64_t>& count, const Json& value);

/// For a vendor whose count of input leaves out what it read from its cache and wrote to it.
void note_input_beside_cache(Tokens& usage, const Json& input, const Json& read,
                             const Json& written);

/// The strings in these members, one to a line, without those that only name a role or a type.
std::string strings_in(const Json& request, std::initializer_list<std::string_view> keys);

/// The `text`s of a list of parts, joined, without the model's thoughts.
std::string text_of_parts(const Json& parts);

/// The percent-decoded part of the path after the last `before`, up to the first of `ends`.
std::string path_part(std::string_view path, std::string_view before, std::string_view ends);

/// The text in the few pieces that a stream sends it in. None if it is not a string.
std::vector<std::string> deltas_of(const Json& text);

/// An event that has its name as its `type` too, before the members of `data`.
StreamEvent typed_event(const std::string& name, const Json& data = Json::object());

/// A vector of length 1 that depends on the input alone. Throws std::length_error unless
/// `dimensions` is null, which gives the usual number, or is a number that a model could have.
std::vector<float> embedding_of(const Json& input, const Json& dimensions, std::int64_t usual);

/// The vendor's word for a status: that of its row, or else of the row for 400 or 500.
std::string_view word_for(int status, std::initializer_list<std::pair<int, std::string_view>> rows);

}  // namespace conform
