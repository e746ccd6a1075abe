#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adapter/protocol/adapter.hpp"
#include "harness/process/line_process.hpp"

namespace conform::run {

/// How to start an adapter.
struct AdapterCommand {
  std::vector<std::string> arguments;
  /// As reports show it.
  std::string text;
  /// Optional. Is shown each line that the adapter answers with.
  std::function<void(const std::string&)> on_answer;
};

AdapterCommand shell_command(const std::string& text);

/// An adapter in a process of its own. After any fault the process is ended with all its group, and
/// the next plan gets a new one. `start` and `run` throw AdapterFault and Interrupted.
class AdapterProcess : public protocol::Adapter {
 public:
  AdapterProcess(AdapterCommand command, double timeout_seconds);
  /// Gives the process a moment to leave by itself once its input is closed.
  ~AdapterProcess() override;

  /// Makes sure that a process is running, has greeted, and has said nothing since its last answer.
  void start();

  /// What the process last greeted with.
  [[nodiscard]] protocol::Description describe() const override { return description_; }
  Json run(const Json& plan) override;

  /// Closes the process's input and lets it exit, which makes its SDKs send what they still hold.
  void let_exit();

  /// What was written to standard error since the last call.
  std::string take_standard_error();

 private:
  std::string exchange(std::string line, double seconds, std::string_view awaited);
  std::string discard_process(std::chrono::milliseconds grace = {});

  AdapterCommand command_;
  double timeout_seconds_;
  std::optional<LineProcess> process_;
  protocol::Description description_;
  int last_id_ = 0;
  std::string standard_error_;
};

}  // namespace conform::run
