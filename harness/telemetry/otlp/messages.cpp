#include "harness/telemetry/otlp/messages.hpp"

#include <algorithm>
#include <format>

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

namespace conform::otlp {
namespace {

using Width = Value::Width;

/// Each level of a nested attribute takes three messages, so this allows about 60 levels.
constexpr std::size_t max_open_messages = 200;

/// An empty span takes two bytes to send, and over a hundred times that to hold.
constexpr std::size_t max_records = 3'000'000;

constexpr bool list = true;

bool has_remote_parent(const Span& span, std::uint64_t flags) {
  constexpr std::uint64_t remoteness_is_known_flag = 0x100;
  constexpr std::uint64_t parent_is_remote_flag = 0x200;
  if ((flags & (remoteness_is_known_flag | parent_is_remote_flag)) != 0) {
    return (flags & parent_is_remote_flag) != 0;
  }
  return answers_another_process(span);
}

std::uint64_t enumerator(Value& value, std::span<const std::string_view> names) {
  const std::uint64_t number = value.count(Width::varint, names);
  if (number >= names.size()) {
    throw DecodeError(std::format("`{}` is {}, but OTLP defines 0 to {}", value.name(), number,
                                  names.size() - 1));
  }
  return number;
}

/// Such a key holds spans or log records, so to ignore it in the wrong place would lose them.
bool names_records(std::string_view key) {
  return absl::EndsWithIgnoreCase(key, "spans") || absl::EndsWithIgnoreCase(key, "logs") ||
         absl::EndsWithIgnoreCase(key, "records");
}

// Each of these gives the function that reads a value into its argument.

auto text_into(std::string& text) {
  return [&text](Value& value) { text = value.text(); };
}

auto count_into(std::uint64_t& count, Width width = Width::fixed64) {
  return [&count, width](Value& value) { count = value.count(width, {}); };
}

template <typename Id>
auto id_into(Id& id) {
  return [&id](Value& value) {
    const std::string_view digits = value.id();
    if (const auto read = digits.size() == Id::digits ? Id::from_hex(digits) : std::nullopt) {
      id = read->empty() ? id : *read;
    } else if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
      throw DecodeError(std::format("`{}` does not hold an id in hex", value.name()));
    } else if (digits.find_first_not_of('0') != std::string_view::npos) {
      throw DecodeError(std::format("`{}` has {} bytes, not {}", value.name(), digits.size() / 2,
                                    Id::digits / 2));
    }
  };
}

/// OTLP says that a log record with an invalid id belongs to no trace or span.
template <typename Id>
auto id_or_none_into(std::string& id) {
  return [&id](Value& value) {
    const std::string_view digits = value.id();
    id = digits.size() == Id::digits ? Id::from_hex(digits).value_or(Id()).text() : "";
  };
}

/// Has a method for each message.
class Reader {
 public:
  explicit Reader(Telemetry& telemetry)
      : telemetry_(telemetry), records_(telemetry.spans.size() + telemetry.logs.size()) {}

  void request(Value& message, Signal signal) {
    const std::string_view name = signal == Signal::traces ? "resourceSpans" : "resourceLogs";
    read(message, Needs::items,
         {{1, name, [&](Value& item) { resource_batch(item, signal); }, list}});
  }

  void json_document(Value& message) {
    Resource bare;
    const auto traces = [&](Value& item) { resource_batch(item, Signal::traces); };
    const auto unused = [&](Value& item) { item.pass_over(telemetry_.passed_over); };
    read(message, Needs::items,
         {{0, "resourceSpans", traces, list},
          {0, "resourceLogs", [&](Value& item) { resource_batch(item, Signal::logs); }, list},
          {0, "resourceMetrics", unused, list},
          // Grafana Tempo's name for `resourceSpans`.
          {0, "batches", traces, list},
          // What the query APIs of Tempo and Jaeger put around a document.
          {0, "trace", [&](Value& value) { json_document(value); }},
          {0, "result", [&](Value& value) { json_document(value); }},
          // Java's logging exporter writes what `resourceSpans` would list, without the wrapper.
          {0, "resource",
           [&](Value& value) { bare.attributes = attribute_list(value, "attributes"); }},
          {0, "scopeSpans", [&](Value& item) { scope_batch(item, Signal::traces, bare); }, list},
          {0, "scopeLogs", [&](Value& item) { scope_batch(item, Signal::logs, bare); }, list},
          {0, "scopeMetrics", unused, list}});
    give_origins(bare);
  }

 private:
  /// What a message with unknown fields must have too. Otherwise it is in some other shape, and
  /// would read as empty. A batch may be idle, so there only a misplaced list of records counts.
  enum class Needs : std::uint8_t { nothing, field, items, items_if_misplaced };
  using Attributes = absl::InlinedVector<Member, 16>;

