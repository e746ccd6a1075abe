/// Phoenix took its spans' form from the `to_json` of Python's SDK, which the console exporter
/// prints. It has the status at the top, and may nest the attributes or spread them over columns.

#include <algorithm>
#include <array>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "harness/telemetry/backends/backends.hpp"
#include "harness/telemetry/backends/fields.hpp"
#include "harness/telemetry/times.hpp"

namespace conform::backends {
namespace {

/// pandas counts milliseconds, microseconds or nanoseconds since 1970. For any time between 1973
/// and 2262 the size of the count tells which. Whole seconds are too coarse to judge.
std::optional<Timestamp> counted_time(const Json& written) {
  constexpr Timestamp earliest = 100'000'000'000'000'000;
  constexpr Timestamp latest = 9'200'000'000'000'000'000U;
  const Timestamp count = written.is_number_unsigned() ? written.get<Timestamp>() : 0;
  for (const Timestamp unit : {one_millisecond, Timestamp{1000}, Timestamp{1}}) {
    if (count >= earliest / unit && count <= latest / unit) {
      return count * unit;
    }
  }
  return std::nullopt;
}

auto time_into(Timestamp& time) {
  return [&time](JsonCursor value) {
    const std::optional<Timestamp> read =
        value.is_text() ? parse_time(value.text()) : counted_time(value.value());
    if (!read) {
      value.refuse("a time of RFC 3339, or milliseconds since 1970");
    }
    time = *read;
  };
}

/// OpenInference's attributes that hold JSON text, which Phoenix decodes.
bool holds_json_text(std::string_view key) {
  constexpr std::array<std::string_view, 4> ends{".metadata", "prompt_template.variables",
                                                 "tool.parameters", "tool.json_schema"};
  return key == "metadata" ||
         std::ranges::any_of(ends, [&](std::string_view end) { return key.ends_with(end); });
}

/// Gives nested values their dotted keys back. A null is a column that the span did not have.
void add_flattened(std::string key, Json value, Attributes& attributes) {
  const bool lists_objects = value.is_array() && !value.empty() && value.front().is_object();
  if (value.is_object() && holds_json_text(key)) {
    attributes.emplace_back(std::move(key), json_text(value));
  } else if (lists_objects || (value.is_object() && !value.contains("$double"))) {
    for (const auto& part : value.items()) {
      add_flattened(absl::StrCat(key, ".", part.key()), std::move(part.value()), attributes);
    }
  } else if (!value.is_null()) {
    attributes.emplace_back(std::move(key), std::move(value));
  }
}

class PythonSpan {
 public:
  explicit PythonSpan(Telemetry& telemetry) : telemetry_(telemetry) {}

  void read(JsonCursor record) {
    const auto attribute = [&](std::string_view name, JsonCursor written) {
      attributes_.emplace_back(name, written.value());
    };
    const auto each_event = [&](JsonCursor item) { event(item, made_.events.emplace_back()); };
    const auto each_link = [&](JsonCursor item) { link(item, made_.links.emplace_back()); };
    const auto status_code = [&](JsonCursor code) { made_.status = status_called(code.text()); };
    const auto status = [&](JsonCursor object) {
      is_from_sdk_ = true;
      object.is_text() ? status_code(object)
                       : read_fields(object,
                                     {{"status_code", status_code},
                                      {"description", text_into(made_.status_description)}},
                                     telemetry_);
    };
    read_members(record,
                 {{"name", text_into(made_.name)},
                  {"context", [&](JsonCursor ids) { context(ids, made_.trace_id, made_.id); }},
                  {"kind", [&](JsonCursor kind) { made_.kind = kind_called(kind.text()); }},
                  {"parent_id", id_into(made_.parent)},
                  {"start_time", time_into(made_.start)},
                  {"end_time", time_into(made_.end)},
                  {"status", status},
                  {"attributes", [&](JsonCursor all) { all.members(attribute); }},
                  {"events", [&](JsonCursor list) { list.items(each_event); }},
                  {"links", [&](JsonCursor list) { list.items(each_link); }},
                  {"resource", [&](JsonCursor object) { resource(object); }},
                  {"span_kind", text_into(openinference_kind_)},
                  {"status_code", status_code},
                  {"status_message", text_into(made_.status_description)},
                  {"context.trace_id", id_into(made_.trace_id)},
                  {"context.span_id", id_into(made_.id)},
                  {"id", [](JsonCursor row_id) { std::ignore = row_id.value(); }}});
  }

