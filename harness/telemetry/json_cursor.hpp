#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "harness/telemetry/input.hpp"
#include "harness/telemetry/telemetry.hpp"

namespace conform {

/// A value of a JSON text that is parsed as it is read. It can be read once, by the one of
/// `members`, `items`, `text`, `value` and `pass_over` that suits it, and then only while it is
/// being visited. One that does not suit it throws `DecodeError`.
class JsonCursor {
 public:
  struct Place;
  explicit JsonCursor(Place& place) : place_(&place) {}

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_null() const;

  enum class Survey : std::uint8_t { next, enter, stop };
  /// Shows an object's keys in turn, and reads nothing. After `enter` come those of the key's own
  /// object, or of the first item of its list.
  void survey(absl::FunctionRef<Survey(std::string_view)> see) const;

  void members(absl::FunctionRef<void(std::string_view, JsonCursor)> visit) const;
  void items(absl::FunctionRef<void(JsonCursor)> visit) const;
  /// It lasts until the next text is read.
  [[nodiscard]] std::string_view text() const;
  /// Reads a count that is written in digits alone, with or without quotes. Any other value is left
  /// unread.
  [[nodiscard]] std::optional<std::uint64_t> plain_count() const;
  /// The NaN and Infinity that Python writes are read as `double_value` gives them.
  [[nodiscard]] Json value() const;
  /// Adds a string, list or object as it is written, so that it can be searched for secrets.
  void pass_over(std::vector<std::string>& texts) const;

  /// Throws `DecodeError`, saying that the value's key does not hold what is wanted.
  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  Place* place_;
};

/// Reads each object of a text, be they one after another or in lists, on every core. A byte that
/// is not UTF-8 reads as U+FFFD, and so does half of a surrogate pair, which JavaScript writes when
/// it cuts a string. A `DecodeError`, be it for the syntax or from `read`, gets the line.
Telemetry read_json_documents(const Input& input,
                              const std::function<void(JsonCursor, Telemetry&)>& read);

/// The one object of such a text. Throws `DecodeError`.
Json read_json_value(std::string_view text);

/// What `try_parse_json` gives, but sooner. The earlier values of a repeated key are added to
/// `replaced`, unless that is nullptr.
std::optional<Json> json_in_text(std::string_view text,
                                 std::vector<std::string>* replaced = nullptr);

using Member = std::pair<std::string, Json>;

/// Moves the members into an object, in linear time. Of a repeated key the last value stays, as in
/// the SDKs, and each earlier one is added to `replaced`, unless that is nullptr.
Json object_of(std::span<Member> members, std::vector<std::string>* replaced);

}  // namespace conform