  /// A resource may be written after its scopes.
  struct Resource {
    struct Scope {
      Origin origin;
      /// Where its records are in their list.
      Signal signal = Signal::traces;
      std::size_t first = 0;
      std::size_t end = 0;
    };
    Json attributes = Json::object();
    std::vector<Scope> scopes;
  };

  [[nodiscard]] std::size_t count_of(Signal signal) const {
    return signal == Signal::traces ? telemetry_.spans.size() : telemetry_.logs.size();
  }

  void give_origins(Resource& resource) {
    for (auto& [origin, signal, first, end] : resource.scopes) {
      // The resource is only lent, since few origins are new.
      origin.resource.swap(resource.attributes);
      const std::shared_ptr<const Origin> shared = telemetry_.shared_origin(origin);
      origin.resource.swap(resource.attributes);
      for (std::size_t at = first; at < end; ++at) {
        (signal == Signal::traces ? telemetry_.spans[at].origin : telemetry_.logs[at].origin) =
            shared;
      }
    }
  }

  void read(Value& message, Needs needs, std::initializer_list<Field> fields) {
    if (++depth_ > max_open_messages) {
      throw DecodeError(std::format("messages nest past the limit of {}", max_open_messages));
    }
    const auto is_substance = [&](const Field& field) {
      return field.is_list || needs == Needs::field || field.name == "trace" ||
             field.name == "result";
    };
    std::string unknown;
    const Value::Seen seen = message.fields(fields, [&](Value& value) {
      const std::string name = value.name();
      // Writers put OTLP's own unread fields into every span, so those must cost little.
      if (!name.starts_with("dropped") && name != "traceState") {
        for (const Field& known : fields) {
          refuse_misspelling(name, known.name);
        }
      }
      if (unknown.empty() && (needs != Needs::items_if_misplaced || names_records(name))) {
        unknown = name;
      }
      value.pass_over(telemetry_.passed_over);
    });
    const auto is_seen_substance = [&](const Field& field) {
      return seen[static_cast<std::size_t>(&field - fields.begin())] && is_substance(field);
    };
    if (!unknown.empty() && needs != Needs::nothing &&
        std::ranges::none_of(fields, is_seen_substance)) {
      throw DecodeError(std::format("found the field `{}` where OTLP has `{}`", unknown,
                                    std::ranges::find_if(fields, is_substance)->name));
    }
    --depth_;
  }

  template <typename Record>
  Record& added_to(std::vector<Record>& records) {
    if (++records_ > max_records) {
      throw DecodeError(std::format(
          "it has more spans, events, links, log records and scopes than the limit of {}",
          max_records));
    }
    return records.emplace_back();
  }

  void resource_batch(Value& message, Signal signal) {
    Resource resource;
    const auto scopes = [&](Value& item) { scope_batch(item, signal, resource); };
    read(message, Needs::items_if_misplaced,
         {{1, "resource",
           [&](Value& value) { resource.attributes = attribute_list(value, "attributes"); }},
          {2, signal == Signal::traces ? "scopeSpans" : "scopeLogs", scopes, list},
          {3, "schemaUrl", [&](Value& value) { value.pass_over(telemetry_.passed_over); }},
          // The name before OTLP 0.15.
          {1000, "instrumentationLibrarySpans", scopes, list}});
    give_origins(resource);
  }

  void scope_batch(Value& message, Signal signal, Resource& resource) {
    Resource::Scope& made = added_to(resource.scopes);
    made.signal = signal;
    made.first = count_of(signal);
    const auto scope_into = [&](Value& value) { scope(value, made.origin); };
    const auto records = [&](Value& item) {
      signal == Signal::traces ? span(item) : log_record(item);
    };
    read(message, Needs::items_if_misplaced,
         {{1, "scope", scope_into},
          {2, signal == Signal::traces ? "spans" : "logRecords", records, list},
          {3, "schemaUrl", [&](Value& value) { value.pass_over(telemetry_.passed_over); }},
          {0, "instrumentationLibrary", scope_into}});
    made.end = count_of(signal);
  }

  void scope(Value& message, Origin& origin) {
    Attributes attributes;
    read(message, Needs::nothing,
         {{1, "name", text_into(origin.scope)},
          {2, "version", text_into(origin.scope_version)},
          {3, "attributes", [&](Value& item) { attribute(item, attributes); }, list}});
    origin.scope_attributes = object(attributes);
  }

