#include "harness/telemetry/readers.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <format>
#include <optional>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "harness/telemetry/backends/backends.hpp"
#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

/// A format of JSON documents.
struct JsonFormat {
  std::string_view name;
  /// Each word gives the format away: a key, or keys joined by `+` that must all be there.
  std::string_view signs;
  /// nullptr for a format that is only refused by name.
  void (*read)(JsonCursor, Telemetry&) = nullptr;
  std::string_view remedy = "export the spans with an OTLP exporter";
};

constexpr auto json_formats = std::to_array<JsonFormat>({
    {"OTLP/JSON", "resourceSpans resourceLogs resourceMetrics scopeSpans", read_otlp_json},
    {"Tempo's format", "batches", read_tempo},
    {"Jaeger's format", "traceID+spans traceID+operationName", read_jaeger},
    {"Zipkin's format", "localEndpoint+traceId traceId+id+timestamp+duration", read_zipkin},
    {"a Langfuse export",
     "observations parentObservationId parent_observation_id id+type+startTime id+type+start_time "
     "bookmarked+timestamp data_type+observation_id data+meta",
     read_langfuse_export},
    {"a Langfuse ingestion batch", "batch", read_langfuse_batch},
    {"a list of spans in a format of its own", "context+parent"},
    {"the format of Python's console exporter or of Phoenix",
     "context+start_time context.span_id data+next_cursor", read_python_spans},
    {"a LangSmith run", "run_type dotted_order runs", nullptr,
     "set LANGSMITH_OTEL_ENABLED=true and run the program under `conform check --`"},
    {"the output of Go's stdout exporter", "SpanContext"},
    {"Zipkin's format of version 1", "binaryAnnotations", nullptr, "download it from /api/v2"},
    {"Chrome's trace format", "traceEvents"},
    {"a list of spans in a format of its own",
     "spans spanId span_id traceId trace_id name+startTime name+start_time name+start"},
    {"the reply of a query API", "data"},
});

/// The keys inside these count as the document's own.
constexpr std::array<std::string_view, 4> wrapper_keys{"data", "spans", "trace", "result"};

/// The signs of all formats, with a bit for each key.
struct FormatSigns {
  using Keys = std::bitset<64>;
  absl::flat_hash_map<std::string_view, std::size_t> bits;
  std::vector<std::pair<Keys, const JsonFormat*>> signs;

  FormatSigns() {
    for (const JsonFormat& format : json_formats) {
      for (const std::string_view sign : absl::StrSplit(format.signs, ' ')) {
        Keys& keys = signs.emplace_back(Keys(), &format).first;
        for (const std::string_view key : absl::StrSplit(sign, '+')) {
          keys.set(bits.try_emplace(key, bits.size()).first->second);
        }
      }
    }
  }

  [[nodiscard]] const JsonFormat* first_shown_by(Keys seen) const {
    const auto found = std::ranges::find_if(
        signs, [&](const auto& sign) { return (sign.first & seen) == sign.first; });
    return found != signs.end() ? found->second : nullptr;
  }
};

/// The keys are surveyed only until they show a format that is read. What shows none is left to
/// OTLP's reader to refuse.
const JsonFormat& format_of(JsonCursor document) {
  static const FormatSigns known;
  FormatSigns::Keys seen;
  const JsonFormat* found = nullptr;
  document.survey([&](std::string_view key) {
    if (const auto bit = known.bits.find(key); bit != known.bits.end()) {
      found = known.first_shown_by(seen.set(bit->second));
    }
    if (found != nullptr && found->read != nullptr) {
      return JsonCursor::Survey::stop;
    }
    return std::ranges::count(wrapper_keys, key) > 0 ? JsonCursor::Survey::enter
                                                     : JsonCursor::Survey::next;
  });
  return found != nullptr ? *found : json_formats.front();
}

