#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "harness/telemetry/telemetry.hpp"

namespace conform {

/// A value of a JSON text that is parsed as it is read. It can be read once, by the one of
/// `members`, `items`, `text` and `value` that suits it, and then only while it is being visited.
class JsonCursor {
 public:
  struct Place;
  explicit JsonCursor(Place& place) : place_(&place) {}

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_null() const;

  /// An object's keys, and as `key/inner` those of the first item of each list. It reads nothing.
  [[nodiscard]] std::vector<std::string> shape() const;

  void members(absl::FunctionRef<void(std::string_view, JsonCursor)> visit) const;
  void items(absl::FunctionRef<void(JsonCursor)> visit) const;
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] Json value() const;

 private:
  Place* place_;
};

/// The room that `read_json_documents` needs after a text, if it is not to copy it.
inline constexpr std::size_t json_padding = 64;

/// Reads each object of a text, be they one after another or in lists, on every core. A byte that
/// is not UTF-8 reads as U+FFFD, and so does half of a surrogate pair, which JavaScript writes when
/// it cuts a string. A `DecodeError`, be it for the syntax or from `read`, gets the line.
Telemetry read_json_documents(std::string text,
                              const std::function<void(JsonCursor, Telemetry&)>& read);

/// The one object of such a text. Throws `DecodeError`.
Json read_json_value(std::string_view text);

using Member = std::pair<std::string, Json>;

/// Moves the members into an object, in linear time. Of a repeated key the last value stays, as in
/// the SDKs, and each earlier one is given to `replaced`.
Json object_of(std::span<Member> members, absl::FunctionRef<void(const Json&)> replaced);

}  // namespace conform
