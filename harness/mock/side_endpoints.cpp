#include "harness/mock/side_endpoints.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "harness/mock/api.hpp"

namespace conform {
namespace {

/// OpenAI and Anthropic have their models at one path, so this has the members of each vendor.
Json model_card(const std::string& name) {
  Json card = parse_json(R"({
      "object": "model", "created": 1735689600, "owned_by": "conform",
      "type": "model", "created_at": "2025-01-01T00:00:00Z", "lifecycle": "active",
      "inputTokenLimit": 1000000, "outputTokenLimit": 65536,
      "supportedGenerationMethods": ["generateContent", "countTokens", "embedContent"]})");
  card.update(
      {{"id", name}, {"display_name", name}, {"displayName", name}, {"name", "models/" + name}});
  return card;
}

}  // namespace

std::optional<MockReply> side_reply(const Exchange& request) {
  const std::string_view path = std::string_view(request.path).substr(0, request.path.find('?'));
  if (request.method == "GET" || request.method == "HEAD") {
    if (path.ends_with("/models")) {
      const Json cards = Json::array({model_card("mock")});
      return MockReply{.body = Json{{"object", "list"},
                                    {"data", cards},
                                    {"models", cards},
                                    {"has_more", false},
                                    {"first_id", "mock"},
                                    {"last_id", "mock"}}};
    }
    if (const std::string name = path_part(path, "/models/", ""); !name.empty()) {
      return MockReply{.body = model_card(name)};
    }
    // Frameworks probe for what a server is, and go on without an answer.
    return MockReply{.status = 404,
                     .body = Json{{"error", {{"message", "conform: the mock has nothing here"}}}}};
  }
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> counters{{
      {"/messages/count_tokens", "input_tokens"},
      {"/responses/input_tokens", "input_tokens"},
      {":countTokens", "totalTokens"},
      {"/count-tokens", "inputTokens"},
  }};
  constexpr std::size_t bytes_per_token = 4;
  for (const auto& [ending, key] : counters) {
    if (path.ends_with(ending)) {
      Json count = {{key, (request.bytes.size() / bytes_per_token) + 1}};
      if (ending.starts_with("/responses")) {
        count["object"] = "response.input_tokens";
      }
      return MockReply{.body = std::move(count)};
    }
  }
  return std::nullopt;
}

}  // namespace conform
