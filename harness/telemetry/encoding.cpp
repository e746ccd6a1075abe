#include "harness/telemetry/encoding.hpp"

#include <array>
#include <format>
#include <functional>
#include <limits>
#include <memory>

#include <zlib.h>

#include "harness/telemetry/json_cursor.hpp"

namespace conform {
namespace {

/// Hands each inflated piece to `take`, until that returns false.
void inflate_pieces(std::string_view compressed,
                    const std::function<bool(std::string_view)>& take) {
  constexpr int gzip_or_zlib = MAX_WBITS + 32;
  z_stream stream{};
  if (compressed.size() > std::numeric_limits<uInt>::max() ||
      inflateInit2(&stream, gzip_or_zlib) != Z_OK) {
    throw DecodeError("the compressed data is too large to inflate");
  }
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> release(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(compressed.data()));
  stream.avail_in = static_cast<uInt>(compressed.size());

  std::array<char, 65536> piece{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw DecodeError(std::format("the compressed data is damaged ({})",
                                    stream.msg != nullptr ? stream.msg : "it ends early"));
    }
    if (!take({piece.data(), piece.size() - stream.avail_out})) {
      return;
    }
    if (status == Z_STREAM_END) {
      if (stream.avail_in == 0) {
        return;
      }
      inflateReset(&stream);
    }
  }
}

}  // namespace

std::optional<std::string> inflate_within(std::string_view compressed, std::size_t max_bytes) {
  // The first pass only measures, so that what is past the limit takes no memory.
  std::size_t size = 0;
  inflate_pieces(compressed,
                 [&](std::string_view piece) { return (size += piece.size()) <= max_bytes; });
  if (size > max_bytes) {
    return std::nullopt;
  }
  std::string inflated;
  inflated.reserve(size + json_padding);
  inflate_pieces(compressed,
                 [&](std::string_view piece) { return inflated.append(piece).size() < size; });
  return inflated;
}

}  // namespace conform
