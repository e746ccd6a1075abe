#include "harness/telemetry/json_cursor.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <future>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "harness/base/parallel.hpp"
#include "harness/base/text.hpp"

namespace conform {

namespace ondemand = simdjson::ondemand;
static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

namespace {

[[noreturn]] void refuse_depth() {
  throw DecodeError(std::format("JSON nests deeper than the limit of {}", max_json_depth));
}

}  // namespace

/// What the cursors into one text share.
struct JsonSource {
  ondemand::parser& parser;
  /// Where the earlier values of repeated keys go, or nullptr.
  std::vector<std::string>* replaced = nullptr;
  /// The input to release as it is read, or nullptr, and how far it has been released.
  const Input* input = nullptr;
  const char* released = nullptr;
  bool takes_nan = true;
  /// The parser's own buffer would keep every string of a document.
  std::vector<std::uint8_t> unescaped;

  void release_up_to(const char* next) {
    constexpr std::ptrdiff_t step = std::ptrdiff_t{1} << 20U;
    if (input != nullptr && next - released > step) {
      input->release({std::exchange(released, next), next});
    }
  }
};

struct JsonCursor::Place {
  Place(ondemand::value& at, JsonSource& text)
      : value(at), first(*at.raw_json_token().data()), source(text) {}

  Place(ondemand::value& at, const Place& outer, std::string_view name)
      : value(at),
        first(*at.raw_json_token().data()),
        source(outer.source),
        depth(outer.depth + 1),
        key(name) {
    if (depth > max_json_depth) {
      refuse_depth();
    }
  }

  /// A value that is not a list or an object, as it is written.
  std::string_view token() {
    std::string_view written = value.raw_json_token();
    while (!written.empty() && absl::ascii_isspace(static_cast<unsigned char>(written.back()))) {
      written.remove_suffix(1);
    }
    return written;
  }

  ondemand::value& value;
  /// The first byte of the value, which tells its type.
  char first;
  JsonSource& source;
  std::size_t depth = 1;
  /// That of the value, or of the list that it is in.
  std::string_view key;
};

namespace {

constexpr const char* unclosed = "syntax error: what starts here is cut short, or lacks a bracket";
constexpr const char* lone_value =
    "found a single value or plain text where a trace has an object; remove what is not JSON";

/// Why a part of a text cannot be read, and the offset of the fault in it.
struct JsonFault {
  std::size_t offset = 0;
  std::string reason;
};

using DocumentReader = absl::FunctionRef<void(JsonCursor)>;

void read_objects(JsonCursor value, DocumentReader read) {
  if (value.is_list()) {
    value.items([&](JsonCursor item) { read_objects(item, read); });
  } else if (value.is_object()) {
    read(value);
  } else {
    std::ignore =
        value.value();  // What is no value at all, as after a last comma, is a syntax error.
    throw DecodeError(lone_value);
  }
}

/// The parser looks at every string before it reads a value, and does not say which one is broken.
std::size_t start_of_broken_string(std::string_view part) {
  static const RE2 sound(R"((?:[^"]|"(?:[^"\\\x00-\x1f]|\\.)*")*)", RE2::Latin1);
  std::string_view rest = part;
  RE2::Consume(&rest, sound);
  return part.size() - rest.size();
}

