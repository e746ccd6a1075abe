#include "adapter/reference/llm/message.hpp"

#include <array>
#include <format>
#include <string_view>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace {

using provider::reject_request;
using provider::text_of;

constexpr std::array<std::string_view, 4> role_names{"system", "user", "assistant", "tool"};

Role read_role(const Json& role) {
  for (std::size_t index = 0; index < role_names.size(); ++index) {
    if (role_names.at(index) == text_of(role)) {
      return static_cast<Role>(index);
    }
  }
  reject_request(std::format("{} is not a message role", role.dump()));
}

Block read_image(const Json& block) {
  const Json& source = member(block, "source");
  const bool is_inline = member(source, "type") == "inline";
  Block image{.kind = is_inline ? Block::Kind::image_inline : Block::Kind::image_url,
              .value = text_member(source, is_inline ? "base64_data" : "url"),
              .media_type = text_member(block, "media_type"),
              .detail = text_member(block, "detail")};
  if (image.value.empty() || (!is_inline && member(source, "type") != "url") ||
      source.contains(is_inline ? "url" : "base64_data")) {
    reject_request("an image block needs one source: a url, or inline base64_data");
  }
  if (is_inline && !image.media_type.starts_with("image/")) {
    reject_request("an inline image needs an image/* media_type");
  }
  if (!member(block, "detail").is_null() && image.detail != "auto" && image.detail != "low" &&
      image.detail != "high") {
    reject_request("an image's detail is auto, low or high");
  }
  return image;
}

Block read_block(const Json& block, Role role) {
  const std::string type = text_member(block, "type");
  if (type == "image" && role == Role::user) {
    return read_image(block);
  }
  Block read{.value = text_member(block, "text"), .signature = text_member(block, "signature")};
  if (type == "thinking" && role == Role::assistant) {
    read.kind = Block::Kind::thinking;
  } else if (type == "redacted_thinking" && role == Role::assistant) {
    read = {.kind = Block::Kind::redacted_thinking, .value = text_member(block, "data")};
  } else if (type != "text") {
    reject_request(std::format("a {} message takes no \"{}\" block", role_name(role), type));
  }
  if (read.value.empty() && read.signature.empty()) {
    reject_request(std::format("a {} block without a signature may not be empty", type));
  }
  return read;
}

ToolCall read_tool_call(const Json& call) {
  ToolCall read{.id = text_member(call, "id"),
                .name = text_member(call, "name"),
                .arguments = member(call, "arguments"),
                .signature = text_member(call, "signature")};
  if (read.id.empty() || read.name.empty()) {
    reject_request("a tool call needs an id and a name");
  }
  return read;
}

void check_role_constraints(const Message& message) {
  const std::string role = role_name(message.role);
  if (!message.tool_calls.empty() && message.role != Role::assistant) {
    reject_request(std::format("a {} message takes no tool_calls", role));
  }
  if (message.tool_call_id.empty() == (message.role == Role::tool)) {
    reject_request("a tool message, and no other, has a tool_call_id");
  }
  if ((message.role == Role::system || message.role == Role::tool) && !message.text) {
    reject_request(std::format("the content of a {} message is a string", role));
  }
  if (message.role != Role::tool && message.as_blocks().empty() && message.tool_calls.empty()) {
    reject_request(std::format("a {} message may not be empty", role));
  }
}

void set_unless_empty(Json& record, const char* field, const std::string& value) {
  if (!value.empty()) {
    record[field] = value;
  }
}

Json block_record(const Block& block) {
  Json record;
  switch (block.kind) {
    case Block::Kind::text:
      record = {{"type", "text"}, {"text", block.value}};
      break;
    case Block::Kind::thinking:
      record = {{"type", "thinking"}, {"text", block.value}};
      break;
    case Block::Kind::redacted_thinking:
      record = {{"type", "redacted_thinking"}, {"data", block.value}};
      break;
    case Block::Kind::image_url:
      record = {{"type", "image"}, {"source", {{"type", "url"}, {"url", block.value}}}};
      break;
    case Block::Kind::image_inline:
      record = {{"type", "image"}, {"source", {{"type", "inline"}, {"base64_data", block.value}}}};
      break;
  }
  set_unless_empty(record, "signature", block.signature);
  set_unless_empty(record, "media_type", block.media_type);
  set_unless_empty(record, "detail", block.detail);
  return record;
}

}  // namespace

std::string Message::plain_text() const {
  std::string joined = text.value_or("");
  for (const Block& block : blocks) {
    joined += block.kind == Block::Kind::text ? block.value : "";
  }
  return joined;
}

std::vector<Block> Message::as_blocks() const {
  if (text && !text->empty()) {
    return {Block{.value = *text}};
  }
  return blocks;
}

std::string role_name(Role role) {
  return std::string(role_names.at(static_cast<std::size_t>(role)));
}

Message read_message(const Json& message) {
  Message read{.role = read_role(member(message, "role")),
               .tool_call_id = text_member(message, "tool_call_id")};
  const Json& content = member(message, "content");
  if (content.is_string()) {
    read.text = content.get<std::string>();
  } else if (content.is_array()) {
    for (const Json& block : content) {
      read.blocks.push_back(read_block(block, read.role));
    }
  }
  for (const Json& call : member(message, "tool_calls")) {
    read.tool_calls.push_back(read_tool_call(call));
  }
  check_role_constraints(read);
  return read;
}

Json to_record(const Message& message) {
  Json record = {{"role", role_name(message.role)}, {"content", nullptr}};
  if (message.text) {
    record["content"] = *message.text;
  }
  for (const Block& block : message.blocks) {
    record["content"].push_back(block_record(block));
  }
  if (!message.tool_calls.empty()) {
    record["tool_calls"] = to_record(message.tool_calls);
  }
  set_unless_empty(record, "tool_call_id", message.tool_call_id);
  return record;
}

Json to_record(const std::vector<ToolCall>& calls) {
  Json records;
  for (const ToolCall& call : calls) {
    Json record = {{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}};
    set_unless_empty(record, "signature", call.signature);
    records.push_back(std::move(record));
  }
  return records;
}

Json redact_images(Json messages) {
  for (Json& message : messages) {
    if (!member(message, "content").is_array()) {
      continue;
    }
    for (Json& block : message["content"]) {
      if (const Json& bytes = member(member(block, "source"), "base64_data"); bytes.is_string()) {
        const std::size_t count = text_of(bytes).size();
        block["source"] = {{"type", "inline_redacted"}, {"byte_count", count}};
      }
    }
  }
  return messages;
}

}  // namespace conform::llm
