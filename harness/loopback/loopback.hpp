#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/loopback/proxy.hpp"
#include "harness/mock/script.hpp"

namespace conform {

/// The server of one adapter or command, on a free port of 127.0.0.1. It serves one `Session` at a
/// time, so that even a request to a wrong URL is charged to a case. It must outlive them.
class Loopback {
 public:
  /// Throws `std::runtime_error` if it cannot listen.
  explicit Loopback(std::optional<Proxy> proxy = {});
  ~Loopback();
  Loopback(const Loopback&) = delete;
  Loopback& operator=(const Loopback&) = delete;

  /// What its proxy has refused, in sentences.
  [[nodiscard]] std::vector<std::string> refusals() const;

 private:
  friend class Session;
  struct State;
  std::unique_ptr<State> state_;
};

/// One case's part of the server, under a URL that no other case has or can guess:
///
///     /providers/<name>/...                     the mocks of the script
///     /otlp/private/v1/{traces,logs,metrics}    OTLP/HTTP; metrics are kept undecoded
///     /otlp/global/v1/{traces,logs,metrics}     the same, but only spans are decoded
///     /langfuse/api/public/...                  what the Langfuse SDKs call
///     /vendor/...                               what other tracing vendors' SDKs upload
///     /next-action                              later traffic belongs to the next action
///
/// What arrives after `finish` or destruction is refused, and kept nowhere.
class Session {
 public:
  Session(Loopback& loopback, MockScript script);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// `http://127.0.0.1:<port>/<nonce>`, the plan's `loopback`.
  [[nodiscard]] const std::string& url() const { return url_; }

  /// Ends the session and hands over what it received. Call it once.
  Capture finish();

 private:
  Loopback::State& server_;
  std::string url_;
};

}  // namespace conform
