#include "harness/check/traces.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform::check {
namespace {

/// Turns spans into views without copying what is large, and notes what their resources say.
class SpanViews {
 public:
  explicit SpanViews(Timestamp epoch) : epoch_(epoch) {}

  Json of(std::vector<Span> spans) {
    Json::array_t views;
    views.reserve(spans.size());
    std::shared_ptr<const Origin> origin;
    for (Span& span : spans) {
      if (span.origin == origin) {
        span.origin = nullptr;
      } else {
        origin = span.origin;
        note(origin->resource);
      }
      views.push_back(span_view(std::move(span), epoch_));
    }
    return views;
  }

  std::set<std::string> services;
  bool may_be_from_javascript = false;

 private:
  /// A JavaScript program that gives its own resource has no `telemetry.sdk.language`.
  void note(const Json& resource) {
    const std::string language = text_member(resource, "telemetry.sdk.language");
    may_be_from_javascript |= language.empty() || language == "nodejs" || language == "webjs";
    if (const std::string service = text_member(resource, "service.name"); !service.empty()) {
      services.insert(service);
    }
  }

  Timestamp epoch_;
};

Timestamp earliest_start(const Traffic& traffic) {
  Timestamp earliest = 0;
  for (const auto* spans : {&traffic.spans, &traffic.langfuse_spans}) {
    for (const Span& span : *spans) {
      earliest =
          earliest == 0 || (span.start != 0 && span.start < earliest) ? span.start : earliest;
    }
  }
  return earliest;
}

void drop_repeated_observations(Json::array_t& observations) {
  std::unordered_multiset<std::string> ids;
  for (const Json& observation : observations) {
    ids.insert(text_member(observation, "id"));
  }
  std::unordered_set<std::string> contents;
  std::erase_if(observations, [&](const Json& observation) {
    return ids.count(text_member(observation, "id")) > 1 &&
           !contents.insert(json_text(observation)).second;
  });
}

/// A root with an invented parent comes from a Langfuse SDK, and gives the trace its payloads.
bool may_be_root_of(const Json& trace, const Json& observation) {
  const auto has_payload = [](const Json& record) {
    return !member(record, "input").is_null() || !member(record, "output").is_null();
  };
  const std::string scope = text_member(member(member(observation, "metadata"), "scope"), "name");
  return text_member(observation, "parent") == "0123456789abcdef" ||
         ((scope.empty() || scope == "langfuse-sdk") &&
          (has_payload(trace) || !has_payload(observation)));
}

/// An export does not mark the parent that an SDK invents for a trace's root. It is known by having
/// one child, which gave the trace its name, or is all that a named trace has at its top. Returns
/// how many were of the second kind.
std::size_t drop_invented_parents(const Json& traces, Json::array_t& observations) {
  using Key = std::pair<std::string, std::string>;
  const auto key = [](const Json& observation, std::string_view id) {
    return Key{text_member(observation, "trace_id"), text_member(observation, id)};
  };
  std::set<Key> exported;
  for (const Json& observation : observations) {
    exported.insert(key(observation, "id"));
  }
  std::map<std::string, std::map<std::string, std::vector<Json*>>> tops;
  for (Json& observation : observations) {
    if (const Key parent = key(observation, "parent"); !exported.contains(parent)) {
      tops[parent.first][parent.second].push_back(&observation);
    }
  }
  std::size_t doubtful = 0;
  for (const Json& trace : traces) {
    const std::string name = text_member(trace, "name");
    const auto& by_parent = tops[text_member(trace, "id")];
    for (const auto& [parent, children] : by_parent) {
      Json& top = *children.front();
      const bool gave_name = text_member(top, "name") == name;
      if (!name.empty() && children.size() == 1 && !by_parent.contains("") &&
          (gave_name || (by_parent.size() == 1 && may_be_root_of(trace, top)))) {
        top["parent"] = nullptr;
        doubtful += gave_name ? 0U : 1U;
      }
    }
  }
  return doubtful;
}

void add_langfuse_data(TracesView& view, Traces& traces, Timestamp epoch) {
  Json& action = view.action();
  LangfuseRecords& records = traces.exported;
  ingest_langfuse_spans(traces.traffic.langfuse_spans, records);
  ingest_langfuse_events(traces.traffic.langfuse_events, records);
  add_langfuse_view(action, records, epoch);
  if (!traces.langfuse_exports.empty()) {
    auto& observations = action["observations"].get_ref<Json::array_t&>();
    drop_repeated_observations(observations);
    view.doubtful_roots = drop_invented_parents(action["traces"], observations);
  }
  std::ranges::move(traces.traffic.langfuse_events, std::back_inserter(traces.langfuse_exports));
  action["langfuse_sent"] = std::move(traces.langfuse_exports);
}

}  // namespace

const Json& TracesView::list(std::string_view name) const {
  return member(evidence.at("actions").at(0), name);
}

bool TracesView::is_empty() const {
  return list("spans").empty() && list("observations").empty();
}

Json TracesView::take_span_forest() {
  return judge::forest(std::exchange(action()["spans"], Json::array()));
}

TracesView view_of(Traces traces) {
  Traffic& traffic = traces.traffic;
  drop_repeated_spans(traffic.spans);
  const Timestamp epoch = earliest_start(traffic);
  TracesView view;
  Json& action = view.evidence["actions"][0];
  action = {{"logs", Json::array()}, {"requests", Json::array()}};
  add_langfuse_data(view, traces, epoch);
  SpanViews views(epoch);
  action["spans"] = views.of(std::move(traffic.spans));
  action["whole_doubles_as_integers"] = views.may_be_from_javascript;
  action["langfuse_spans"] = views.of(std::move(traffic.langfuse_spans));
  for (const LogRecord& record : traffic.logs) {
    action["logs"].push_back(log_view(record, epoch));
  }
  for (const Exchange& exchange : traffic.requests) {
    action["requests"].push_back(exchange_view(exchange));
  }
  for (const std::string& text : std::set(traffic.passed_over.begin(), traffic.passed_over.end())) {
    action["passed_over"].push_back(valid_utf8(text));
  }
  view.services.assign(views.services.begin(), views.services.end());
  return view;
}

}  // namespace conform::check
