#include "adapter/reference/ensemble/traceparent.hpp"

#include <algorithm>
#include <span>

#include <absl/strings/escaping.h>
#include <re2/re2.h>

namespace conform::ensemble {
namespace {

std::string hex_digits(std::span<const std::uint8_t> id) {
  return absl::BytesToHexString(std::string(id.begin(), id.end()));
}

}  // namespace

std::string trace_id_of(const observability::SpanContext& span) {
  return hex_digits(span.trace_id);
}

std::string traceparent_of(const observability::SpanContext& span) {
  return "00-" + trace_id_of(span) + "-" + hex_digits(span.span_id) + "-01";
}

std::optional<observability::SpanContext> parse_traceparent(std::string_view header) {
  static const RE2 form("00-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}");
  std::string trace_hex;
  std::string span_hex;
  std::string trace_id;
  std::string span_id;
  if (!RE2::FullMatch(header, form, &trace_hex, &span_hex) ||
      !absl::HexStringToBytes(trace_hex, &trace_id) ||
      !absl::HexStringToBytes(span_hex, &span_id)) {
    return std::nullopt;
  }
  observability::SpanContext span;
  std::ranges::copy(trace_id, span.trace_id.begin());
  std::ranges::copy(span_id, span.span_id.begin());
  return span;
}

}  // namespace conform::ensemble
