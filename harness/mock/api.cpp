#include "harness/mock/api.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numeric>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "harness/base/characters.hpp"
#include "harness/base/hash.hpp"
#include "harness/base/random.hpp"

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

void Prompt::choose_tools(const Json& mode, const Json& name) {
  const std::string word = mode.is_string() ? absl::AsciiStrToLower(mode.get<std::string>()) : "";
  must_call = word == "required" || word == "any" || name.is_string();
  std::erase_if(tools, [&](const OfferedTool& tool) {
    return word == "none" || tool.name.empty() || (name.is_string() && name != tool.name);
  });
}

void Prompt::note_turn(const std::vector<ToolCall>& calls) {
  if (calls.empty()) {
    called.clear();
  }
  for (const ToolCall& call : calls) {
    called.push_back(call.name);
  }
}

void frame_server_sent(const Events& events, const Prompt& /*prompt*/, HttpResponse& response) {
  response.content_type = "text/event-stream";
  for (const auto& [name, data] : events) {
    const std::string text = data.is_string() ? data.get<std::string>() : json_text(data);
    response.pieces.push_back(std::format("{}data: {}\n\n",
                                          name.empty() ? "" : "event: " + name + "\n",
                                          absl::StrReplaceAll(text, {{"\n", "\ndata: "}})));
  }
}

const Api* api_at(std::string_view path, const Json& request) {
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
  if (path.ends_with("/invoke") || path.ends_with("/invoke-with-response-stream")) {
    return request.contains("anthropic_version") ? &bedrock_anthropic : nullptr;
  }
  // Other APIs have paths that end alike, such as that of the messages of an OpenAI thread.
  if (path.find("/threads/") != std::string_view::npos) {
    return nullptr;
  }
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

const Json& member_in_either_case(const Json& object, std::string_view camel_case) {
  if (const Json& found = member(object, camel_case); !found.is_null()) {
    return found;
  }
  std::string snake_case;
  for (const char letter : camel_case) {
    snake_case += letter != absl::ascii_tolower(letter) ? "_" : "";
    snake_case += absl::ascii_tolower(letter);
  }
  return member(object, snake_case);
}

Json without(const Json& object, std::initializer_list<std::string_view> keys) {
  Json rest = Json::object();
  if (object.is_object()) {
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      if (std::ranges::find(keys, key) == keys.end()) {
        rest[key] = value;
      }
    }
  }
  return rest;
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

std::string text_of_parts(const Json& parts) {
  std::string text;
  for (const Json& part : items_of(parts)) {
    text += member(part, "thought") == true ? "" : text_member(part, "text");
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

std::vector<std::string> deltas_of(const Json& text) {
  constexpr std::size_t usual_count = 3;
  std::vector<std::string> deltas;
  std::string_view rest =
      text.is_string() ? text.get_ref<const std::string&>() : std::string_view();
  const std::size_t least = (rest.size() / usual_count) + 1;
  while (!rest.empty()) {
    std::size_t size = std::min(least, rest.size());
    while (size < rest.size() && continues_character(rest[size])) {
      ++size;
    }
    deltas.emplace_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return deltas;
}

StreamEvent typed_event(const std::string& name, const Json& data) {
  StreamEvent event{name, {{"type", name}}};
  event.data.update(data);
  return event;
}

std::vector<float> embedding_of(const Json& input, const Json& dimensions, std::int64_t usual) {
  constexpr std::int64_t most = 8192;
  note(usual, dimensions);
  if (usual < 1 || usual > most) {
    throw std::length_error(std::format("an embedding has from 1 to {} dimensions", most));
  }
  Random random(stable_hash(json_text(input)));
  std::vector<float> vector(static_cast<std::size_t>(usual));
  std::ranges::generate(vector, [&] { return static_cast<float>(random.below(1000)) - 499.5F; });
  const float length =
      std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
  std::ranges::for_each(vector, [&](float& value) { value /= length; });
  return vector;
}

std::string_view word_for(int status,
                          std::initializer_list<std::pair<int, std::string_view>> rows) {
  const auto row_of = [&](int wanted) {
    return std::ranges::find(rows, wanted, &std::pair<int, std::string_view>::first);
  };
  return (row_of(status) != rows.end() ? row_of(status) : row_of(status < 500 ? 400 : 500))->second;
}

}  // namespace conform
