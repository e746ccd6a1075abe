#include "harness/telemetry/readers.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <optional>

#include <absl/strings/ascii.h>

#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

/// A format of JSON documents.
struct JsonFormat {
  std::string_view name;
  /// Each of these, in `JsonCursor::shape`, gives the format away.
  std::vector<std::string_view> keys;
  /// nullptr for a format that is only refused by name.
  void (*read)(JsonCursor, Telemetry&) = nullptr;
};

/// The first that fits a document reads it. What none fits is left to OTLP's reader to refuse.
const JsonFormat& format_of(JsonCursor document) {
  static const auto formats = std::to_array<JsonFormat>({
      {"OTLP/JSON", {"resourceSpans", "resourceLogs", "scopeSpans", "batches"}, read_otlp_json},
      {"Jaeger's format", {"traceID", "data/traceID"}},
      {"a Langfuse export",
       {"observations", "startTime", "data/startTime", "data/observations", "meta"},
       read_langfuse_export},
      {"a Langfuse ingestion batch", {"batch"}, read_langfuse_batch},
      {"the output of Python's console exporter", {"context"}},
      {"the output of Go's stdout exporter", {"SpanContext"}},
      {"Zipkin's format", {"localEndpoint"}},
      {"the reply of a query API", {"data"}},
      {"Chrome's trace format", {"traceEvents"}},
  });
  const std::vector<std::string> shape = document.shape();
  const auto* const found = std::ranges::find_if(formats, [&](const JsonFormat& format) {
    return std::ranges::find_first_of(shape, format.keys) != shape.end();
  });
  return found != formats.end() ? *found : formats.front();
}

Telemetry read_json(std::string text, bool only_otlp) {
  return read_json_documents(std::move(text), [&](JsonCursor document, Telemetry& telemetry) {
    const JsonFormat& format = format_of(document);
    if (format.read == nullptr || (only_otlp && format.read != read_otlp_json)) {
      throw DecodeError(
          std::format("this is {}; export the spans with an OTLP exporter", format.name));
    }
    format.read(document, telemetry);
  });
}

/// First bytes that give away what cannot be read, and what to say of it.
constexpr auto refused_starts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\x28\xB5\x2F\xFD", "it is compressed with zstd; pipe it through `zstd -dc`"},
    {"PK\x03\x04", "it is a zip archive; unpack it"},
    {"\xFF\xFE", "it is UTF-16; save it as UTF-8"},
    {"\xFE\xFF", "it is UTF-16; save it as UTF-8"},
});

/// Both may start with a line feed and a brace, but protobuf's tags are control characters.
bool is_protobuf(std::string_view bytes) {
  constexpr std::size_t telling_bytes = 1024;
  return (bytes.starts_with('\n') || bytes.starts_with('\0')) &&
         std::ranges::any_of(bytes.substr(0, telling_bytes), [](unsigned char byte) {
           return byte < ' ' && !absl::ascii_isspace(byte);
         });
}

}  // namespace

Telemetry read_telemetry(std::string bytes) {
  if (bytes.starts_with("\x1F\x8B")) {
    std::optional<std::string> inflated = inflate_within(bytes, max_trace_file_bytes);
    if (!inflated) {
      throw DecodeError(
          std::format("it inflates past the limit of {} bytes", max_trace_file_bytes));
    }
    bytes = std::move(*inflated);
  }
  for (const auto& [start, refusal] : refused_starts) {
    if (bytes.starts_with(start)) {
      throw DecodeError(std::string(refusal));
    }
  }
  return is_protobuf(bytes) ? decode_otlp_protobuf_file(bytes) : read_json(std::move(bytes), false);
}

Telemetry decode_otlp_json(std::string_view text) {
  try {
    return read_json(std::string(text), true);
  } catch (const DecodeError& error) {
    throw DecodeError(std::format("not OTLP/JSON: {}", error.what()));
  }
}

}  // namespace conform
