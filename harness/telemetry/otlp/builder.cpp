#include "harness/telemetry/otlp/builder.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <absl/strings/escaping.h>

namespace conform::otlp {
namespace {

/// Each level of a nested attribute takes three messages, so this allows about 60 levels.
constexpr std::size_t max_open_messages = 200;

/// An empty span takes two bytes to send, and over a hundred times that to hold.
constexpr std::size_t max_records = 3'000'000;

constexpr std::uint64_t remoteness_is_known_flag = 0x100;
constexpr std::uint64_t parent_is_remote_flag = 0x200;
constexpr std::uint64_t highest_severity = level_names.size() * severities_per_level;

/// Whether the message exists only to hold a list of other messages.
bool is_container(Part message) {
  return message <= Part::scope_logs;
}

/// Whether the message would mislead if it were read as empty.
bool needs_substance(Part message) {
  return is_container(message) || message == Part::span || message == Part::log_record ||
         message >= Part::attribute;
}

/// Where the flags do not say, the kind does: a server or a consumer answers another process.
bool has_remote_parent(const Span& span, std::uint64_t flags) {
  if ((flags & (remoteness_is_known_flag | parent_is_remote_flag)) != 0) {
    return (flags & parent_is_remote_flag) != 0;
  }
  return !span.parent.empty() && (span.kind == SpanKind::server || span.kind == SpanKind::consumer);
}

std::uint64_t enumerator(const Field& field, std::uint64_t number, std::uint64_t highest) {
  if (number > highest) {
    throw DecodeError(
        std::format("`{}` is {}, but OTLP defines 0 to {}", field.name, number, highest));
  }
  return number;
}

}  // namespace

void Builder::push(Part message) {
  if (frames_.size() == max_open_messages) {
    throw DecodeError(std::format("messages nest past the limit of {}", max_open_messages));
  }
  Frame& frame = frames_.emplace_back();
  frame.message = message;
  frame.first_attribute = attributes_.size();
  frame.first_origin = origins_.size();
}

void Builder::begin(Part document) {
  push(document);
}

void Builder::enter(const Field& field) {
  push(field.part);
  if (field.part < Part::attribute && field.part != Part::status && ++records_ > max_records) {
    throw DecodeError(
        std::format("it has more spans, events, links, log records and scopes than the limit of {}",
                    max_records));
  }
  switch (field.part) {
    case Part::scope_spans:
    case Part::scope_logs:
      origins_.push_back(std::make_shared<Origin>());
      break;
    case Part::span:
      telemetry_.spans.emplace_back().origin = origins_.back();
      break;
    case Part::log_record:
      telemetry_.logs.emplace_back().origin = origins_.back();
      break;
    case Part::event:
      telemetry_.spans.back().events.emplace_back();
      break;
    case Part::link:
      telemetry_.spans.back().links.emplace_back();
      break;
    case Part::array_value:
      frames_.back().value = Json::array();
      break;
    default:
      break;
  }
}

void Builder::leave() {
  Frame& closed = frames_.back();
  if (!closed.has_substance && !closed.unknown_field.empty() && needs_substance(closed.message)) {
    const auto fields = fields_of(closed.message);
    const auto usual = std::ranges::find_if(fields, [&](const Field& field) {
      return field.type == Type::list || !is_container(closed.message);
    });
    throw DecodeError(
        std::format("found {} where OTLP has `{}`", closed.unknown_field, usual->name));
  }
  store(closed);
  frames_.pop_back();
}

void Builder::store(Frame& closed) {
  const auto parent = [&]() -> Frame& { return frames_[frames_.size() - 2]; };
  switch (closed.message) {
    case Part::json_document:
    case Part::resource_spans:
    case Part::resource_logs:
      for (; origins_.size() > closed.first_origin; origins_.pop_back()) {
        origins_.back()->resource = closed.value.is_null() ? Json::object() : closed.value;
      }
      break;
    case Part::resource:
    case Part::map_value:
      parent().value = take_attributes(closed);
      break;
    case Part::scope:
      origins_.back()->scope_attributes = take_attributes(closed);
      break;
    case Part::span:
      telemetry_.spans.back().attributes = take_attributes(closed);
      telemetry_.spans.back().remote_parent =
          has_remote_parent(telemetry_.spans.back(), closed.flags);
      break;
    case Part::event:
      telemetry_.spans.back().events.back().attributes = take_attributes(closed);
      break;
    case Part::link:
      telemetry_.spans.back().links.back().attributes = take_attributes(closed);
      break;
    case Part::log_record:
      telemetry_.logs.back().attributes = take_attributes(closed);
      telemetry_.logs.back().body = std::move(closed.value);
      break;
    case Part::attribute:
      attributes_.emplace_back(std::move(closed.key), std::move(closed.value));
      break;
    case Part::any_value:
    case Part::array_value:
      if (parent().message == Part::array_value) {
        parent().value.push_back(std::move(closed.value));
      } else {
        parent().value = std::move(closed.value);
      }
      break;
    default:
      break;
  }
}

Json Builder::take_attributes(const Frame& closed) {
  Json result = object_of(std::span(attributes_).subspan(closed.first_attribute),
                          [this](const Json& replaced) { pass_over(json_text(replaced)); });
  attributes_.resize(closed.first_attribute);
  return result;
}

void Builder::meet(const Field& field) {
  Frame& frame = frames_.back();
  frame.has_substance |= field.type == Type::list || !is_container(frame.message);
}

void Builder::meet_unknown(std::string_view name) {
  Frame& frame = frames_.back();
  if (!frame.has_substance && frame.unknown_field.empty()) {
    frame.unknown_field = std::format("the field `{}`", name);
  }
}

void Builder::pass_over(std::string_view text) {
  if (!text.empty()) {
    telemetry_.passed_over.emplace_back(text);
  }
}

std::string& Builder::text_of(Part part) {
  switch (open_message()) {
    case Part::attribute:
      return frames_.back().key;
    case Part::scope:
      return part == Part::name ? origins_.back()->scope : origins_.back()->scope_version;
    case Part::status:
      return telemetry_.spans.back().status_description;
    case Part::event:
      return telemetry_.spans.back().events.back().name;
    case Part::link: {
      SpanLink& link = telemetry_.spans.back().links.back();
      return part == Part::trace_id ? link.trace_id : link.span_id;
    }
    case Part::log_record: {
      LogRecord& log = telemetry_.logs.back();
      if (part == Part::name || part == Part::severity_text) {
        return part == Part::name ? log.event_name : log.severity_text;
      }
      return part == Part::trace_id ? log.trace_id : log.span_id;
    }
    default: {
      Span& span = telemetry_.spans.back();
      if (part == Part::name || part == Part::trace_id) {
        return part == Part::name ? span.name : span.trace_id;
      }
      return part == Part::span_id ? span.id : span.parent;
    }
  }
}

void Builder::set_text(const Field& field, std::string text) {
  if (field.part == Part::value) {
    set_value(std::move(text));
  } else {
    text_of(field.part) = std::move(text);
  }
}

void Builder::set_bytes(const Field& field, std::string_view bytes) {
  if (field.part == Part::bytes_value) {
    set_value({{"$bytes", absl::Base64Escape(bytes)}});
    return;
  }
  if (bytes.find_first_not_of('\0') == std::string_view::npos) {
    return;
  }
  const std::size_t length = field.part == Part::trace_id ? 16 : 8;
  if (bytes.size() != length) {
    throw DecodeError(std::format("`{}` has {} bytes, not {}", field.name, bytes.size(), length));
  }
  text_of(field.part) = absl::BytesToHexString(bytes);
}

void Builder::set_unsigned(const Field& field, std::uint64_t number) {
  if (open_message() == Part::log_record) {
    LogRecord& log = telemetry_.logs.back();
    if (field.part == Part::severity) {
      log.severity = enumerator(field, number, highest_severity);
    } else if (log.time == 0 || (field.part == Part::start_time && number != 0)) {
      log.time = number;
    }
    return;
  }
  Span& span = telemetry_.spans.back();
  switch (field.part) {
    case Part::kind:
      span.kind =
          SpanKind(enumerator(field, number, static_cast<std::uint64_t>(SpanKind::consumer)));
      break;
    case Part::status_code:
      span.status =
          SpanStatus(enumerator(field, number, static_cast<std::uint64_t>(SpanStatus::error)));
      break;
    case Part::flags:
      frames_.back().flags = number;
      break;
    case Part::start_time:
      (open_message() == Part::event ? span.events.back().time : span.start) = number;
      break;
    case Part::end_time:
      span.end = number;
      break;
    default:
      span.dropped_attributes = number;
      break;
  }
}

void Builder::set_value(Json value) {
  frames_.back().value = std::move(value);
}

void Builder::set_real(double number) {
  if (std::isfinite(number)) {
    set_value(number);
  } else if (std::isnan(number)) {
    set_value({{"$double", "NaN"}});
  } else {
    set_value({{"$double", number > 0 ? "Infinity" : "-Infinity"}});
  }
}

}  // namespace conform::otlp
