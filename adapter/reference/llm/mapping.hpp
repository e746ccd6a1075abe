#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/llm/request.hpp"
#include "adapter/reference/llm/response.hpp"
#include "adapter/reference/provider/event_stream.hpp"
#include "adapter/reference/provider/http.hpp"

namespace conform::llm {

struct WireRequest {
  /// Below the provider's base URL.
  std::string path;
  Json body;
};

/// A non-empty piece of streamed text, of kind `content` or `reasoning`.
struct Delta {
  std::string kind;
  std::string text;
};

/// The atomic reply that a stream amounts to, so that a vendor has one response mapping. An error
/// inside the stream amounts to the HTTP error of the same meaning.
struct Assembly {
  int status = 200;
  Json body = Json::object();
  std::vector<Delta> deltas;

  void add_delta(std::string kind, const Json& text);
  void fail(int error_status, Json error_body);
  /// The stream ended before `terminator`.
  void cut_off(std::string_view terminator);
};

/// A wire-format mapping of llm-provider §8.
struct Mapping {
  /// The `provider` of its events.
  std::string_view system;
  /// The request headers that carry an API key.
  provider::Headers (*authorize)(const std::string& key);
  /// Raises `provider_invalid_request` for a request that the vendor cannot express.
  WireRequest (*encode)(const Request& request, const std::string& model);
  /// Raises `provider_invalid_response` for a body of the wrong shape.
  Response (*decode)(const Json& body);
  /// Null in a mapping that does not stream.
  Assembly (*assemble)(const std::vector<provider::ServerEvent>& events);
  /// Whether the vendor enforces this schema when it is sent natively.
  bool (*enforces)(const Json& schema) = [](const Json&) { return true; };
  /// Its wire name for `stop_sequences`.
  std::string_view stop_key;
  /// The path that lists the models.
  std::string_view catalogue = "/v1/models";
  /// Whether its fallback for structured output is a forced tool call, when the call has no tools.
  bool coerces_tool_call = false;
  /// Whether a 403, like a 400, can mean that a content block was rejected.
  bool forbids_content = false;
};

Mapping openai_mapping();
Mapping anthropic_mapping();
Mapping gemini_mapping();

Assembly assemble_openai_stream(const std::vector<provider::ServerEvent>& events);
Assembly assemble_anthropic_stream(const std::vector<provider::ServerEvent>& events);
Assembly assemble_gemini_stream(const std::vector<provider::ServerEvent>& events);

/// The JSON object that an event carries, or `provider_invalid_response`.
Json event_object(const provider::ServerEvent& event);

/// Appends `piece`, if it is a string, to a string that may be null so far.
void append_text(Json& text, const Json& piece);

using Translations = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// What a table of pairs gives for `name`, or else `otherwise`.
std::string translate(std::string_view name, Translations table, std::string_view otherwise);

/// Raises `provider_invalid_request` if stripping another vendor's blocks left a turn with nothing.
void require_remaining_content(bool remains);

/// Adds a tool result to `turns`: to the last turn when `continues_run`, else in a new user turn.
void add_tool_result(Json& turns, const char* parts_key, bool continues_run, Json result);

}  // namespace conform::llm
