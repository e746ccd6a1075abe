// The Anthropic stream of llm-provider §8.2.6.

#include <map>

#include "adapter/reference/llm/mapping.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace {

/// A content block, as its events build it.
struct StreamedBlock {
  Json value;
  Json input_buffer;

  void add(const Json& delta, Assembly& assembly) {
    const Json& type = member(delta, "type");
    if (type == "text_delta") {
      add_text(delta, "text", "content", assembly);
    } else if (type == "thinking_delta") {
      add_text(delta, "thinking", "reasoning", assembly);
    } else if (type == "signature_delta") {
      value["signature"] = member(delta, "signature");
    } else if (type == "citations_delta") {
      value["citations"].push_back(member(delta, "citation"));
    } else if (type == "input_json_delta" && value.contains("input")) {
      append_text(input_buffer, member(delta, "partial_json"));
    }
  }

  /// `field` is also the type of the block whose text it is.
  void add_text(const Json& delta, const char* field, const char* kind, Assembly& assembly) {
    append_text(value[field], member(delta, field));
    if (member(value, "type") == field) {
      assembly.add_delta(kind, member(delta, field));
    }
  }

  Json whole() const {
    Json block = value;
    if (const std::string buffer = provider::text_of(input_buffer); !buffer.empty()) {
      block["input"] = try_parse_json(buffer).value_or(input_buffer);
    }
    return block;
  }
};

void add_message_delta(const Json& event, Json& message) {
  for (const auto& [field, value] : event.items()) {
    if (field == "delta" && value.is_object()) {
      message.update(value);
    } else if (field == "usage" && value.is_object()) {
      message["usage"].update(value);
    } else if (field != "type") {
      message[field] = value;
    }
  }
}

/// The HTTP status that comes with an error of this type.
int status_of_error_type(const Json& type) {
  static const Json statuses = {{"invalid_request_error", 400}, {"authentication_error", 401},
                                {"billing_error", 402},         {"permission_error", 403},
                                {"not_found_error", 404},       {"request_too_large", 413},
                                {"rate_limit_error", 429}};
  return statuses.value(provider::text_of(type), 500);
}

}  // namespace

Assembly assemble_anthropic_stream(const std::vector<provider::ServerEvent>& events) {
  Assembly assembly;
  std::map<Json, StreamedBlock> blocks;
  for (const provider::ServerEvent& event : events) {
    const Json data = event_object(event);
    const Json type = event.name.empty() ? member(data, "type") : Json(event.name);
    if (type == "message_start" && member(data, "message").is_object()) {
      assembly.body = member(data, "message");
    } else if (type == "content_block_start") {
      blocks[member(data, "index")].value = member(data, "content_block");
    } else if (type == "content_block_delta") {
      blocks[member(data, "index")].add(member(data, "delta"), assembly);
    } else if (type == "message_delta") {
      add_message_delta(data, assembly.body);
    } else if (type == "error") {
      assembly.fail(status_of_error_type(member(member(data, "error"), "type")), data);
      return assembly;
    } else if (type == "message_stop") {
      assembly.body["content"] = Json::array();
      for (const auto& [index, block] : blocks) {
        assembly.body["content"].push_back(block.whole());
      }
      return assembly;
    }
  }
  assembly.cut_off("message_stop");
  return assembly;
}

}  // namespace conform::llm
