#include "adapter/reference/observability/payload.hpp"

#include <cstdint>
#include <format>

#include "adapter/reference/runtime/error.hpp"

namespace conform::observability {
namespace {

constexpr std::int64_t default_cap = 65'536;
/// Leaves room for the marker and a useful preview.
constexpr std::int64_t minimum_cap = 256;

std::size_t checked_cap(std::int64_t bytes) {
  if (bytes < minimum_cap) {
    throw reference::Error(
        "ValueError", "",
        std::format("payload_byte_cap is {}: it must be at least {}", bytes, minimum_cap));
  }
  return static_cast<std::size_t>(bytes);
}

bool continues_code_point(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace

PayloadCap::PayloadCap(const Json& observer)
    : bytes_(checked_cap(observer.value("payload_byte_cap", default_cap))) {}

std::string PayloadCap::truncate(std::string text) const {
  if (fits(text)) {
    return text;
  }
  const std::string marker = std::format("…[truncated, {} bytes total]", text.size());
  std::size_t kept = bytes_ - marker.size();
  while (kept > 0 && continues_code_point(text[kept])) {
    --kept;
  }
  text.resize(kept);
  return text + marker;
}

}  // namespace conform::observability
