/// The JSON of Jaeger's UI and of the query API behind it.

#include <algorithm>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>

#include "harness/telemetry/backends/backends.hpp"
#include "harness/telemetry/backends/fields.hpp"

namespace conform::backends {
namespace {

/// Reads one trace. Its processes come after its spans, so those get their origins last.
class JaegerTrace {
 public:
  explicit JaegerTrace(Telemetry& telemetry) : telemetry_(telemetry) {}

  void read(JsonCursor document) {
    const auto traces = [&](JsonCursor trace) { JaegerTrace(telemetry_).read(trace); };
    const auto unused = [&](JsonCursor value) { value.pass_over(telemetry_.passed_over); };
    const auto processes = [&](std::string_view id, JsonCursor value) {
      process(value, origins_[std::string(id)]);
    };
    read_fields(
        document,
        {{"data", [&](JsonCursor list) { list.items(traces); }},
         {"errors", [](JsonCursor list) { list.items(refuse_error); }},
         {"spans", [&](JsonCursor list) { list.items([&](JsonCursor item) { span(item); }); }},
         {"processes", [&](JsonCursor all) { all.members(processes); }},
         {"operationName", refuse_lone_span},
         {"traceID", [](JsonCursor id) { std::ignore = id.text(); }},
         {"warnings", unused}},
        telemetry_);
    give_origins();
  }

 private:
  /// What a span says of its origin.
  struct Source {
    std::size_t position = 0;
    Origin* process = nullptr;
    std::string scope;
    std::string scope_version;
  };

  static void refuse_error(JsonCursor /*error*/) {
    throw DecodeError("Jaeger's reply lists `errors`, so traces may be missing; ask for it again");
  }

  static void refuse_lone_span(JsonCursor /*name*/) {
    throw DecodeError("this is a span of Jaeger's without its trace; download the whole trace");
  }

  void span(JsonCursor record) {
    Source source{.position = telemetry_.spans.size()};
    Span& made = telemetry_.spans.emplace_back();
    Attributes attributes;
    Timestamp duration = 0;
    std::vector<std::pair<bool, SpanLink>> references;
    const auto each_reference = [&](JsonCursor item) { references.push_back(reference(item)); };
    const auto each_log = [&](JsonCursor item) { made.events.push_back(event(item)); };
    const auto process_called = [&](std::string_view id) -> Origin& {
      return *(source.process = &origins_[std::string(id)]);
    };
    read_fields(record,
                {{"traceID", id_into(made.trace_id)},
                 {"spanID", id_into(made.id)},
                 {"parentSpanID", id_into(made.parent)},
                 {"operationName", text_into(made.name)},
                 {"references", [&](JsonCursor list) { list.items(each_reference); }},
                 {"startTime", microseconds_into(made.start)},
                 {"duration", microseconds_into(duration)},
                 {"tags", [&](JsonCursor list) { tags(list, attributes); }},
                 {"logs", [&](JsonCursor list) { list.items(each_log); }},
                 {"processID", [&](JsonCursor id) { process_called(id.text()); }},
                 {"process", [&](JsonCursor own) { process(own, own_process_ = Origin()); }},
                 {"flags", [](JsonCursor flags) { std::ignore = flags.value(); }}},
                telemetry_);
    if (source.process == nullptr) {
      process_called(json_text(own_process_.resource)) = std::exchange(own_process_, {});
    }
    made.end = end_after(made.start, duration);
    take_references(references, made);
    take_tags(attributes, made, source);
    made.remote_parent = answers_another_process(made);
    sources_.push_back(std::move(source));
  }

  /// Whether it is `CHILD_OF`, and its target.
  std::pair<bool, SpanLink> reference(JsonCursor record) {
    std::pair<bool, SpanLink> made;
    read_fields(record,
                {{"refType", [&](JsonCursor type) { made.first = type.text() == "CHILD_OF"; }},
                 {"traceID", id_into(made.second.trace_id)},
                 {"spanID", id_into(made.second.span_id)}},
                telemetry_);
    return made;
  }