 private:
  /// The record may also be a page or a trace, which only lists spans.
  void read_members(JsonCursor record, std::initializer_list<Field> fields) {
    record.members([&](std::string_view key, JsonCursor value) {
      if (absl::ConsumePrefix(&key, "attributes.")) {
        attributes_.emplace_back(key, value.value());
      } else if (key == "data" || key == "spans") {
        is_list_ = true;
        value.items([&](JsonCursor item) { PythonSpan(telemetry_).read(item); });
      } else if (key == "next_cursor") {
        telemetry_.pages.push_back({.cursor_key = value.value().is_null() ? "" : "next_cursor"});
      } else {
        read_field(key, value, fields, telemetry_);
      }
    });
    if (!is_list_) {
      finish();
    }
  }

  void context(JsonCursor ids, TraceId& trace_id, SpanId& span_id) {
    read_fields(ids,
                {{"trace_id", id_into(trace_id)},
                 {"span_id", id_into(span_id)},
                 {"trace_state", [&](JsonCursor text) { text.pass_over(telemetry_.passed_over); }}},
                telemetry_);
  }

  static auto object_into(Json& attributes) {
    return [&attributes](JsonCursor value) {
      if (!value.is_object()) {
        value.refuse("an object");
      }
      attributes = value.value();
    };
  }

  void event(JsonCursor record, SpanEvent& made) {
    read_fields(record,
                {{"name", text_into(made.name)},
                 {"timestamp", time_into(made.time)},
                 {"attributes", object_into(made.attributes)}},
                telemetry_);
  }

  void link(JsonCursor record, SpanLink& made) {
    read_fields(record,
                {{"context", [&](JsonCursor ids) { context(ids, made.trace_id, made.span_id); }},
                 {"attributes", object_into(made.attributes)}},
                telemetry_);
  }

  /// Older SDKs print the attributes alone.
  void resource(JsonCursor record) {
    Json& attributes = origin_.resource;
    object_into(attributes)(record);
    if (member(attributes, "attributes").is_object()) {
      attributes = Json(std::move(attributes["attributes"]));
    }
  }

  void restore_phoenix_attributes() {
    const auto is_flat = [](const Member& entry) {
      return entry.second.is_primitive() && !entry.second.is_null();
    };
    if (!std::ranges::all_of(attributes_, is_flat)) {
      for (auto& [key, value] : std::exchange(attributes_, {})) {
        add_flattened(std::move(key), std::move(value), attributes_);
      }
    }
    constexpr std::string_view kind_key = "openinference.span.kind";
    if (!openinference_kind_.empty() && openinference_kind_ != "UNKNOWN" &&
        std::ranges::count(attributes_, kind_key, &Member::first) == 0) {
      attributes_.emplace_back(kind_key, openinference_kind_);
    }
    restore_types(attributes_, TypeLoss::integers_are_doubles);
    origin_.has_coarse_times =
        made_.start % one_millisecond == 0 && made_.end % one_millisecond == 0;
  }

  void finish() {
    if (!is_from_sdk_) {
      restore_phoenix_attributes();
    }
    made_.attributes = object_of(attributes_, &telemetry_.passed_over);
    made_.remote_parent = answers_another_process(made_);
    made_.origin = telemetry_.shared_origin(origin_);
    telemetry_.spans.push_back(std::move(made_));
  }

  Telemetry& telemetry_;
  Span made_;
  Origin origin_;
  Attributes attributes_;
  std::string openinference_kind_;
  bool is_from_sdk_ = false;
  bool is_list_ = false;
};

}  // namespace
}  // namespace conform::backends

void conform::read_python_spans(JsonCursor document, Telemetry& telemetry) {
  backends::PythonSpan(telemetry).read(document);
}
