#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/loopback/http_request.hpp"
#include "harness/mock/provider.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {

/// The endpoints of one session, and what they have received.
class Receiver {
 public:
  explicit Receiver(MockScript script);

  /// Answers a request whose target starts below the session's URL.
  HttpResponse answer(HttpRequest request);

  /// Answers a request for a path outside that URL.
  HttpResponse answer_stray(const HttpRequest& request);

  /// Keeps a sentence that says why the evidence may be incomplete.
  void note_loss(const std::string& sentence);

  /// Hands over what was received, each span once. Call it last.
  Capture finish();

 private:
  /// Throws std::length_error past the limit on all that a case may send.
  void count_received(std::size_t bytes);
  HttpResponse route(HttpRequest& request);
  HttpResponse answer_provider(HttpRequest& request, std::string_view below);
  HttpResponse answer_langfuse(const HttpRequest& request, std::string_view endpoint);
  HttpResponse answer_vendor(const HttpRequest& request, std::string_view path);
  HttpResponse answer_ingestion(const HttpRequest& request);
  HttpResponse receive_spans(const HttpRequest& request, std::vector<Span>& spans);
  HttpResponse receive_logs(const HttpRequest& request);
  HttpResponse refuse(const HttpRequest& request, int status, std::string_view reason);
  Traffic& traffic() { return capture_.actions.back(); }

  /// How the reply to a model call ended. The server writes it, perhaps after the session's end.
  struct Ending {
    std::atomic<bool> taken;
    std::atomic<Timestamp> time;
  };

  std::size_t received_bytes_ = 0;
  /// One for each model call, in order.
  std::vector<std::shared_ptr<Ending>> endings_;
  std::vector<ScriptedProvider> providers_;
  Capture capture_;
  /// What tells a retry from new data: log records have no id, so their whole batch stands for one.
  std::set<std::string> log_batches_;
  std::set<std::string> ingested_ids_;
};

}  // namespace conform