  /// As in Jaeger, the parent is in the same trace, and `CHILD_OF` outranks `FOLLOWS_FROM`.
  static void take_references(std::vector<std::pair<bool, SpanLink>>& references, Span& made) {
    const auto best = std::ranges::max_element(references, {}, [&](const auto& entry) {
      return std::pair(entry.second.trace_id == made.trace_id, entry.first);
    });
    if (best != references.end() && best->second.trace_id == made.trace_id &&
        (made.parent.empty() || made.parent == best->second.span_id)) {
      made.parent = best->second.span_id;
      references.erase(best);
    }
    for (auto& entry : references) {
      made.links.push_back(std::move(entry.second));
    }
  }

  void tags(JsonCursor list, Attributes& attributes) {
    list.items([&](JsonCursor tag) {
      Member& made = attributes.emplace_back();
      Json& value = made.second;
      std::string type;
      read_fields(tag,
                  {{"key", text_into(made.first)},
                   {"type", text_into(type)},
                   {"value", [&](JsonCursor written) { value = written.value(); }}},
                  telemetry_);
      if (std::int64_t integer = 0; type == "int64" && absl::SimpleAtoi(text_in(value), &integer)) {
        value = integer;
      } else if (type == "float64" && value.is_number()) {
        value = value.get<double>();
      } else if (type == "binary") {
        value = {{"$bytes", value}};
      }
    });
  }

  void take_tags(Attributes& attributes, Span& made, Source& source) {
    const auto is_taken = [&](const Member& tag) {
      const auto& [key, value] = tag;
      if (key == "span.kind") {
        made.kind = kind_called(text_in(value));
        return true;
      }
      if (key == "error" && (value == true || text_in(value) == "true")) {
        made.status = SpanStatus::error;
        return true;
      }
      return key == "internal.span.format" || take_standard_tag(key, value, made, scope_);
    };
    attributes.erase(std::remove_if(attributes.begin(), attributes.end(), is_taken),
                     attributes.end());
    restore_types(attributes, TypeLoss::lists_are_text);
    made.attributes = object_of(attributes, &telemetry_.passed_over);
    source.scope = std::exchange(scope_.scope, "");
    source.scope_version = std::exchange(scope_.scope_version, "");
  }

  SpanEvent event(JsonCursor record) {
    SpanEvent made;
    Attributes fields;
    read_fields(record,
                {{"timestamp", microseconds_into(made.time)},
                 {"fields", [&](JsonCursor list) { tags(list, fields); }}},
                telemetry_);
    const auto* const name = std::ranges::find(fields, "event", &Member::first);
    if (name != fields.end() && name->second.is_string()) {
      made.name = text_in(name->second);
      fields.erase(name);
    }
    made.attributes = object_of(fields, &telemetry_.passed_over);
    return made;
  }

  void process(JsonCursor record, Origin& origin) {
    Attributes attributes;
    const auto service = [&](JsonCursor name) {
      attributes.emplace_back("service.name", name.text());
    };
    read_fields(
        record,
        {{"serviceName", service}, {"tags", [&](JsonCursor list) { tags(list, attributes); }}},
        telemetry_);
    origin.resource = object_of(attributes, &telemetry_.passed_over);
  }

  /// Jaeger drops the flag of a remote parent, but shows the parent's process.
  void give_origins() {
    absl::flat_hash_map<std::string_view, const Origin*> processes;
    for (Source& source : sources_) {
      Span& made = telemetry_.spans[source.position];
      source.process->scope = std::move(source.scope);
      source.process->scope_version = std::move(source.scope_version);
      made.origin = telemetry_.shared_origin(*source.process);
      if (origins_.size() > 1) {
        processes.try_emplace(made.id, source.process);
      }
    }
    for (const Source& source : sources_) {
      Span& made = telemetry_.spans[source.position];
      const auto parents = processes.find(made.parent);
      made.remote_parent |= parents != processes.end() && parents->second != source.process;
    }
  }

  Telemetry& telemetry_;
  std::map<std::string, Origin> origins_;
  std::vector<Source> sources_;
  /// What the span that is being read has said of its scope, and of a process without an id.
  Origin scope_;
  Origin own_process_;
};

}  // namespace
}  // namespace conform::backends

void conform::read_jaeger(JsonCursor document, Telemetry& telemetry) {
  backends::JaegerTrace(telemetry).read(document);
}