Telemetry read_json(const Input& input, bool only_otlp) {
  Telemetry read = read_json_documents(input, [&](JsonCursor document, Telemetry& telemetry) {
    const JsonFormat& format = format_of(document);
    const bool is_otlp = format.read == read_otlp_json || format.read == read_tempo;
    if (format.read == nullptr || (only_otlp && !is_otlp)) {
      throw DecodeError(std::format("this is {}; {}", format.name, format.remedy));
    }
    format.read(document, telemetry);
  });
  join_shared_zipkin_spans(read.spans);
  return read;
}

/// First bytes that give away what cannot be read, and what to say of it.
constexpr auto refused_starts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PK\x03\x04", "it is a zip archive; unpack it"},
    {"PAR1", "it is Parquet; export it as JSON or JSON Lines"},
    {"\xFF\xFE", "it is UTF-16; save it as UTF-8"},
    {"\xFE\xFF", "it is UTF-16; save it as UTF-8"},
});

/// Both may start with a line feed and a brace, but protobuf's tags are control characters.
bool is_protobuf(std::string_view bytes) {
  constexpr std::size_t telling_bytes = 1024;
  return bytes.starts_with('\n') &&
         std::ranges::any_of(bytes.substr(0, telling_bytes), [](unsigned char byte) {
           return byte < ' ' && !absl::ascii_isspace(byte);
         });
}

/// Takes what it inflates off `allowance`.
std::string inflated(std::string_view compressed, std::size_t& allowance) {
  std::optional<std::string> bytes = inflate_within(compressed, allowance);
  if (!bytes) {
    throw DecodeError(std::format("it inflates past the limit of {} bytes", max_trace_file_bytes));
  }
  allowance -= bytes->size();
  return std::move(*bytes);
}

/// The Collector's file exporter puts each message after its length in four bytes, unless it is
/// plain JSON. It compresses each by itself.
Telemetry read_frames(const Input& input, std::size_t allowance) {
  constexpr std::size_t prefix = 4;
  Telemetry telemetry;
  std::string_view rest = input.bytes();
  for (std::size_t number = 1; !rest.empty(); ++number) {
    std::size_t length = 0;
    for (const char byte : rest.substr(0, prefix)) {
      length = (length << 8U) | static_cast<unsigned char>(byte);
    }
    try {
      if (prefix + length > rest.size()) {
        throw DecodeError("it ends in the middle");
      }
      const std::string_view frame = rest.substr(prefix, length);
      std::string message = is_compressed(frame) ? inflated(frame, allowance) : std::string(frame);
      telemetry.append(message.starts_with('{') ? read_json(Input(std::move(message)), true)
                                                : decode_otlp_protobuf(message));
    } catch (const DecodeError& error) {
      throw DecodeError(std::format("length-prefixed message {}: {}", number, error.what()));
    }
    rest.remove_prefix(prefix + length);
  }
  return telemetry;
}

Telemetry read_inflated(const Input& input, std::size_t allowance) {
  const std::string_view bytes = input.bytes();
  for (const auto& [start, refusal] : refused_starts) {
    if (bytes.starts_with(start)) {
      throw DecodeError(std::string(refusal));
    }
  }
  if (!bytes.empty() && static_cast<unsigned char>(bytes.front()) < '\t') {
    return read_frames(input, allowance);
  }
  return is_protobuf(bytes) ? decode_otlp_protobuf(bytes) : read_json(input, false);
}

}  // namespace

Telemetry read_telemetry(const Input& input) {
  std::size_t allowance = max_trace_file_bytes;
  if (!is_compressed(input.bytes())) {
    return read_inflated(input, allowance);
  }
  const Input plain(inflated(input.bytes(), allowance));
  return read_inflated(plain, allowance);
}

Telemetry read_telemetry(std::string bytes) {
  return read_telemetry(Input(std::move(bytes)));
}

Telemetry decode_otlp_json(std::string_view text) {
  try {
    return read_json(Input(std::string(text)), true);
  } catch (const DecodeError& error) {
    throw DecodeError(std::format("not OTLP/JSON: {}", error.what()));
  }
}

}  // namespace conform