std::optional<JsonFault> read_part(std::string_view part, JsonSource source, DocumentReader read) {
  ondemand::document_stream documents =
      source.parser.iterate_many(part.data(), part.size(), part.size());
  bool is_read = false;
  for (auto at = documents.begin(); at != documents.end(); ++at) {
    ondemand::document_reference document;
    if ((*at).get(document) != simdjson::SUCCESS) {
      return JsonFault{start_of_broken_string(part), "syntax error: a string is not closed"};
    }
    // The parser stands at the token after the one that it last read.
    const auto fault_here = [&](std::string reason) {
      const char* next = nullptr;
      const bool is_inside = document.current_location().get(next) == simdjson::SUCCESS;
      const auto end = is_inside ? static_cast<std::size_t>(next - part.data()) : part.size();
      const std::size_t last = absl::StripTrailingAsciiWhitespace(part.substr(0, end)).size();
      return JsonFault{std::max(last, at.current_index()), std::move(reason)};
    };
    try {
      ondemand::value whole = document.get_value();
      JsonCursor::Place top(whole, source);
      read_objects(JsonCursor(top), read);
      is_read = true;
    } catch (const DecodeError& error) {
      return fault_here(error.what());
    } catch (const simdjson::simdjson_error& error) {
      switch (error.error()) {
        case simdjson::SCALAR_DOCUMENT_AS_VALUE:
          return JsonFault{at.current_index(), lone_value};
        case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
          return JsonFault{at.current_index(), unclosed};
        default:
          // The parser's sentence follows the name of its code.
          const std::string_view sentence = error.what();
          return fault_here(
              std::format("syntax error:{}", sentence.substr(sentence.find(':') + 1)));
      }
    }
  }
  const std::size_t unread = is_read ? documents.truncated_bytes() : part.size();
  return unread > 0 ? std::optional(JsonFault{part.size() - unread, unclosed}) : std::nullopt;
}

/// The text in parts that stay in a processor's cache. No document has `{` right after `}`, nor a
/// line break in a string, so the cuts fall between documents.
std::vector<std::string_view> parts_of(std::string_view text) {
  constexpr std::size_t smallest_part = std::size_t{256} << 10U;
  std::vector<std::string_view> parts;
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    std::size_t cut = text.find("\n{", smallest_part);
    while (cut != std::string_view::npos &&
           !absl::StripTrailingAsciiWhitespace(text.substr(0, cut)).ends_with('}')) {
      cut = text.find("\n{", cut + 1);
    }
    text.remove_prefix(parts.emplace_back(text.substr(0, cut)).size());
  }
  return parts;
}

/// Throws `DecodeError` with the line of a fault.
Telemetry read_part_of(const Input& input, std::string_view part,
                       const std::function<void(JsonCursor, Telemetry&)>& read) {
  std::optional<Input> mended;
  const std::string_view text =
      simdjson::validate_utf8(part) ? part : mended.emplace(valid_utf8(part)).bytes();
  ondemand::parser parser;
  Telemetry decoded;
  decoded.make_room_for(text.size());
  const std::optional<JsonFault> fault =
      read_part(text, {parser, &decoded.passed_over, mended ? nullptr : &input, text.begin()},
                [&](JsonCursor document) { read(document, decoded); });
  if (fault) {
    const auto line = std::count(input.bytes().begin(), part.begin(), '\n') +
                      std::ranges::count(text.substr(0, fault->offset), '\n') + 1;
    throw DecodeError(std::format("line {}: {}", line, fault->reason));
  }
  input.release(part);
  return decoded;
}

/// Returns false once `see` has said to stop.
bool survey_object(ondemand::object object, int levels,
                   absl::FunctionRef<JsonCursor::Survey(std::string_view)> see) {
  for (ondemand::field field : object) {
    const JsonCursor::Survey step = see(field.escaped_key());
    if (step == JsonCursor::Survey::stop) {
      return false;
    }
    ondemand::array list;
    ondemand::object inner;
    if (step == JsonCursor::Survey::enter && levels > 0 &&
        (field.value().get(list) == simdjson::SUCCESS
             ? list.at(0).get(inner)
             : field.value().get(inner)) == simdjson::SUCCESS &&
        !survey_object(inner, levels - 1, see)) {
      return false;
    }
  }
  return true;
}

