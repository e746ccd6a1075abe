#include "adapter/reference/llm/mapping.hpp"

#include <format>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {

void Assembly::add_delta(std::string kind, const Json& text) {
  if (!provider::text_of(text).empty()) {
    deltas.push_back({std::move(kind), provider::text_of(text)});
  }
}

void Assembly::fail(int error_status, Json error_body) {
  status = error_status;
  body = std::move(error_body);
}

void Assembly::cut_off(std::string_view terminator) {
  fail(502, {{"error", {{"message", std::format("the stream ended before {}", terminator)}}}});
}

Json event_object(const provider::ServerEvent& event) {
  Json object = try_parse_json(event.data).value_or(Json());
  if (!object.is_object()) {
    provider::reject_response("a streamed event is not a JSON object");
  }
  return object;
}

void append_text(Json& text, const Json& piece) {
  if (piece.is_string()) {
    text = provider::text_of(text) + provider::text_of(piece);
  }
}

std::string translate(std::string_view name, Translations table, std::string_view otherwise) {
  for (const auto& [from, to] : table) {
    if (from == name) {
      return std::string(to);
    }
  }
  return std::string(otherwise);
}

void require_remaining_content(bool remains) {
  if (!remains) {
    provider::reject_request("a message holds only another provider's reasoning blocks");
  }
}

void add_tool_result(Json& turns, const char* parts_key, bool continues_run, Json result) {
  if (!continues_run) {
    turns.push_back({{"role", "user"}});
  }
  turns.back()[parts_key].push_back(std::move(result));
}

}  // namespace conform::llm
