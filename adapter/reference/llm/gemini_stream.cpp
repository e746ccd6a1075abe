// The Gemini stream of llm-provider §8.3.6.

#include <algorithm>

#include "adapter/reference/llm/mapping.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace {

bool is_thought(const Json& part) {
  return member(part, "thought") == true;
}

bool is_unsigned_text(const Json& part) {
  return member(part, "text").is_string() && !part.contains("thoughtSignature");
}

void add_part(const Json& part, Json& parts, Assembly& assembly) {
  assembly.add_delta(is_thought(part) ? "reasoning" : "content", member(part, "text"));
  if (!parts.empty() && is_unsigned_text(parts.back()) && is_unsigned_text(part) &&
      is_thought(parts.back()) == is_thought(part)) {
    append_text(parts.back()["text"], member(part, "text"));
  } else {
    parts.push_back(part);
  }
}

/// Every field of `chunk` but `nested` replaces the one in `whole`.
void take_latest(Json& whole, const Json& chunk, std::string_view nested) {
  for (const auto& [field, value] : chunk.items()) {
    if (field != nested && !value.is_null()) {
      whole[field] = value;
    }
  }
}

void add_candidate(const Json& chunk, Json& candidate, Assembly& assembly) {
  take_latest(candidate, chunk, "content");
  if (const Json& content = member(chunk, "content"); content.is_object()) {
    take_latest(candidate["content"], content, "parts");
    for (const Json& part : member(content, "parts")) {
      add_part(part, candidate["content"]["parts"], assembly);
    }
  }
}

/// The error's code if §8.3.3 lists it, or else the code of its status.
int status_of_gemini_error(const Json& error) {
  static const Json codes = {{"INVALID_ARGUMENT", 400},   {"UNAUTHENTICATED", 401},
                             {"PERMISSION_DENIED", 403},  {"NOT_FOUND", 404},
                             {"RESOURCE_EXHAUSTED", 429}, {"INTERNAL", 500},
                             {"UNAVAILABLE", 503},        {"DEADLINE_EXCEEDED", 504}};
  const auto listed = std::find(codes.begin(), codes.end(), member(error, "code"));
  return listed != codes.end() ? listed->get<int>()
                               : codes.value(text_member(error, "status"), 500);
}

}  // namespace

Assembly assemble_gemini_stream(const std::vector<provider::ServerEvent>& events) {
  Assembly assembly;
  Json candidate;
  for (const provider::ServerEvent& event : events) {
    const Json chunk = event_object(event);
    if (member(chunk, "error").is_object()) {
      assembly.fail(status_of_gemini_error(member(chunk, "error")), chunk);
      return assembly;
    }
    take_latest(assembly.body, chunk, "candidates");
    if (const Json& candidates = member(chunk, "candidates"); !candidates.empty()) {
      add_candidate(candidates.front(), candidate, assembly);
    }
  }
  if (!candidate.is_null()) {
    assembly.body["candidates"] = Json::array({candidate});
  }
  if (!candidate.contains("finishReason") &&
      !member(assembly.body, "promptFeedback").contains("blockReason")) {
    assembly.cut_off("a finishReason");
  }
  return assembly;
}

}  // namespace conform::llm