  void span(Value& message) {
    Span& made = added_to(telemetry_.spans);
    Attributes attributes;
    std::uint64_t flags = 0;
    read(message, Needs::field,
         {{1, "traceId", id_into(made.trace_id)},
          {2, "spanId", id_into(made.id)},
          {4, "parentSpanId", id_into(made.parent)},
          {5, "name", text_into(made.name)},
          {6, "kind", [&](Value& value) { made.kind = SpanKind(enumerator(value, kind_names)); }},
          {7, "startTimeUnixNano", count_into(made.start)},
          {8, "endTimeUnixNano", count_into(made.end)},
          {9, "attributes", [&](Value& item) { attribute(item, attributes); }, list},
          {10, "droppedAttributesCount", count_into(made.dropped_attributes, Width::varint)},
          {11, "events", [&](Value& item) { event(item, added_to(made.events)); }, list},
          {13, "links", [&](Value& item) { link(item, added_to(made.links)); }, list},
          {15, "status", [&](Value& value) { status(value, made); }},
          {16, "flags", count_into(flags, Width::fixed32)}});
    made.attributes = object(attributes);
    made.remote_parent = has_remote_parent(made, flags);
  }

  void event(Value& message, SpanEvent& made) {
    Attributes attributes;
    read(message, Needs::nothing,
         {{1, "timeUnixNano", count_into(made.time)},
          {2, "name", text_into(made.name)},
          {3, "attributes", [&](Value& item) { attribute(item, attributes); }, list}});
    made.attributes = object(attributes);
  }

  void link(Value& message, SpanLink& made) {
    Attributes attributes;
    read(message, Needs::nothing,
         {{1, "traceId", id_into(made.trace_id)},
          {2, "spanId", id_into(made.span_id)},
          {4, "attributes", [&](Value& item) { attribute(item, attributes); }, list}});
    made.attributes = object(attributes);
  }

  void status(Value& message, Span& made) {
    read(message, Needs::nothing,
         {{2, "message", text_into(made.status_description)},
          {3, "code",
           [&](Value& value) { made.status = SpanStatus(enumerator(value, status_names)); }}});
  }

  void log_record(Value& message) {
    LogRecord& made = added_to(telemetry_.logs);
    Attributes attributes;
    Timestamp observed = 0;
    read(message, Needs::field,
         {{1, "timeUnixNano", count_into(made.time)},
          {2, "severityNumber",
           [&](Value& value) { made.severity = enumerator(value, severity_names); }},
          {3, "severityText", text_into(made.severity_text)},
          {5, "body", [&](Value& value) { made.body = any_value(value); }},
          {6, "attributes", [&](Value& item) { attribute(item, attributes); }, list},
          {9, "traceId", id_or_none_into<TraceId>(made.trace_id)},
          {10, "spanId", id_or_none_into<SpanId>(made.span_id)},
          {11, "observedTimeUnixNano", count_into(observed)},
          {12, "eventName", text_into(made.event_name)}});
    made.attributes = object(attributes);
    made.time = made.time != 0 ? made.time : observed;
  }

  void attribute(Value& message, Attributes& attributes) {
    Member& made = attributes.emplace_back();
    read(message, Needs::field,
         {{1, "key", text_into(made.first)},
          {2, "value", [&](Value& value) { made.second = any_value(value); }}});
  }

  /// A resource has its attributes as `attributes`, and a nested mapping as `values`.
  Json attribute_list(Value& message, std::string_view name) {
    Attributes attributes;
    read(message, name == "values" ? Needs::field : Needs::nothing,
         {{1, name, [&](Value& item) { attribute(item, attributes); }, list}});
    return object(attributes);
  }

  Json any_value(Value& message) {
    Json made;
    read(message, Needs::nothing,
         {{1, "stringValue", [&](Value& value) { made = value.text(); }},
          {2, "boolValue", [&](Value& value) { made = value.boolean(); }},
          {3, "intValue", [&](Value& value) { made = value.integer(); }},
          {4, "doubleValue", [&](Value& value) { made = double_value(value.real()); }},
          {5, "arrayValue", [&](Value& value) { made = array_value(value); }},
          {6, "kvlistValue", [&](Value& value) { made = attribute_list(value, "values"); }},
          {7, "bytesValue",
           [&](Value& value) { made = {{"$bytes", absl::Base64Escape(value.bytes())}}; }}});
    return made;
  }

  Json array_value(Value& message) {
    Json::array_t made;
    read(message, Needs::field,
         {{1, "values", [&](Value& item) { made.push_back(any_value(item)); }, list}});
    return made;
  }

  Json object(Attributes& attributes) { return object_of(attributes, &telemetry_.passed_over); }

  Telemetry& telemetry_;
  std::size_t records_;
  std::size_t depth_ = 0;
};

}  // namespace

void read_request(Value& request, std::optional<Signal> signal, Telemetry& telemetry) {
  Reader reader(telemetry);
  signal ? reader.request(request, *signal) : reader.json_document(request);
}

}  // namespace conform::otlp
