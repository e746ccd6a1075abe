#include "harness/check/trace_files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <format>
#include <iterator>
#include <memory>
#include <system_error>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "harness/process/descriptor.hpp"
#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform::check {
namespace {

/// About two million spans, which take several times this much memory.
constexpr std::size_t max_trace_file_bytes = std::size_t{2} << 30U;

/// How much of a file's start tells its kind.
constexpr std::size_t telling_bytes = 1024;
constexpr std::string_view gzip_start = "\x1F\x8B";

/// First bytes that give away what cannot be read, and what to say of it.
constexpr auto refused_starts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\x28\xB5\x2F\xFD", "it is compressed with zstd; pipe it through `zstd -dc`"},
    {"PK\x03\x04", "it is a zip archive; unpack it"},
    {"\xFF\xFE", "it is UTF-16; save it as UTF-8"},
    {"\xFE\xFF", "it is UTF-16; save it as UTF-8"},
});

[[noreturn]] void refuse_size() {
  throw DecodeError(std::format("it is past the limit of {} bytes", max_trace_file_bytes));
}

std::string read_all_of(const std::string& file) {
  const Descriptor input(file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY));
  struct stat status{};
  if (!input.is_open() || fstat(input.number(), &status) != 0) {
    throw DecodeError(std::generic_category().message(errno));
  }
  if (S_ISDIR(status.st_mode)) {
    throw DecodeError("it is a folder; name the files in it");
  }
  if (std::cmp_greater(status.st_size, max_trace_file_bytes)) {
    refuse_size();
  }
  std::string bytes;
  bytes.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 65536> block{};
  while (const ssize_t count = read(input.number(), block.data(), block.size())) {
    if (count < 0) {
      throw DecodeError(std::generic_category().message(errno));
    }
    if (bytes.append(block.data(), static_cast<std::size_t>(count)).size() > max_trace_file_bytes) {
      refuse_size();
    }
  }
  return bytes;
}

/// Both may start with a line feed and a brace, but protobuf's tags are control characters.
bool is_protobuf(std::string_view bytes) {
  return (bytes.starts_with('\n') || bytes.starts_with('\0')) &&
         std::ranges::any_of(bytes.substr(0, telling_bytes), [](unsigned char byte) {
           return byte < ' ' && !absl::ascii_isspace(byte);
         });
}

void add_telemetry(Telemetry more, Traces& traces) {
  Telemetry all{std::move(traces.traffic.spans), std::move(traces.traffic.logs),
                std::move(traces.traffic.passed_over)};
  all.append(std::move(more));
  traces.traffic.spans = std::move(all.spans);
  traces.traffic.logs = std::move(all.logs);
  traces.traffic.passed_over = std::move(all.passed_over);
}

/// A message does not say which signal it holds, but a log record cannot be read as a span.
Telemetry decode_either_signal(std::string_view message) {
  try {
    return decode_otlp_protobuf(message, Signal::traces);
  } catch (const DecodeError& as_traces) {
    try {
      return decode_otlp_protobuf(message, Signal::logs);
    } catch (const DecodeError&) {
      throw as_traces;
    }
  }
}

/// The Collector's file exporter puts the length of each message before it, in four bytes.
void read_framed_protobuf(std::string_view bytes, Traces& traces) {
  constexpr std::size_t prefix = 4;
  while (!bytes.empty()) {
    std::size_t length = 0;
    for (const char byte : bytes.substr(0, prefix)) {
      length = (length << 8U) | static_cast<unsigned char>(byte);
    }
    if (prefix + length > bytes.size()) {
      throw DecodeError("not OTLP in length-prefixed protobuf: it ends in the middle of a message");
    }
    add_telemetry(decode_either_signal(bytes.substr(prefix, length)), traces);
    bytes.remove_prefix(prefix + length);
  }
}

bool is_langfuse_data(const Json& document) {
  const bool is_empty_page = member(document, "data") == Json::array() && document.contains("meta");
  return is_langfuse_export(document) || member(document, "batch").is_array() || is_empty_page;
}

/// The one document or the lines of the text, if the first is Langfuse's.
std::vector<Json> langfuse_documents(std::string_view bytes) {
  const std::string text = parsable_json_text(bytes);
  std::vector<Json> documents;
  if (std::optional<Json> whole = try_parse_json(text)) {
    if (is_langfuse_data(*whole)) {
      documents.push_back(std::move(*whole));
    }
    return documents;
  }
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    std::optional<Json> document = try_parse_json(line);
    if (document && is_langfuse_data(*document)) {
      documents.push_back(std::move(*document));
    } else if (documents.empty()) {
      break;
    } else {
      throw DecodeError(std::format(
          "line {} is not Langfuse's JSON, as those before it are",
          std::count(std::to_address(text.begin()), std::to_address(line.begin()), '\n') + 1));
    }
  }
  return documents;
}

void read_json(std::string_view bytes, Traces& traces) {
  try {
    add_telemetry(decode_otlp_json(bytes), traces);
  } catch (const DecodeError&) {
    std::vector<Json> documents = langfuse_documents(bytes);
    if (documents.empty()) {
      throw;
    }
    for (Json& document : documents) {
      if (is_langfuse_export(document)) {
        read_langfuse_export(document, traces.exported);
        traces.langfuse_exports.push_back(std::move(document));
      } else if (document.contains("batch")) {
        std::ranges::move(document["batch"], std::back_inserter(traces.traffic.langfuse_events));
      }
    }
  }
}

std::size_t size_of(const Traces& traces) {
  return traces.traffic.spans.size() + traces.traffic.logs.size() +
         traces.traffic.langfuse_events.size() + traces.langfuse_exports.size();
}

}  // namespace

void read_trace_bytes(std::string bytes, Traces& traces) {
  if (bytes.starts_with(gzip_start)) {
    std::optional<std::string> inflated = inflate_within(bytes, max_trace_file_bytes);
    if (!inflated) {
      refuse_size();
    }
    bytes = std::move(*inflated);
  }
  for (const auto& [start, refusal] : refused_starts) {
    if (bytes.starts_with(start)) {
      throw DecodeError(std::string(refusal));
    }
  }
  if (!is_protobuf(bytes)) {
    read_json(bytes, traces);
  } else if (bytes.starts_with('\0')) {
    read_framed_protobuf(bytes, traces);
  } else {
    add_telemetry(decode_either_signal(bytes), traces);
  }
}

Traces read_trace_files(const std::vector<std::string>& files, std::vector<std::string>& notes) {
  Traces traces;
  for (const std::string& file : files) {
    const std::string name = file == "-" ? "standard input" : file;
    const std::size_t before = size_of(traces);
    try {
      read_trace_bytes(read_all_of(file), traces);
    } catch (const DecodeError& error) {
      throw std::runtime_error(name + ": " + error.what());
    }
    if (size_of(traces) == before) {
      notes.push_back(name + " holds no span or log record.");
    }
  }
  return traces;
}

}  // namespace conform::check
