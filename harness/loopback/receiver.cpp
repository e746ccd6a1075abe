#include "harness/loopback/receiver.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <iterator>
#include <stdexcept>
#include <type_traits>

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "harness/base/text.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/readers.hpp"

namespace conform {
namespace {

/// One fault tends to repeat with every request, and the first few say it all.
constexpr std::size_t max_errors = 10;

/// All that one case may send, once inflated, so that a flood cannot exhaust memory. A request
/// counts for its head as well, even if it has no body.
constexpr std::size_t max_session_bytes = std::size_t{1} << 30U;
constexpr std::size_t bytes_per_head = 1024;

constexpr const char* spans_elsewhere = "it holds spans, which go to v1/traces";

/// The view of a span or log record has a head of its own, and a copy of its resource and scope.
template <typename Record>
std::size_t bytes_beyond_body(const std::vector<Record>& records) {
  constexpr std::size_t bytes_per_event = 256;
  std::size_t bytes = 0;
  const Origin* origin = nullptr;
  std::size_t origin_bytes = 0;
  for (const Record& record : records) {
    if (origin != record.origin.get()) {
      origin = record.origin.get();
      origin_bytes =
          json_text(origin->resource).size() + json_text(origin->scope_attributes).size();
    }
    bytes += bytes_per_head + origin_bytes;
    if constexpr (std::is_same_v<Record, Span>) {
      bytes += bytes_per_event * (record.events.size() + record.links.size());
    }
  }
  return bytes;
}

Timestamp wall_clock() {
  const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<Timestamp>(time.count());
}

HttpResponse json_response(int status, const Json& body) {
  return {.status = status, .content_type = "application/json", .pieces = {json_text(body)}};
}

bool is_json_request(const HttpRequest& request) {
  return absl::StartsWithIgnoreCase(request.header("content-type"), "application/json");
}

Telemetry decode_export(const HttpRequest& request, Signal signal) {
  const std::string_view type = request.header("content-type");
  if (is_json_request(request)) {
    return decode_otlp_json(request.body);
  }
  if (!absl::StrContainsIgnoreCase(type, "protobuf")) {
    throw DecodeError(std::format(
        "its content type is `{}`; OTLP takes application/x-protobuf or application/json", type));
  }
  return decode_otlp_protobuf(request.body, signal);
}

/// An export that is not judged need not be readable, but spans in it would be lost.
void refuse_misdirected_spans(const HttpRequest& request) {
  Telemetry read;
  try {
    read = is_json_request(request) ? decode_otlp_json(request.body)
                                    : decode_otlp_protobuf(request.body);
  } catch (const DecodeError&) {
    return;
  }
  if (!read.spans.empty()) {
    throw DecodeError(spans_elsewhere);
  }
}

bool looks_like_export(const HttpRequest& request, std::string_view endpoint) {
  return endpoint.starts_with("otel") || endpoint.starts_with("ingestion") ||
         endpoint.ends_with("v1/traces") || endpoint.ends_with("v1/logs") ||
         absl::StrContainsIgnoreCase(request.header("content-type"), "protobuf");
}

/// An empty `Export*ServiceResponse`, in the request's encoding.
HttpResponse export_accepted(const HttpRequest& request) {
  return is_json_request(request)
             ? json_response(200, Json::object())
             : HttpResponse{.content_type = "application/x-protobuf", .pieces = {""}};
}

/// Without an upload URL, the Langfuse SDKs send no file. They derive the id from its hash too.
HttpResponse media_already_stored(const HttpRequest& request) {
  constexpr std::size_t id_length = 22;
  const std::string hash = text_member(parse_json(request.body), "sha256Hash");
  const std::string id = absl::StrReplaceAll(hash.substr(0, id_length), {{"+", "-"}, {"/", "_"}});
  return json_response(201, {{"uploadUrl", nullptr}, {"mediaId", id}});
}

/// Langfuse takes one score, or a list of them.
HttpResponse scores_accepted(const HttpRequest& request) {
  const Json scores = json_in_text(request.body).value_or(Json());
  return scores.is_array() ? json_response(202, {{"message", "Accepted"}})
                           : json_response(200, {{"id", text_member(scores, "id", "conform")}});
}

/// Drops repeats across actions too: a retry may come after the next action has begun.
void keep_each_span_once(std::vector<Traffic>& actions, std::vector<Span> Traffic::* list) {
  std::vector<Span> seen;
  for (Traffic& traffic : actions) {
    std::vector<Span>& spans = traffic.*list;
    const auto earlier = static_cast<std::ptrdiff_t>(seen.size());
    if (actions.size() == 1) {
      drop_repeated_spans(spans);
    } else if (!spans.empty()) {
      std::ranges::move(spans, std::back_inserter(seen));
      drop_repeated_spans(seen);
      spans.assign(seen.begin() + earlier, seen.end());
    }
  }
}

}  // namespace

Receiver::Receiver(MockScript script) : capture_{.actions = {Traffic{}}} {
  for (MockProvider& provider : script) {
    providers_.emplace_back(std::move(provider));
  }
}

HttpResponse Receiver::answer(HttpRequest request) {
  if (request.broke_off && request.target.starts_with("/providers/")) {
    // An engine that cancels a call while it is being sent has not made that call.
    return {.fault = Fault::drop_connection};
  }
  if (!request.unreadable.empty()) {
    return refuse(request, request.too_large ? 413 : 400, request.unreadable);
  }
  try {
    count_received(bytes_per_head + request.body.size());
    return route(request);
  } catch (const std::length_error& error) {
    return refuse(request, 413, error.what());
  } catch (const std::exception& error) {
    return refuse(request, 400, error.what());
  }
}

HttpResponse Receiver::answer_stray(const HttpRequest& request) {
  // A look at the port, as by an editor that forwards new ones, carries no evidence.
  if (request.method != "POST" && request.body.empty() && request.unreadable.empty()) {
    return json_response(404, {{"message", "conform: nothing is served here"}});
  }
  return refuse(request, request.method.empty() ? 400 : 404,
                request.method.empty()
                    ? request.unreadable
                    : "it left out the path of the endpoint that conform gave; keep the whole URL");
}

void Receiver::note_loss(const std::string& sentence) {
  std::vector<std::string>& errors = capture_.errors;
  if (errors.size() < max_errors && std::ranges::find(errors, sentence) == errors.end()) {
    errors.push_back(sentence);
  }
}

void Receiver::count_received(std::size_t bytes) {
  received_bytes_ += bytes;
  if (received_bytes_ > max_session_bytes) {
    throw std::length_error(
        std::format("the case has sent more than the limit of {} bytes", max_session_bytes));
  }
}

Capture Receiver::finish() {
  for (const auto list : {&Traffic::spans, &Traffic::global_spans, &Traffic::langfuse_spans}) {
    keep_each_span_once(capture_.actions, list);
  }
  auto ending = endings_.begin();
  for (Traffic& action : capture_.actions) {
    for (Exchange& exchange : action.requests) {
      if (exchange.call) {
        exchange.call->read_to_end = (*ending)->taken;
        exchange.call->ended = (*ending++)->time;
      }
    }
  }
  return std::move(capture_);
}

HttpResponse Receiver::route(HttpRequest& request) {
  std::string_view path = request.target;
  if (absl::ConsumePrefix(&path, "/providers/")) {
    return answer_provider(request, path);
  }
  path = path.substr(0, path.find('?'));
  if (absl::ConsumePrefix(&path, "/langfuse/api/public/")) {
    return answer_langfuse(request, path);
  }
  if (absl::ConsumePrefix(&path, "/vendor/")) {
    return answer_vendor(request, path);
  }
  if (request.method == "POST") {
    if (path == "/next-action") {
      capture_.actions.emplace_back();
      log_batches_.clear();
      return json_response(200, Json::object());
    }
    if (path == "/otlp/private/v1/traces") {
      return receive_spans(request, traffic().spans);
    }
    if (path == "/otlp/global/v1/traces") {
      return receive_spans(request, traffic().global_spans);
    }
    if (path == "/otlp/private/v1/logs") {
      return receive_logs(request);
    }
    if (path == "/otlp/private/v1/metrics" || path == "/otlp/global/v1/metrics" ||
        path == "/otlp/global/v1/logs") {
      refuse_misdirected_spans(request);
      traffic().passed_over.push_back(request.body);
      return export_accepted(request);
    }
  }
  return refuse(request, 404, "there is no such endpoint below the URL that conform gave");
}

HttpResponse Receiver::answer_provider(HttpRequest& request, std::string_view below) {
  const std::string_view name = below.substr(0, below.find_first_of("/?"));
  const auto provider = std::ranges::find(providers_, name, &ScriptedProvider::name);
  if (provider == providers_.end()) {
    return refuse(request, 404, std::format("the case has no mock provider `{}`", name));
  }
  const bool reads_ahead = request.looks_like_aiohttp();
  traffic().requests.push_back({.provider = provider->name(),
                                .method = request.method,
                                .path = std::string(below.substr(name.size())),
                                .headers = std::move(request.headers),
                                .bytes = std::move(request.body)});
  Exchange& exchange = traffic().requests.back();
  const Timestamp began = wall_clock();
  HttpResponse response = provider->answer(exchange);
  if (exchange.call) {
    exchange.call->began = began;
    exchange.call->reads_ahead = reads_ahead;
    const auto ending = endings_.emplace_back(std::make_shared<Ending>());
    response.on_end = [ending](bool taken) {
      ending->time = wall_clock();
      ending->taken = taken;
    };
    if (response.paced) {
      response.on_end_unread = [ending] { ending->taken = false; };
    }
  }
  return response;
}

/// The SDKs also call endpoints that bear on no trace (datasets, prompts), so an unknown one
/// is no fault of the case unless it was sent an export.
HttpResponse Receiver::answer_langfuse(const HttpRequest& request, std::string_view endpoint) {
  if (endpoint == "otel/v1/traces") {
    return receive_spans(request, traffic().langfuse_spans);
  }
  if (endpoint == "ingestion") {
    return answer_ingestion(request);
  }
  if (endpoint == "projects") {
    const Json named = {{"id", "conform"}, {"name", "conform"}};
    Json project = named;
    project["organization"] = named;
    project["metadata"] = Json::object();
    return json_response(200, {{"data", Json::array({project})}});
  }
  if (endpoint != "otel/v1/metrics" && looks_like_export(request, endpoint)) {
    return refuse(request, 404, "Langfuse takes only spans, at /api/public/otel/v1/traces");
  }
  traffic().passed_over.push_back(request.body);
  if (endpoint == "scores" && request.method == "POST") {
    return scores_accepted(request);
  }
  if (endpoint == "media") {
    return media_already_stored(request);
  }
  return json_response(404, {{"message", "conform: this Langfuse endpoint is not served"}});
}

/// OTLP is judged like any other. The rest, such as LangSmith's runs, is only searched for secrets.
HttpResponse Receiver::answer_vendor(const HttpRequest& request, std::string_view path) {
  if (path.ends_with("v1/traces")) {
    return receive_spans(request, traffic().spans);
  }
  if (path.ends_with("v1/logs")) {
    return receive_logs(request);
  }
  traffic().passed_over.push_back(request.body);
  if (request.method == "GET" && path != "info") {
    return json_response(404, {{"message", "conform: this vendor's endpoint is not served"}});
  }
  return path.ends_with("v1/metrics") ? export_accepted(request)
                                      : json_response(200, Json::object());
}

HttpResponse Receiver::answer_ingestion(const HttpRequest& request) {
  const Json body = read_json_value(request.body);
  const Json& batch = member(body, "batch");
  if (!batch.is_array()) {
    throw DecodeError("it has no `batch` of events");
  }
  Json reply = {{"successes", Json::array()}, {"errors", Json::array()}};
  for (const Json& event : batch) {
    const std::string id = text_member(event, "id");
    const std::optional<std::string> rejection = langfuse_rejection(event);
    // A rejected event is kept too, so that the evidence says that it is lost.
    if (rejection || ingested_ids_.insert(id).second) {
      traffic().langfuse_events.push_back(event);
    }
    if (rejection) {
      reply["errors"].push_back({{"id", id}, {"status", 400}, {"message", *rejection}});
    } else {
      reply["successes"].push_back({{"id", id}, {"status", 201}});
    }
  }
  return json_response(207, reply);
}

HttpResponse Receiver::receive_spans(const HttpRequest& request, std::vector<Span>& spans) {
  Telemetry batch = decode_export(request, Signal::traces);
  if (!batch.logs.empty()) {
    throw DecodeError("it holds log records, which go to v1/logs");
  }
  count_received(bytes_beyond_body(batch.spans));
  std::ranges::move(batch.spans, std::back_inserter(spans));
  std::ranges::move(batch.passed_over, std::back_inserter(traffic().passed_over));
  return export_accepted(request);
}

HttpResponse Receiver::receive_logs(const HttpRequest& request) {
  Telemetry batch = decode_export(request, Signal::logs);
  if (!batch.spans.empty()) {
    throw DecodeError(spans_elsewhere);
  }
  if (log_batches_.insert(request.body).second) {
    count_received(bytes_beyond_body(batch.logs));
    std::ranges::move(batch.logs, std::back_inserter(traffic().logs));
    std::ranges::move(batch.passed_over, std::back_inserter(traffic().passed_over));
  }
  return export_accepted(request);
}

HttpResponse Receiver::refuse(const HttpRequest& request, int status, std::string_view reason) {
  // The query is left out, since some clients put their key there.
  const std::string what =
      request.method.empty()
          ? "a request"
          : request.method + " " + request.target.substr(0, request.target.find('?'));
  const std::string sentence = valid_utf8(std::format("{} was refused: {}", what, reason));
  note_loss(sentence);
  if (absl::StrContainsIgnoreCase(request.header("content-type"), "protobuf")) {
    return {.status = status,
            .content_type = "application/x-protobuf",
            .pieces = {protobuf_status("conform: " + sentence)}};
  }
  return json_response(status, {{"message", "conform: " + sentence}});
}

}  // namespace conform