/// For a part of a padded text. Most keys and values are so short that a search costs more to call
/// than to run, so those are looked at eight bytes at once.
bool has_escape(std::string_view text) {
  constexpr std::size_t short_text = 40;
  constexpr std::uint64_t ones = 0x0101010101010101U;
  if (text.size() <= short_text) {
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < text.size(); at += sizeof found) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      bytes ^= ones * '\\';
      found |= (bytes - ones) & ~bytes & (ones << 7U);
    }
    if (found == 0) {
      return false;
    }
  }
  return text.find('\\') != std::string_view::npos;
}

Json number_at(JsonCursor::Place& place) {
  if (std::uint64_t count = 0; place.value.get(count) == simdjson::SUCCESS) {
    return count;
  }
  if (std::int64_t integer = 0; place.value.get(integer) == simdjson::SUCCESS) {
    return integer;
  }
  const std::string_view token = place.source.takes_nan ? place.token() : "";
  if (token == "NaN" || token == "Infinity" || token == "-Infinity") {
    return double_value(std::stod(std::string(token)));
  }
  return place.value.get_double().value();
}

}  // namespace

bool JsonCursor::is_object() const {
  return place_->first == '{';
}

bool JsonCursor::is_list() const {
  return place_->first == '[';
}

bool JsonCursor::is_text() const {
  return place_->first == '"';
}

bool JsonCursor::is_null() const {
  return place_->first == 'n';
}

void JsonCursor::survey(absl::FunctionRef<Survey(std::string_view)> see) const {
  constexpr int most_levels = 2;
  // The parser cannot go back to the start of an empty object. A token ends where the next starts.
  if (*place_->value.raw_json_token().end() == '}') {
    return;
  }
  ondemand::object object = place_->value.get_object();
  survey_object(object, most_levels, see);
  object.reset().value();
}

void JsonCursor::members(absl::FunctionRef<void(std::string_view, JsonCursor)> visit) const {
  if (!is_object()) {
    refuse("an object");
  }
  for (ondemand::field field : place_->value.get_object()) {
    std::string_view key = field.escaped_key();
    if (has_escape(key)) {
      key = field.unescaped_key(/*allow_replacement=*/true);
    }
    Place inner(field.value(), *place_, key);
    visit(key, JsonCursor(inner));
  }
}

void JsonCursor::items(absl::FunctionRef<void(JsonCursor)> visit) const {
  if (!is_list()) {
    refuse("a list");
  }
  for (ondemand::value item : place_->value.get_array()) {
    place_->source.release_up_to(item.raw_json_token().begin());
    Place inner(item, *place_, place_->key);
    visit(JsonCursor(inner));
  }
}

std::string_view JsonCursor::text() const {
  if (!is_text()) {
    refuse("a string");
  }
  const std::string_view token = place_->token();
  const ondemand::raw_json_string written = place_->value.get_raw_json_string();
  if (!has_escape(token)) {
    return token.substr(1, token.size() - 2);
  }
  std::vector<std::uint8_t>& room = place_->source.unescaped;
  room.resize(std::max(room.size(), token.size() + Input::padding));
  std::uint8_t* next = room.data();
  return place_->source.parser.unescape(written, next, /*allow_replacement=*/true);
}

std::optional<std::uint64_t> JsonCursor::plain_count() const {
  std::uint64_t count = 0;
  const bool is_read = is_text()
                           ? place_->value.get_uint64_in_string().get(count) == simdjson::SUCCESS
                           : place_->value.get(count) == simdjson::SUCCESS;
  return is_read ? std::optional(count) : std::nullopt;
}

Json JsonCursor::value() const {
  if (is_text()) {
    return text();
  }
  if (is_list()) {
    Json::array_t list;
    items([&](JsonCursor item) { list.push_back(item.value()); });
    return list;
  }
  if (is_object()) {
    absl::InlinedVector<Member, 8> listed;
    members([&](std::string_view key, JsonCursor part) { listed.emplace_back(key, part.value()); });
    return object_of(listed, place_->source.replaced);
  }
  if (place_->first == 't' || place_->first == 'f') {
    return place_->value.get_bool().value();
  }
  return is_null() && place_->value.is_null() ? Json() : number_at(*place_);
}

