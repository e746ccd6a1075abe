#include "harness/evidence/evidence.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <stdexcept>

#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

/// Changes when stored evidence can no longer be read as before.
constexpr int evidence_format = 1;

bool is_silent(const Traffic& traffic) {
  return traffic.spans.empty() && traffic.global_spans.empty() && traffic.logs.empty() &&
         traffic.requests.empty() && traffic.langfuse_spans.empty() &&
         traffic.langfuse_events.empty();
}

/// Traffic can be given to the right actions only if the adapter marked each boundary.
void check_boundaries(const Capture& capture, std::size_t results, Evidence& evidence) {
  const auto& marked = capture.actions;
  const bool marks_the_end = marked.size() == results + 1 && is_silent(marked.back());
  if (marked.size() != results && !marks_the_end && !std::ranges::all_of(marked, is_silent)) {
    evidence.errors.push_back(
        std::format("the adapter gave {} results but sent POST /next-action {} times; send it once "
                    "between each two actions",
                    results, marked.size() - 1));
  }
}

void check_arrival(const Json& reply, std::string_view provider, std::vector<Span> Traffic::* spans,
                   Evidence& evidence) {
  std::size_t arrived = 0;
  for (const ActionEvidence& action : evidence.actions) {
    arrived += (action.traffic.*spans).size();
  }
  const Json& counted = member(member(reply, "spans_ended"), provider);
  if (counted.is_null() ? arrived != 0 : counted != arrived) {
    evidence.errors.push_back(
        std::format("{} spans arrived from the {} tracer provider, but the adapter's `spans_ended` "
                    "is {}; count "
                    "every span that ends, and shut the exporter down before replying",
                    arrived, provider, counted.is_null() ? "missing" : json_text(counted)));
  }
}

/// Takes out Langfuse data that cannot be read, so that the evidence still has a view.
void check_langfuse(ActionEvidence& action, Evidence& evidence) {
  Json sample = {{"langfuse", member(action.result, "langfuse")}};
  try {
    add_langfuse_view(sample, action.traffic, 0);
  } catch (const DecodeError& error) {
    evidence.errors.push_back(std::format("the Langfuse data cannot be read: {}", error.what()));
    action.result.erase("langfuse");
    action.traffic.langfuse_spans.clear();
    action.traffic.langfuse_events.clear();
  }
}

/// The earliest start of a span, or else the time of the earliest log record.
Timestamp epoch_of(const Evidence& evidence) {
  constexpr Timestamp never = std::numeric_limits<Timestamp>::max();
  Timestamp first_span = never;
  Timestamp first_log = never;
  for (const auto& [result, traffic] : evidence.actions) {
    for (const auto* spans : {&traffic.spans, &traffic.global_spans, &traffic.langfuse_spans}) {
      for (const Span& span : *spans) {
        first_span = std::min(first_span, span.start != 0 ? span.start : never);
      }
    }
    for (const LogRecord& record : traffic.logs) {
      first_log = std::min(first_log, record.time != 0 ? record.time : never);
    }
  }
  const Timestamp first = first_span != never ? first_span : first_log;
  return first != never ? first : 0;
}

/// `export_index` runs on from one action to the next.
Json spans_view(const std::vector<Span>& spans, Timestamp epoch, std::size_t& exported) {
  Json views = Json::array();
  for (const Span& span : spans) {
    views.push_back(span_view(span, epoch));
    views.back()["export_index"] = exported++;
  }
  return views;
}

void add_traffic_view(Json& view, const Traffic& traffic, Timestamp epoch, std::size_t& exported) {
  view["spans"] = spans_view(traffic.spans, epoch, exported);
  view["global_spans"] = spans_view(traffic.global_spans, epoch, exported);
  view["logs"] = Json::array();
  view["requests"] = Json::array();
  for (const LogRecord& record : traffic.logs) {
    view["logs"].push_back(log_view(record, epoch));
  }
  for (const Exchange& exchange : traffic.requests) {
    view["requests"].push_back(exchange_view(exchange));
  }
}

std::vector<Span> spans_from_view(const Json& views, Timestamp epoch) {
  std::vector<Span> spans;
  for (const Json& view : views) {
    spans.push_back(span_from_view(view, epoch));
  }
  return spans;
}

