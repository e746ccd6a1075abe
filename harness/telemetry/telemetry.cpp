#include "harness/telemetry/telemetry.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <unordered_set>

namespace conform {
namespace {

template <typename Item>
void append_list(std::vector<Item>& list, std::vector<Item>& more) {
  if (list.capacity() == 0) {
    list.swap(more);
  }
  list.insert(list.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

class Rewriter {
 public:
  explicit Rewriter(const std::function<void(Json&)>& change) : change_(change) {}

  template <typename... Parts>
  void operator()(Parts&... parts) {
    (rewrite(parts), ...);
  }

 private:
  template <typename Item>
  void rewrite(std::vector<Item>& items) {
    std::ranges::for_each(items, std::ref(*this));
  }
  void rewrite(Json& value) { change_(value); }
  void rewrite(SpanEvent& event) { (*this)(event.name, event.attributes); }
  void rewrite(SpanLink& link) { rewrite(link.attributes); }

  void rewrite(std::string& text) {
    Json value = std::move(text);
    change_(value);
    text = text_in(value);
  }

  void rewrite(Span& span) {
    (*this)(span.name, span.status_description, span.attributes, span.events, span.links,
            span.origin);
  }

  void rewrite(LogRecord& log) {
    (*this)(log.body, log.severity_text, log.event_name, log.attributes, log.origin);
  }

  void rewrite(std::shared_ptr<const Origin>& origin) {
    std::shared_ptr<Origin>& copy = origins_[origin];
    if (!copy) {
      copy = std::make_shared<Origin>(*origin);
      (*this)(copy->resource, copy->scope, copy->scope_version, copy->scope_attributes);
    }
    origin = copy;
  }

  const std::function<void(Json&)>& change_;
  std::map<std::shared_ptr<const Origin>, std::shared_ptr<Origin>> origins_;
};

}  // namespace

void Telemetry::rewrite(const std::function<void(Json&)>& change) {
  Rewriter{change}(spans, global_spans, langfuse_spans, logs);
  for (Trace& trace : langfuse.traces) {
    std::ranges::for_each(trace.fields, change);
  }
  for (Observation& observation : langfuse.observations) {
    observation.decode_payloads();
    std::ranges::for_each(observation.fields, change);
  }
}

void Telemetry::append(Telemetry more) {
  append_list(spans, more.spans);
  append_list(global_spans, more.global_spans);
  append_list(logs, more.logs);
  append_list(langfuse_spans, more.langfuse_spans);
  append_list(langfuse_events, more.langfuse_events);
  for (Trace& trace : more.langfuse.traces) {
    langfuse.trace(trace.id).fields.update(trace.fields);
  }
  append_list(langfuse.observations, more.langfuse.observations);
  append_list(langfuse_exports, more.langfuse_exports);
  append_list(passed_over, more.passed_over);
}

void drop_repeated_spans(std::vector<Span>& spans) {
  // Only spans that share their ids need their content compared, and those are rare.
  std::vector<std::pair<std::size_t, std::size_t>> by_id;
  const std::hash<std::string> hash;
  by_id.reserve(spans.size());
  for (const Span& span : spans) {
    by_id.emplace_back((hash(span.trace_id) * 31) + hash(span.id), by_id.size());
  }
  std::ranges::sort(by_id);

  std::vector<bool> repeated(spans.size());
  std::unordered_set<std::string> contents;
  for (std::size_t at = 0; at < by_id.size(); ++at) {
    const auto [id, position] = by_id[at];
    if ((at > 0 && by_id[at - 1].first == id) ||
        (at + 1 < by_id.size() && by_id[at + 1].first == id)) {
      const Span& span = spans[position];
      const std::string content =
          std::to_string(span.start) + json_text(span_view(span, span.start));
      repeated[position] = !contents.insert(content).second;
    }
  }
  std::erase_if(spans, [&](const Span& span) {
    return repeated[static_cast<std::size_t>(&span - spans.data())];
  });
}

}  // namespace conform
