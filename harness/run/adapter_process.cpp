#include "harness/run/adapter_process.hpp"

#include <algorithm>
#include <format>
#include <system_error>

#include "harness/base/command_keys.hpp"
#include "harness/process/command_environment.hpp"
#include "harness/process/interruption.hpp"
#include "harness/run/messages.hpp"

namespace conform::run {
namespace {

/// A short `--timeout` is meant for cases, not for a JVM or an interpreter starting on a busy host.
constexpr double least_greeting_seconds = 10;
/// Time to write a coverage file or a last stack trace.
constexpr std::chrono::milliseconds leaving_grace{1000};
/// Time for an SDK's exit handlers to export, on a busy host too.
constexpr std::chrono::milliseconds exporting_grace{7000};

}  // namespace

AdapterCommand shell_command(const std::string& text) {
  return {{"/bin/sh", "-c", text}, without_keys(text)};
}

AdapterProcess::AdapterProcess(AdapterCommand command, double timeout_seconds)
    : command_(std::move(command)), timeout_seconds_(timeout_seconds) {}

AdapterProcess::~AdapterProcess() {
  if (process_) {
    process_->stop(leaving_grace);
  }
}

void AdapterProcess::start() {
  if (process_) {
    const std::string stray = process_->take_stray_output();
    if (stray.empty() && !process_->has_exited()) {
      return;
    }
    const std::string ending = discard_process();
    standard_error_ += std::format("[conform: restarted the adapter, which {} after its answer]\n",
                                   stray.empty() ? ending : "printed " + quoted_output(stray));
  }
  try {
    process_.emplace(command_.arguments, adapter_environment(inherited_environment()));
    description_ = read_greeting(
        exchange(hello_line(), std::max(timeout_seconds_, least_greeting_seconds), "the hello"));
    last_id_ = 0;
  } catch (const std::system_error& error) {
    throw AdapterFault(adapter_crash, std::format("cannot start the adapter: {}", error.what()));
  } catch (const AdapterFault&) {
    discard_process();
    throw;
  }
}

Json AdapterProcess::run(const Json& plan) {
  if (!process_) {
    start();
  }
  try {
    const int id = ++last_id_;
    Json reply = read_reply(exchange(plan_line(id, plan), timeout_seconds_, "the plan"), id, plan);
    if (const std::string stray = process_->take_stray_output(); !stray.empty()) {
      throw AdapterFault(protocol_fault,
                         "the adapter went on printing after its answer: " + quoted_output(stray));
    }
    return reply;
  } catch (const AdapterFault&) {
    discard_process();
    throw;
  }
}

void AdapterProcess::let_exit() {
  discard_process(exporting_grace);
}

std::string AdapterProcess::take_standard_error() {
  if (process_) {
    standard_error_ += process_->take_standard_error();
  }
  return std::exchange(standard_error_, {});
}

std::string AdapterProcess::exchange(std::string line, double seconds, std::string_view awaited) {
  const auto allowed =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  LineProcess::Answer answer =
      process_->exchange(std::move(line), Clock::now() + allowed, protocol::max_message_bytes);
  const std::string said =
      answer.text.empty() ? "" : ". It had printed: " + quoted_output(answer.text);
  switch (answer.ending) {
    case LineProcess::Ending::line:
      break;
    case LineProcess::Ending::exited:
      throw AdapterFault(adapter_crash, std::format("the adapter {} before it answered {}{}",
                                                    discard_process(leaving_grace), awaited, said));
    case LineProcess::Ending::timed_out:
      throw AdapterFault(
          adapter_timeout,
          std::format("the adapter did not answer {} within {} s (--timeout); an answer is one "
                      "line, ended and flushed{}",
                      awaited, seconds, said));
    case LineProcess::Ending::too_long:
      throw AdapterFault(protocol_fault,
                         std::format("the adapter's answer passed the limit of {} MiB a line{}",
                                     protocol::max_message_bytes >> 20U, said));
    case LineProcess::Ending::interrupted:
      discard_process();
      throw Interrupted{};
  }
  if (command_.on_answer) {
    command_.on_answer(answer.text);
  }
  return std::move(answer.text);
}

std::string AdapterProcess::discard_process(std::chrono::milliseconds grace) {
  if (!process_) {
    return {};
  }
  std::string ending = process_->stop(grace);
  standard_error_ += process_->take_standard_error();
  process_.reset();
  return ending;
}

}  // namespace conform::run
