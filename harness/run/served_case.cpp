#include "harness/run/served_case.hpp"

#include <cerrno>
#include <cstdlib>
#include <format>
#include <fstream>
#include <system_error>

#include <poll.h>

#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"
#include "harness/process/interruption.hpp"
#include "harness/run/evidence_folder.hpp"
#include "harness/run/messages.hpp"

namespace conform::run {
namespace {

/// A person is at the other end, and the file may be written through a container's mount, where
/// change notifications do not arrive. So this is the one place that looks again and again.
constexpr int look_again_ms = 100;

constexpr const char* requests_file = "requests.jsonl";
constexpr const char* replies_file = "replies.jsonl";

std::filesystem::path new_temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "conform-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  }
  return name;
}

/// The file's lines, without blank ones or a last one that is still being written.
std::vector<std::string> finished_lines(const std::filesystem::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (stream.eof() ? try_parse_json(line).has_value() : !line.empty()) {
      lines.push_back(line);
    }
  }
  return lines;
}

}  // namespace

ServedCase::ServedCase(const plan::Lowered& lowered, std::filesystem::path folder,
                       std::ostream& instructions)
    : description_{.features = {lowered.features.begin(), lowered.features.end()},
                   .capabilities = lowered.required_capabilities},
      folder_(folder.empty() ? new_temporary_folder() : std::move(folder)),
      instructions_(instructions) {
  const std::filesystem::path requests = folder_ / requests_file;
  const std::filesystem::path replies = folder_ / replies_file;
  if (is_someone_elses(requests, R"(^\{"id":0,"hello":)")) {
    refuse_to_overwrite(requests);
  }
  // An adapter may have written anything in answer to earlier requests.
  if (!std::filesystem::exists(requests) &&
      is_someone_elses(replies, R"(^\{\s*"id":\s*0,\s*"hello")")) {
    refuse_to_overwrite(replies);
  }
}

Json ServedCase::run(const Json& plan) {
  const std::filesystem::path requests = folder_ / requests_file;
  const std::filesystem::path replies = folder_ / replies_file;
  std::filesystem::remove(replies);
  replace_file(requests, std::format("{}\n{}\n", hello_line(), plan_line(1, plan)));
  instructions_ << std::format(
                       "The plan is written and its mocks are up. Run your adapter as\n\n"
                       "  ADAPTER < {} > {}\n\nWaiting for its reply; Ctrl-C gives up.\n",
                       shell_word(requests.string()), shell_word(replies.string()))
                << std::flush;
  while (true) {
    for (const std::string& line : finished_lines(replies)) {
      if (member(try_parse_json(line).value_or(nullptr), "id") != 0) {
        return read_reply(line, 1, plan);
      }
      description_ = read_greeting(line);
    }
    pollfd stop_request{.fd = interruption_descriptor(), .events = POLLIN, .revents = 0};
    if (poll(&stop_request, 1, look_again_ms) > 0) {
      throw Interrupted{};
    }
  }
}

}  // namespace conform::run
