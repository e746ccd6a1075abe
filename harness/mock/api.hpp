#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/mock/script.hpp"

namespace conform {

/// What a request asks for, in no vendor's format.
struct Prompt {
  std::string model;
  bool streamed = false;
  /// As `ModelCall::request_text`.
  std::string text;
};

/// One vendor's API for models.
struct Api {
  std::string_view name;
  Operation operation = Operation::generation;
  Prompt (*read_request)(std::string_view path, const Json& request) = nullptr;
  /// Notes what a body or one event of a stream says. True if it holds some of an answer.
  bool (*read_reply)(const Json& document, ModelCall& call) = nullptr;
};

extern const Api openai_chat;
extern const Api openai_responses;
extern const Api openai_embeddings;
extern const Api anthropic_messages;
extern const Api gemini_generate;
extern const Api gemini_embed;
extern const Api bedrock_converse;

/// The API that a POST to this path calls, or nullptr.
const Api* api_at(std::string_view path);

// What the vendors' files share.

/// The value below these keys, or null. The key `0` is the first item of a list.
const Json& below(const Json& value, std::initializer_list<std::string_view> keys);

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

/// The percent-decoded part of the path after the last `before`, up to the first of `ends`.
std::string path_part(std::string_view path, std::string_view before, std::string_view ends);

}  // namespace conform
