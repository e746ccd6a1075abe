#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::llm {

enum class Role : std::uint8_t { system, user, assistant, tool };

/// A content block of llm-provider §3.1.
struct Block {
  enum class Kind : std::uint8_t { text, thinking, redacted_thinking, image_url, image_inline };

  Kind kind = Kind::text;
  /// The text, the redacted data, the image's URL or its base64 bytes.
  std::string value;
  std::string signature = {};
  std::string media_type = {};
  std::string detail = {};

  bool is_image() const { return kind == Kind::image_url || kind == Kind::image_inline; }
};

struct ToolCall {
  std::string id;
  std::string name;
  /// Null when the provider's bytes were not a JSON object.
  Json arguments;
  std::string signature = {};
};

struct Message {
  Role role = Role::assistant;
  /// The content is this string, or else `blocks`, or else there is none.
  std::optional<std::string> text = {};
  std::vector<Block> blocks = {};
  std::vector<ToolCall> tool_calls = {};
  std::string tool_call_id = {};

  /// The string, or the text blocks joined.
  std::string plain_text() const;
  /// The blocks, with a non-empty string as one text block.
  std::vector<Block> as_blocks() const;
};

std::string role_name(Role role);

/// Reads a message in the spec's shape. Raises `provider_invalid_request` if it breaks a
/// constraint of llm-provider §3 that one message can break.
Message read_message(const Json& message);

/// The spec's shapes, without the fields that are unset.
Json to_record(const Message& message);
Json to_record(const std::vector<ToolCall>& calls);

/// Messages in the spec's shape, valid or not, with inline image bytes replaced by their count.
Json redact_images(Json messages);

}  // namespace conform::llm
