#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform {

enum class Operation : std::uint8_t { generation, embedding };

/// Counts of tokens by one arithmetic, whatever the vendor's: `cached` and `cache_written` are part
/// of `input`, and `reasoning` is part of `output`.
struct Tokens {
  std::optional<std::int64_t> input;
  std::optional<std::int64_t> output;
  std::int64_t cached = 0;
  std::int64_t cache_written = 0;
  std::int64_t reasoning = 0;
};

struct ToolCall {
  std::string id;
  std::string name;
  /// Only a script gives these. If they are null, the mock makes some that fit the tool's schema.
  Json arguments;
};

enum class CallOutcome : std::uint8_t {
  answered,
  /// The status was 400 or more.
  http_error,
  /// The stream began, and then carried an error.
  stream_error,
  /// The connection was closed before the answer, or before its end.
  broken,
  /// The status was a success, but the scripted body is not an answer of that API.
  malformed,
};

/// What the mock knows of one call to a model. Texts and counts are those that the reply carried,
/// and are empty where it carried none.
struct ModelCall {
  /// `openai.chat`, `openai.responses`, `openai.embeddings`, `anthropic.messages`,
  /// `gemini.generate`, `gemini.embed` or `bedrock.converse`. The vendor is before the dot.
  std::string_view api;
  Operation operation = Operation::generation;
  bool streamed = false;
  std::string requested_model;
  /// Every string of the request's system prompt and messages or inputs, one to a line.
  std::string request_text;
  /// Whether the request asked for JSON, with a schema or without.
  bool asked_for_schema = false;

  CallOutcome outcome = CallOutcome::answered;
  std::string answering_model;
  std::string response_id;
  Tokens usage;
  /// In the vendor's own word. For the Responses API it is the status, or why it is incomplete.
  std::string finish_reason;
  std::string text;
  std::vector<ToolCall> tool_calls;

  /// The request's head is that of a client which takes a stream off its socket ahead of the
  /// program.
  bool reads_ahead = false;
  /// False if the client left before the last piece of the reply, or never took it.
  bool read_to_end = false;
  /// Nanoseconds since the Unix epoch: when the request had arrived, and just before the reply's
  /// last piece was sent or the client was seen to have left. `ended` is 0 if neither happened.
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
};

}  // namespace conform
