#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace conform {

/// The text of an id, held in place. A string of that length would take a block of the heap.
template <std::size_t Digits, std::size_t Room = Digits>
class Id {
 public:
  static constexpr std::size_t digits = Digits;

  Id() = default;
  /// Throws std::length_error for a text that has no room.
  Id(std::string_view text) : size_(static_cast<std::uint8_t>(text.size())) {
    if (text.size() > Room) {
      throw std::length_error("an id is too long");
    }
    std::ranges::copy(text, letters_.begin());
  }
  Id(const std::string& text) : Id(std::string_view(text)) {}
  Id(const char* text) : Id(std::string_view(text)) {}

  /// In lower case and with its leading zeros, or empty if it is all zeros. Nothing if what is
  /// written is too long, or is not hex.
  static std::optional<Id> from_hex(std::string_view written) {
    if (written.size() > Digits) {
      return std::nullopt;
    }
    Id id;
    std::fill_n(id.letters_.begin(), Digits, '0');
    std::ranges::copy(written, id.letters_.begin() + (Digits - written.size()));
    unsigned char others = 0;
    unsigned char bits = 0;
    for (std::size_t at = 0; at < Digits; ++at) {
      // Without branches or tables, so that the compiler can take many digits at once.
      const auto digit = static_cast<unsigned char>(id.letters_[at]);
      const auto lower = static_cast<unsigned char>(digit | 0x20U);
      others |= static_cast<unsigned char>(static_cast<unsigned char>(digit - '0') >= 10) &
                static_cast<unsigned char>(static_cast<unsigned char>(lower - 'a') >= 6);
      bits |= static_cast<unsigned char>(digit - '0');
      id.letters_[at] = static_cast<char>(lower);
    }
    id.size_ = bits != 0 ? Digits : 0;
    return others == 0 ? std::optional(id) : std::nullopt;
  }

  operator std::string_view() const { return {letters_.data(), size_}; }
  [[nodiscard]] std::string text() const { return {letters_.data(), size_}; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  bool operator==(const std::convertible_to<std::string_view> auto& other) const {
    return std::string_view(*this) == std::string_view(other);
  }

 private:
  std::array<char, Room> letters_{};
  std::uint8_t size_ = 0;
};

using TraceId = Id<32>;
/// It has room for the suffix that tells the halves of a shared Zipkin span apart.
using SpanId = Id<16, 23>;

}  // namespace conform
