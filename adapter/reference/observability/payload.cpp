#include "adapter/reference/observability/payload.hpp"

#include <algorithm>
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

void drop_unset_members(Json& record) {
  for (auto entry = record.begin(); entry != record.end();) {
    entry = entry->is_null() ? record.erase(entry) : std::next(entry);
  }
}

void redact_block(Json& block) {
  const Json& source = member(block, "source");
  if (member(source, "type") == "inline") {
    const Json& data = member(source, "base64_data");
    const std::size_t bytes = data.is_string() ? data.get_ref<const std::string&>().size() : 0;
    block["source"] = {{"type", "inline_redacted"}, {"byte_count", bytes}};
  }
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

Json redact_messages(Json messages) {
  for (Json& message : messages) {
    if (!message.is_object()) {
      continue;
    }
    drop_unset_members(message);
    if (member(message, "content").is_array()) {
      std::for_each(message["content"].begin(), message["content"].end(), redact_block);
    }
  }
  return messages;
}

}  // namespace conform::observability