void JsonCursor::pass_over(std::vector<std::string>& texts) const {
  if (!is_text() && !is_list() && !is_object()) {
    std::ignore = value();
    return;
  }
  const std::string_view written =
      is_text() ? text() : absl::StripTrailingAsciiWhitespace(place_->value.raw_json().value());
  if (!written.empty() && written != "[]" && written != "{}" &&
      (texts.empty() || texts.back() != written)) {
    texts.emplace_back(written);
  }
}

void JsonCursor::refuse(std::string_view wanted) const {
  throw DecodeError(std::format("`{}` does not hold {}", place_->key, wanted));
}

Telemetry read_json_documents(const Input& input,
                              const std::function<void(JsonCursor, Telemetry&)>& read) {
  const std::string_view whole = input.bytes();
  const auto parts = parts_of(whole.substr(whole.starts_with("\uFEFF") ? 3 : 0));
  if (parts.size() == 1) {
    return read_part_of(input, parts.front(), read);
  }
  input.release(whole);
  Telemetry all;
  all.make_room_for(whole.size());
  // A part waits here until those before it are joined, so that the first fault is the one told.
  std::vector<std::future<Telemetry>> decoded(parts.size());
  std::size_t joined = 0;
  std::mutex joining;
  parallel_while(parts.size(), [&](std::size_t at) {
    std::packaged_task<Telemetry()> task([&] { return read_part_of(input, parts[at], read); });
    task();
    const std::scoped_lock lock(joining);
    for (decoded[at] = task.get_future(); joined < parts.size() && decoded[joined].valid();) {
      all.append(std::exchange(decoded[joined], {}).get());
      ++joined;
    }
    return true;
  });
  return all;
}

Json read_json_value(std::string_view text) {
  Telemetry read = read_json_documents(
      Input(std::string(text)),
      [](JsonCursor object, Telemetry& into) { into.langfuse_events.push_back(object.value()); });
  if (read.langfuse_events.size() != 1) {
    throw DecodeError("it is not one JSON object");
  }
  return std::move(read.langfuse_events.front());
}

std::optional<Json> json_in_text(std::string_view text, std::vector<std::string>* replaced) {
  text = absl::StripAsciiWhitespace(text);
  if (!text.starts_with('{') && !text.starts_with('[')) {
    const bool may_be_json = text.substr(0, 1).find_first_of("\"-0123456789") == 0 ||
                             text == "true" || text == "false" || text == "null";
    return may_be_json ? try_parse_json(text) : std::nullopt;
  }
  thread_local ondemand::parser parser;
  thread_local JsonSource source{.parser = parser, .takes_nan = false};
  source.replaced = replaced;
  const simdjson::padded_string padded(text);
  try {
    ondemand::document document = parser.iterate(padded);
    ondemand::value whole = document.get_value();
    JsonCursor::Place top(whole, source);
    Json value = JsonCursor(top).value();
    return document.at_end() ? std::optional<Json>(std::in_place, std::move(value)) : std::nullopt;
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

Json object_of(std::span<Member> members, std::vector<std::string>* replaced) {
  // Up to this many members, searching for a repeated key beats hashing.
  constexpr std::size_t few = 64;
  Json::object_t object;
  object.reserve(members.size());
  std::unordered_map<std::string, std::ptrdiff_t> places;
  for (auto& [key, value] : members) {
    const auto earlier =
        members.size() <= few
            ? object.find(key)
            : object.begin() + places.try_emplace(key, std::ssize(object)).first->second;
    if (earlier == object.end()) {
      object.emplace_back(std::move(key), std::move(value));
    } else if (const Json lost = std::exchange(earlier->second, std::move(value));
               replaced != nullptr) {
      replaced->push_back(json_text(lost));
    }
  }
  return object;
}

}  // namespace conform
