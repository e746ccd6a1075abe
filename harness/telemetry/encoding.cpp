#include "harness/telemetry/encoding.hpp"

#include <array>
#include <format>
#include <functional>
#include <limits>
#include <memory>

#include <zlib.h>
#include <zstd.h>

#include "harness/telemetry/input.hpp"
#include "harness/telemetry/telemetry.hpp"

namespace conform {
namespace {

constexpr std::string_view zstd_start = "\x28\xB5\x2F\xFD";

/// Is given each inflated piece, until it returns false.
using PieceTaker = std::function<bool(std::string_view)>;

[[noreturn]] void refuse_damaged(const char* reason) {
  throw DecodeError(std::format("the compressed data is damaged ({})",
                                reason != nullptr ? reason : "it ends early"));
}

void inflate_zstd(std::string_view compressed, const PieceTaker& take) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::array<char, 65536> piece{};
  ZSTD_inBuffer rest{compressed.data(), compressed.size(), 0};
  for (std::size_t awaited = 1; awaited != 0 || rest.pos < rest.size;) {
    ZSTD_outBuffer room{piece.data(), piece.size(), 0};
    awaited = ZSTD_decompressStream(context.get(), &room, &rest);
    if (ZSTD_isError(awaited) != 0) {
      refuse_damaged(ZSTD_getErrorName(awaited));
    }
    if (awaited != 0 && rest.pos == rest.size && room.pos < room.size) {
      refuse_damaged(nullptr);
    }
    if (!take({piece.data(), room.pos})) {
      return;
    }
  }
}

void inflate_zlib(std::string_view compressed, const PieceTaker& take) {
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
      refuse_damaged(stream.msg);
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

bool is_compressed(std::string_view bytes) {
  return bytes.starts_with("\x1F\x8B") || bytes.starts_with(zstd_start);
}

std::optional<std::string> inflate_within(std::string_view compressed, std::size_t max_bytes) {
  const auto inflate_pieces = compressed.starts_with(zstd_start) ? inflate_zstd : inflate_zlib;
  // The first pass only measures, so that what is past the limit takes no memory.
  std::size_t size = 0;
  inflate_pieces(compressed,
                 [&](std::string_view piece) { return (size += piece.size()) <= max_bytes; });
  if (size > max_bytes) {
    return std::nullopt;
  }
  std::string inflated;
  inflated.reserve(size + Input::padding);
  inflate_pieces(compressed,
                 [&](std::string_view piece) { return inflated.append(piece).size() < size; });
  return inflated;
}

}  // namespace conform
