/// The JSON of Zipkin's API of version 2, which its exporters send and its UI downloads.

#include <algorithm>
#include <map>

#include <absl/strings/strip.h>

#include "harness/telemetry/backends/backends.hpp"
#include "harness/telemetry/backends/fields.hpp"

namespace conform {
namespace {

/// Added to the id of a server's half of a span, which has the id of the client's half.
constexpr std::string_view server_half = "-server";

SpanId server_half_of(const SpanId& id) {
  return id.text().append(server_half);
}

/// Exporters write an event as `{"name": {...}}`, `"name":{...}`, `name: {...}` or `name|{...}|0`.
SpanEvent event_in_annotation(std::string_view text) {
  if (const Json whole = json_in_text(text).value_or(Json());
      whole.is_object() && whole.size() == 1 && whole.front().is_object()) {
    return {.name = whole.begin().key(), .attributes = whole.front()};
  }
  const std::size_t open = std::min(text.find('{'), text.size());
  const std::size_t close = text.rfind('}');
  std::optional<Json> attributes = json_in_text(text.substr(open, close - open + 1));
  if (!attributes || text.find_first_not_of("|0123456789", close + 1) != std::string_view::npos) {
    return {.name = std::string(text)};
  }
  text = text.substr(0, text.substr(0, open).find_last_not_of("\": |") + 1);
  return {.name = std::string(absl::StripPrefix(text, "\"")), .attributes = std::move(*attributes)};
}

SpanEvent read_annotation(JsonCursor record, Telemetry& telemetry) {
  SpanEvent made;
  Timestamp time = 0;
  backends::read_fields(
      record,
      {{"timestamp", backends::microseconds_into(time)},
       {"value", [&](JsonCursor text) { made = event_in_annotation(text.text()); }}},
      telemetry);
  made.time = time;
  return made;
}

/// The `error` tag marks a failure, and holds its description.
void read_zipkin_tags(JsonCursor tags, Span& made, Origin& origin, Telemetry& telemetry) {
  backends::Attributes attributes;
  tags.members([&](std::string_view key, JsonCursor written) {
    Json value = written.value();
    if (key == "error" && value.is_string() && text_in(value) != "false") {
      made.status = SpanStatus::error;
      made.status_description = text_in(value) != "true" ? text_in(value) : "";
    } else if (!backends::take_standard_tag(key, value, made, origin)) {
      attributes.emplace_back(key, std::move(value));
    }
  });
  backends::restore_types(attributes, backends::TypeLoss::all_is_text);
  made.attributes = object_of(attributes, &telemetry.passed_over);
}

void read_endpoint(JsonCursor endpoint, Origin& origin, Telemetry& telemetry) {
  backends::read_fields(
      endpoint,
      {{"serviceName", [&](JsonCursor name) { origin.resource["service.name"] = name.text(); }}},
      telemetry);
}

std::string_view service_of(const Span& span) {
  return text_in(member(span.origin->resource, "service.name"));
}

}  // namespace

void read_zipkin(JsonCursor document, Telemetry& telemetry) {
  using namespace backends;
  Span& made = telemetry.spans.emplace_back();
  made.kind = SpanKind::internal;
  Origin origin{.has_lower_case_names = true};
  Timestamp duration = 0;
  bool is_shared = false;
  const auto annotation = [&](JsonCursor item) {
    made.events.push_back(read_annotation(item, telemetry));
  };
  const auto unused = [&](JsonCursor value) { value.pass_over(telemetry.passed_over); };
  const auto wrapped = [](JsonCursor value) { value.refuse("a field of a Zipkin span"); };
  read_fields(document,
              {{"traceId", id_into(made.trace_id)},
               {"id", id_into(made.id)},
               {"parentId", id_into(made.parent)},
               {"name", text_into(made.name)},
               {"kind", [&](JsonCursor kind) { made.kind = kind_called(kind.text()); }},
               {"timestamp", microseconds_into(made.start)},
               {"duration", microseconds_into(duration)},
               {"localEndpoint", [&](JsonCursor own) { read_endpoint(own, origin, telemetry); }},
               {"tags", [&](JsonCursor tags) { read_zipkin_tags(tags, made, origin, telemetry); }},
               {"annotations", [&](JsonCursor list) { list.items(annotation); }},
               {"shared", [&](JsonCursor flag) { is_shared = flag.value() == true; }},
               {"remoteEndpoint", unused},
               {"debug", unused},
               {"binaryAnnotations",
                [](JsonCursor) { throw DecodeError("this is Zipkin's format of version 1"); }},
               {"data", wrapped},
               {"spans", wrapped}},
              telemetry);
  made.end = end_after(made.start, duration);
  made.remote_parent = answers_another_process(made);
  made.origin = telemetry.shared_origin(origin);
  if (is_shared && !made.id.empty()) {
    made.id = server_half_of(made.id);
  }
}

void join_shared_zipkin_spans(std::vector<Span>& spans) {
  using Ids = std::pair<std::string, std::string>;
  std::map<Ids, std::vector<Span*>> servers;
  for (Span& span : spans) {
    if (const std::string_view id = span.id; id.ends_with(server_half)) {
      span.id = id.substr(0, SpanId::digits);
      servers[{span.trace_id.text(), span.id.text()}].push_back(&span);
    }
  }
  if (servers.empty()) {
    return;
  }
  std::map<Ids, std::size_t> halves;
  for (const Span& span : spans) {
    ++halves[{span.trace_id.text(), span.id.text()}];
  }
  // A server whose client reported nothing keeps the id.
  std::erase_if(servers,
                [&](const auto& entry) { return halves[entry.first] == entry.second.size(); });
  for (Span& span : spans) {
    const auto found = servers.find({span.trace_id.text(), span.parent.text()});
    if (found != servers.end() && service_of(*found->second.front()) == service_of(span)) {
      span.parent = server_half_of(span.parent);
    }
  }
  for (const auto& [id, all] : servers) {
    for (Span* server : all) {
      server->parent = id.second;
      server->id = server_half_of(server->id);
      server->remote_parent = true;
    }
  }
}

}  // namespace conform