ActionEvidence load_action(const Json& saved, Timestamp epoch) {
  ActionEvidence action{.result = saved.at("result")};
  Traffic& traffic = action.traffic;
  traffic.spans = spans_from_view(saved.at("spans"), epoch);
  traffic.global_spans = spans_from_view(saved.at("global_spans"), epoch);
  traffic.langfuse_spans = spans_from_view(saved.at("langfuse_spans"), epoch);
  saved.at("langfuse_events").get_to(traffic.langfuse_events);
  for (const Json& view : saved.at("logs")) {
    traffic.logs.push_back(log_from_view(view, epoch));
  }
  for (const Json& view : saved.at("requests")) {
    traffic.requests.push_back(exchange_from_view(view));
  }
  if (!action.result.is_object()) {
    throw std::runtime_error("the stored evidence is damaged: a result is not an object");
  }
  return action;
}

}  // namespace

Evidence assemble_evidence(const Json& reply, Capture capture) {
  Evidence evidence{.errors = std::move(capture.errors)};
  const Json& results = member(reply, "results");
  if (!results.is_array() || !std::ranges::all_of(results, &Json::is_object)) {
    evidence.errors.emplace_back("the adapter's `results` is not a list of objects");
    return evidence;
  }
  check_boundaries(capture, results.size(), evidence);
  capture.actions.resize(results.size());
  for (const Json& result : results) {
    Traffic& traffic = capture.actions[evidence.actions.size()];
    evidence.actions.push_back({.result = result, .traffic = std::move(traffic)});
    check_langfuse(evidence.actions.back(), evidence);
  }
  if (evidence.errors.empty()) {
    check_arrival(reply, "private", &Traffic::spans, evidence);
    check_arrival(reply, "global", &Traffic::global_spans, evidence);
  }
  return evidence;
}

Json evidence_view(const Evidence& evidence) {
  const Timestamp epoch = epoch_of(evidence);
  std::size_t exported = 0;
  Json view;
  Json& actions = view["actions"] = Json::array();
  for (const auto& [result, traffic] : evidence.actions) {
    Json action = result;
    add_langfuse_view(action, traffic, epoch);
    add_traffic_view(action, traffic, epoch, exported);
    actions.push_back(std::move(action));
  }
  return view;
}

std::vector<std::string> unscripted_requests(const Json& view) {
  std::vector<std::string> sentences;
  for (const Json& action : member(view, "actions")) {
    for (const Json& request : member(action, "requests")) {
      if (member(request, "reply_index").is_null()) {
        sentences.push_back(std::format(
            "the mock `{}` has no reply for the request {} {}", text_member(request, "provider"),
            text_member(request, "method"), text_member(request, "path")));
      }
    }
  }
  return sentences;
}

Json save_evidence(const Evidence& evidence) {
  const Timestamp epoch = epoch_of(evidence);
  std::size_t exported = 0;
  std::size_t exported_to_langfuse = 0;
  Json saved = {{"evidence_format", evidence_format},
                {"epoch_unix_nano", std::to_string(epoch)},
                {"errors", evidence.errors},
                {"actions", Json::array()}};
  for (const auto& [result, traffic] : evidence.actions) {
    Json action = {
        {"result", result},
        {"langfuse_spans", spans_view(traffic.langfuse_spans, epoch, exported_to_langfuse)},
        {"langfuse_events", traffic.langfuse_events}};
    add_traffic_view(action, traffic, epoch, exported);
    saved["actions"].push_back(std::move(action));
  }
  return saved;
}

Evidence load_evidence(const Json& saved) {
  if (member(saved, "evidence_format") != evidence_format) {
    throw std::runtime_error(
        std::format("this is not stored evidence of format {}; write it again "
                    "with `conform run --evidence DIR`",
                    evidence_format));
  }
  try {
    const Timestamp epoch = parse_json(saved.at("epoch_unix_nano").get<std::string>());
    Evidence evidence;
    saved.at("errors").get_to(evidence.errors);
    for (const Json& action : saved.at("actions")) {
      evidence.actions.push_back(load_action(action, epoch));
    }
    return evidence;
  } catch (const Json::exception& error) {
    throw std::runtime_error(std::format("the stored evidence is damaged: {}", error.what()));
  }
}

}  // namespace conform
