#include "harness/mock/api.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/escaping.h>

namespace conform {
namespace {

void append_strings(const Json& value, std::string& text) {
  if (value.is_string()) {
    text += text.empty() ? "" : "\n";
    text += value.get_ref<const std::string&>();
  } else if (value.is_object()) {
    for (const auto& [key, item] : value.get_ref<const Json::object_t&>()) {
      if (key != "role" && key != "type") {
        append_strings(item, text);
      }
    }
  }
  for (const Json& item : items_of(value)) {
    append_strings(item, text);
  }
}

}  // namespace

const Api* api_at(std::string_view path) {
  static constexpr std::array<std::pair<std::string_view, const Api*>, 12> endings{{
      {"/chat/completions", &openai_chat},
      {"/responses", &openai_responses},
      {"/embeddings", &openai_embeddings},
      {"/messages", &anthropic_messages},
      {":rawPredict", &anthropic_messages},
      {":streamRawPredict", &anthropic_messages},
      {":generateContent", &gemini_generate},
      {":streamGenerateContent", &gemini_generate},
      {":embedContent", &gemini_embed},
      {":batchEmbedContents", &gemini_embed},
      {"/converse", &bedrock_converse},
      {"/converse-stream", &bedrock_converse},
  }};
  path = path.substr(0, path.find('?'));
  const auto* found =
      std::ranges::find_if(endings, [&](const auto& row) { return path.ends_with(row.first); });
  return found != endings.end() ? found->second : nullptr;
}

const Json& below(const Json& value, std::initializer_list<std::string_view> keys) {
  const Json* found = &value;
  for (const std::string_view key : keys) {
    found = key == "0" && !items_of(*found).empty() ? &found->front() : &member(*found, key);
  }
  return *found;
}

const Json::array_t& items_of(const Json& value) {
  static const Json::array_t none;
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

void note(std::string& text, const Json& value) {
  if (value.is_string() && !value.get_ref<const std::string&>().empty()) {
    text = value.get<std::string>();
  }
}

void note(std::int64_t& count, const Json& value) {
  // A script may hold any number, and sums of counts must not overflow.
  if (value.is_number_integer() && value >= 0 && value < std::int64_t{1} << 60U) {
    count = value.get<std::int64_t>();
  }
}

void note(std::optional<std::int64_t>& count, const Json& value) {
  std::int64_t noted = -1;
  note(noted, value);
  if (noted >= 0) {
    count = noted;
  }
}

void note_input_beside_cache(Tokens& usage, const Json& input, const Json& read,
                             const Json& written) {
  if (usage.input) {
    *usage.input -= usage.cached + usage.cache_written;
  }
  note(usage.input, input);
  note(usage.cached, read);
  note(usage.cache_written, written);
  if (usage.input) {
    *usage.input += usage.cached + usage.cache_written;
  }
}

std::string strings_in(const Json& request, std::initializer_list<std::string_view> keys) {
  std::string text;
  for (const std::string_view key : keys) {
    append_strings(member(request, key), text);
  }
  return text;
}

std::string path_part(std::string_view path, std::string_view before, std::string_view ends) {
  path = path.substr(0, path.find('?'));
  const std::size_t start = path.rfind(before);
  if (start == std::string_view::npos) {
    return "";
  }
  path.remove_prefix(start + before.size());
  path = path.substr(0, path.find_first_of(ends));
  std::string decoded;
  for (std::string byte; !path.empty();) {
    const bool is_escape =
        path.size() >= 3 && path[0] == '%' && absl::HexStringToBytes(path.substr(1, 2), &byte);
    decoded += is_escape ? byte[0] : path[0];
    path.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

}  // namespace conform
