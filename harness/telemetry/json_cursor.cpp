#include "harness/telemetry/json_cursor.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <optional>
#include <unordered_map>

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "harness/base/parallel.hpp"
#include "harness/base/text.hpp"

namespace conform {

namespace ondemand = simdjson::ondemand;
static_assert(json_padding >= simdjson::SIMDJSON_PADDING);

struct JsonCursor::Place {
  Place(ondemand::value at, std::size_t level) : value(at), type(value.type()), depth(level) {
    if (depth > max_json_depth) {
      throw DecodeError(std::format("JSON nests deeper than the limit of {}", max_json_depth));
    }
  }

  ondemand::value value;
  ondemand::json_type type;
  std::size_t depth;
};

namespace {

constexpr const char* unclosed = "syntax error: what starts here is cut short, or lacks a bracket";
constexpr const char* lone_value = "found a single value where a trace has an object";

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

std::optional<JsonFault> read_part(std::string_view part, DocumentReader read) {
  ondemand::parser parser;
  ondemand::document_stream documents = parser.iterate_many(part.data(), part.size(), part.size());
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
      JsonCursor::Place top(document.get_value(), 1);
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
          return fault_here(std::format("syntax error: {}", error.what()));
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

}  // namespace

bool JsonCursor::is_object() const {
  return place_->type == ondemand::json_type::object;
}

bool JsonCursor::is_list() const {
  return place_->type == ondemand::json_type::array;
}

bool JsonCursor::is_text() const {
  return place_->type == ondemand::json_type::string;
}

bool JsonCursor::is_null() const {
  return place_->type == ondemand::json_type::null;
}

std::vector<std::string> JsonCursor::shape() const {
  std::vector<std::string> keys;
  ondemand::object object = place_->value.get_object();
  for (ondemand::field field : object) {
    const std::string key = keys.emplace_back(field.escaped_key());
    ondemand::array list;
    ondemand::object first;
    if (field.value().get(list) == simdjson::SUCCESS &&
        list.at(0).get(first) == simdjson::SUCCESS) {
      for (ondemand::field inner : first) {
        keys.push_back(key + "/" + std::string(inner.escaped_key()));
      }
    }
  }
  object.reset().value();
  return keys;
}

void JsonCursor::members(absl::FunctionRef<void(std::string_view, JsonCursor)> visit) const {
  for (ondemand::field field : place_->value.get_object()) {
    const std::string_view key = field.unescaped_key(/*allow_replacement=*/true);
    Place inner(field.value(), place_->depth + 1);
    visit(key, JsonCursor(inner));
  }
}

void JsonCursor::items(absl::FunctionRef<void(JsonCursor)> visit) const {
  for (const ondemand::value item : place_->value.get_array()) {
    Place inner(item, place_->depth + 1);
    visit(JsonCursor(inner));
  }
}

std::string_view JsonCursor::text() const {
  return place_->value.get_string(/*allow_replacement=*/true);
}

Json JsonCursor::value() const {
  ondemand::value& at = place_->value;
  if (is_text()) {
    return text();
  }
  if (is_list()) {
    Json::array_t list;
    items([&](JsonCursor item) { list.push_back(item.value()); });
    return list;
  }
  if (is_object()) {
    std::vector<Member> listed;
    members([&](std::string_view key, JsonCursor part) { listed.emplace_back(key, part.value()); });
    return object_of(listed, [](const Json& /*earlier*/) {});
  }
  if (place_->type == ondemand::json_type::boolean) {
    return at.get_bool().value();
  }
  if (at.is_null()) {
    return nullptr;
  }
  if (std::uint64_t count = 0; at.get(count) == simdjson::SUCCESS) {
    return count;
  }
  std::int64_t integer = 0;
  return at.get(integer) == simdjson::SUCCESS ? Json(integer) : Json(at.get_double().value());
}

Telemetry read_json_documents(std::string text,
                              const std::function<void(JsonCursor, Telemetry&)>& read) {
  if (!simdjson::validate_utf8(text)) {
    text = valid_utf8(text);
  }
  const std::size_t size = text.size();
  const std::string_view whole = std::string_view(text.append(json_padding, ' ')).substr(0, size);
  const auto parts = parts_of(whole.substr(whole.starts_with("\uFEFF") ? 3 : 0));
  std::vector<Telemetry> decoded(parts.size());
  std::vector<std::optional<JsonFault>> faults(parts.size());
  parallel_while(parts.size(), [&](std::size_t at) {
    faults[at] = read_part(parts[at], [&](JsonCursor document) { read(document, decoded[at]); });
    return !faults[at];
  });
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (const std::optional<JsonFault>& fault = faults[at]) {
      const auto line = std::count(whole.data(), parts[at].data() + fault->offset, '\n') + 1;
      throw DecodeError(std::format("line {}: {}", line, fault->reason));
    }
  }
  std::string().swap(text);
  Telemetry all;
  all.spans.reserve(std::transform_reduce(decoded.begin(), decoded.end(), std::size_t{0},
                                          std::plus(),
                                          [](const Telemetry& part) { return part.spans.size(); }));
  for (Telemetry& part : decoded) {
    all.append(std::move(part));
  }
  return all;
}

Json read_json_value(std::string_view text) {
  Telemetry read = read_json_documents(std::string(text), [](JsonCursor object, Telemetry& into) {
    into.langfuse_exports.push_back(object.value());
  });
  if (read.langfuse_exports.size() != 1) {
    throw DecodeError("it is not one JSON object");
  }
  return std::move(read.langfuse_exports.front());
}

Json object_of(std::span<Member> members, absl::FunctionRef<void(const Json&)> replaced) {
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
    } else {
      replaced(std::exchange(earlier->second, std::move(value)));
    }
  }
  return object;
}

}  // namespace conform
