#include "harness/process/line_process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <format>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <poll.h>

#include "harness/process/interruption.hpp"

namespace conform {
namespace {

/// Enough for a long stack trace, and small enough to keep for each of thousands of cases.
constexpr std::size_t standard_error_kept = std::size_t{16} * 1024;
/// What a pipe holds, so that one read empties it.
constexpr std::size_t pipe_capacity = std::size_t{64} * 1024;

struct PipeEnds {
  Descriptor reader;
  Descriptor writer;
};

PipeEnds make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor without_blocking(Descriptor descriptor) {
  fcntl(descriptor.number(), F_SETFL, O_NONBLOCK);
  return descriptor;
}

/// Appends what is waiting in a pipe, and says whether anything was. Closes the pipe at its end.
bool read_waiting(Descriptor& pipe, std::string& text) {
  std::array<char, pipe_capacity> block;  // NOLINT(*-member-init): read() fills what is used
  const ssize_t count = read(pipe.number(), block.data(), block.size());
  if (count > 0) {
    text.append(block.data(), static_cast<std::size_t>(count));
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    pipe = Descriptor();
  }
  return count > 0;
}

/// Writes as much as the pipe takes. What a closed pipe refuses is dropped.
void write_what_fits(const Descriptor& pipe, std::string_view& unsent) {
  const ssize_t count = write(pipe.number(), unsent.data(), unsent.size());
  if (count >= 0) {
    unsent.remove_prefix(static_cast<std::size_t>(count));
  } else if (errno != EAGAIN && errno != EINTR) {
    unsent = {};
  }
}

pollfd watch(int descriptor, short events = POLLIN) {
  return {.fd = descriptor, .events = events, .revents = 0};
}

void drop_leading_blanks(std::string& text) {
  text.erase(0, text.find_first_not_of(" \t\r\n"));
}

}  // namespace

LineProcess::LineProcess(std::vector<std::string> arguments, const Variables& environment) {
  // A child that dies while it is being written to must not take this process with it.
  std::signal(SIGPIPE, SIG_IGN);
  PipeEnds input = make_pipe();
  PipeEnds output = make_pipe();
  PipeEnds errors = make_pipe();
  child_.emplace(std::move(arguments), environment,
                 std::array{input.reader.number(), output.writer.number(), errors.writer.number()});
  input_ = without_blocking(std::move(input.writer));
  output_ = without_blocking(std::move(output.reader));
  errors_ = without_blocking(std::move(errors.reader));
}

LineProcess::Answer LineProcess::exchange(std::string line, Clock::time_point deadline,
                                          std::size_t limit) {
  line += '\n';
  std::string_view unsent = line;
  std::size_t searched = 0;
  const auto give_up = [this](Ending ending) { return Answer{ending, std::exchange(unread_, {})}; };
  while (true) {
    drop_leading_blanks(unread_);
    const std::size_t end = unread_.find('\n', searched);
    searched = unread_.size();
    if (std::min(end, unread_.size()) > limit) {
      return give_up(Ending::too_long);
    }
    if (end != std::string::npos) {
      Answer answer{Ending::line, unread_.substr(0, end)};
      unread_ = unread_.substr(end + 1);
      return answer;
    }
    if (!output_.is_open()) {
      return give_up(Ending::exited);
    }
    if (Clock::now() >= deadline) {
      return give_up(Ending::timed_out);
    }
    std::array watched{watch(interruption_descriptor()), watch(errors_.number()),
                       watch(unsent.empty() ? -1 : input_.number(), POLLOUT),
                       watch(output_.number())};
    child_->wait_for_event(watched, deadline);
    const auto& [stop_request, errors, input, output] = watched;
    if (stop_request.revents != 0) {
      return give_up(Ending::interrupted);
    }
    if (errors.revents != 0) {
      read_standard_error();
    }
    if (input.revents != 0) {
      write_what_fits(input_, unsent);
    }
    // A process that the child started may hold its output open.
    const bool exited = output.revents == 0 && has_exited();
    if (!read_waiting(output_, unread_) && exited) {
      return give_up(Ending::exited);
    }
  }
}

std::string LineProcess::take_stray_output() {
  read_waiting(output_, unread_);
  drop_leading_blanks(unread_);
  return std::exchange(unread_, {});
}

void LineProcess::read_standard_error() {
  read_waiting(errors_, standard_error_);
  if (standard_error_.size() > standard_error_kept) {
    const std::size_t excess = standard_error_.size() - standard_error_kept;
    standard_error_.erase(0, excess);
    standard_error_dropped_ += excess;
  }
}

std::string LineProcess::take_standard_error() {
  read_standard_error();
  std::string text = std::exchange(standard_error_, {});
  if (const std::size_t dropped = std::exchange(standard_error_dropped_, 0); dropped > 0) {
    return std::format("[{} earlier bytes left out]\n{}", dropped, text);
  }
  return text;
}

std::string LineProcess::stop(std::chrono::milliseconds grace) {
  input_ = Descriptor();
  const Clock::time_point deadline = Clock::now() + grace;
  while (!has_exited() && Clock::now() < deadline) {
    std::array watched{watch(errors_.number())};
    child_->wait_for_event(watched, deadline);
    read_standard_error();
  }
  const bool left_by_itself = has_exited();
  const Exit exit = child_->kill();
  return !left_by_itself && exit.signal == SIGKILL ? "closed its standard output" : exit.text();
}

}  // namespace conform
