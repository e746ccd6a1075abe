#include "harness/telemetry/encoding.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <format>
#include <functional>
#include <limits>
#include <memory>

#include <zlib.h>

#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

/// The length of the non-ASCII character that starts `text`, or 0 if it is malformed, overlong, a
/// surrogate or past U+10FFFF.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) {
    return 0;
  }
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80U) {
      return 0;
    }
    code = (code << 6U) | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= smallest.at(length) && code <= 0x10FFFF && !surrogate ? length : 0;
}

/// The UTF-16 code unit that the `\uXXXX` at the start of `text` stands for, or else 0.
unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) {
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  }
  return unit;
}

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

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    if (static_cast<unsigned char>(bytes[at]) < 0x80U) {
      ++at;
    } else if (const std::size_t length = character_length(bytes.substr(at))) {
      at += length;
    } else {
      text.append(bytes.substr(copied, at - copied)).append("\xEF\xBF\xBD");
      copied = ++at;
    }
  }
  text.append(bytes.substr(copied));
  return text;
}

std::string parsable_json_text(std::string_view bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr unsigned surrogate_mask = 0xFC00;
  std::string text = valid_utf8(bytes.substr(bytes.starts_with(byte_order_mark) ? 3 : 0));
  const auto half_at = [&](std::size_t at) {
    return escaped_unit(std::string_view(text).substr(at)) & surrogate_mask;
  };
  for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const unsigned half = half_at(at);
    if (half == 0xD800 && half_at(at + 6) == 0xDC00) {
      at += 6;
    } else if (half == 0xD800 || half == 0xDC00) {
      text.replace(at + 2, 4, "fffd");
    }
  }
  return text;
}

std::optional<std::string> inflate_within(std::string_view compressed, std::size_t max_bytes) {
  // The first pass only measures, so that what is past the limit takes no memory.
  std::size_t size = 0;
  inflate_pieces(compressed,
                 [&](std::string_view piece) { return (size += piece.size()) <= max_bytes; });
  if (size > max_bytes) {
    return std::nullopt;
  }
  std::string inflated;
  inflated.reserve(size);
  inflate_pieces(compressed,
                 [&](std::string_view piece) { return inflated.append(piece).size() < size; });
  return inflated;
}

}  // namespace conform
