#include "harness/check/trace_files.hpp"

#include <array>
#include <cerrno>
#include <format>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/check/saved_run.hpp"
#include "harness/process/descriptor.hpp"
#include "harness/telemetry/readers.hpp"

namespace conform::check {
namespace {

[[noreturn]] void refuse_size() {
  throw DecodeError(std::format("it is past the limit of {} bytes", max_trace_file_bytes));
}

Telemetry read_trace_file(const std::string& file) {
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
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(input.number(), 0, SEEK_CUR) == 0) {
    return read_telemetry(Input(input.number(), static_cast<std::size_t>(status.st_size)));
  }
  std::string bytes;
  std::array<char, 65536> block{};
  while (const ssize_t count = read(input.number(), block.data(), block.size())) {
    if (count < 0) {
      throw DecodeError(std::generic_category().message(errno));
    }
    if (bytes.append(block.data(), static_cast<std::size_t>(count)).size() > max_trace_file_bytes) {
      refuse_size();
    }
  }
  return read_telemetry(std::move(bytes));
}

std::size_t size_of(const Telemetry& read) {
  return read.spans.size() + read.logs.size() + read.langfuse_events.size() +
         read.langfuse.traces.size();
}

}  // namespace

Traffic read_trace_files(const std::vector<std::string>& files, Gathered& gathered) {
  Traffic traffic;
  for (const std::string& file : files) {
    const std::string name = file == "-" ? "standard input" : file;
    try {
      Traffic read{read_trace_file(file)};
      if (size_of(read) == 0) {
        gathered.notes.push_back(name + " holds no span or log record.");
      }
      std::string_view source;
      if (files.size() > 1) {
        source = file == "-" ? std::string_view("stdin") : file;
        read.set_source(source);
      }
      restore_saved_run(read, gathered);
      for (Exchange& request : read.requests) {
        traffic.requests.emplace_back(std::move(request)).source = source;
      }
      traffic.append(std::move(read));
    } catch (const DecodeError& error) {
      throw std::runtime_error(name + ": " + error.what());
    }
  }
  require_all_pages(traffic.pages);
  drop_repeated_spans(traffic.spans);
  return traffic;
}

}  // namespace conform::check
