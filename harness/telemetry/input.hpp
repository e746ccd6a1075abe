#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace conform {

/// The bytes that a reader is given. The JSON parser may look at `padding` more after them.
class Input {
 public:
  static constexpr std::size_t padding = 64;

  /// Copies the bytes, unless they have room for the padding.
  explicit Input(std::string bytes);
  /// Maps a file that is not empty. Throws `DecodeError`.
  Input(int descriptor, std::size_t size);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Gives back the memory of a part of a mapped file. The part can still be read.
  void release(std::string_view part) const;

 private:
  std::string held_;
  std::string_view bytes_;
  char* mapping_ = nullptr;
};

}  // namespace conform
