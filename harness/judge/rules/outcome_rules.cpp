// Rules on how a span says that its work ended: its status, its exceptions and its output.

#include <algorithm>
#include <array>
#include <format>

#include <re2/re2.h>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

std::optional<Breach> error_without_status(const TreeNode& span) {
  if (span.attribute("error.type").is_null() || span.failed()) {
    return std::nullopt;
  }
  return Breach{std::format("error.type and the {} {}", span.span != nullptr ? "status" : "level",
                            span.status())};
}

/// The name of the exception that the text starts with, if it only steers a program.
std::string_view control_flow_in(std::string_view text) {
  static const RE2 start(text_in(fault_table("control_flow")));
  std::string_view name;
  return RE2::PartialMatch(text, start, &name) ? name : "";
}

const SpanEvent* last_exception(const TreeNode& span) {
  const SpanEvent* last = nullptr;
  for (const SpanEvent& event :
       span.span != nullptr ? std::span(span.span->events) : std::span<const SpanEvent>()) {
    last = event.name == "exception" ? &event : last;
  }
  return last;
}

std::string_view type_of(const SpanEvent& exception) {
  return text_in(member(exception.attributes, "exception.type"));
}

/// Work may record an exception, recover and end well. Then it goes on for a while, or a model call
/// has its answer. Of spans without a role in the conventions, nothing is known.
std::optional<Breach> ok_beside_exception(const TreeNode& span) {
  const SpanEvent* exception = last_exception(span);
  if (exception == nullptr || span.status() != "OK" ||
      !control_flow_in(type_of(*exception)).empty() ||
      (span.meaning.role == Role::other && span.attribute("openinference.span.kind").is_null())) {
    return std::nullopt;
  }
  const double rest = milliseconds_since(exception->time, span.end);
  const double width = milliseconds_since(span.start, span.end);
  const bool is_call = span.meaning.is_model_call() || span.meaning.role == Role::tool;
  const bool went_on = exception->time != 0 && rest > std::max(5.0, width * (is_call ? 0.5 : 0.05));
  const bool answered = span.meaning.is_model_call() && span.meaning.usage.output > 0 &&
                        !span.meaning.finish_reason.empty();
  if (went_on || answered) {
    return std::nullopt;
  }
  return Breach{"the status OK and an exception", std::format(", {}", type_of(*exception))};
}

/// The exception's type decides, and without one the status's message.
std::optional<Breach> control_flow_as_error(const TreeNode& span) {
  if (!span.failed()) {
    return std::nullopt;
  }
  const SpanEvent* exception = last_exception(span);
  std::string_view cause =
      exception != nullptr ? type_of(*exception) : text_in(span.attribute("error.type"));
  if (cause.empty()) {
    cause =
        span.span != nullptr ? span.span->status_description : text_in(span.field("statusMessage"));
  }
  const std::string_view name = control_flow_in(cause);
  if (name.empty()) {
    return std::nullopt;
  }
  return Breach{std::format("ERROR for {}", name),
                ", which closes or pauses work and is no failure"};
}

/// A tool that runs code may well print such a text.
std::optional<Breach> output_is_repr(const TreeNode& span) {
  constexpr std::size_t longest_repr = 300;
  static const RE2 repr(text_in(fault_table("repr")));
  static const RE2 runs_code(text_in(fault_table("code_tools")));
  const auto is_repr = [](const Json& output) {
    const std::string_view text = text_in(output);
    return !text.empty() && text.size() <= longest_repr && RE2::FullMatch(text, repr);
  };
  bool found = is_repr(span.field("output"));
  for (const auto& [key, value] : members_of(span.attributes())) {
    found = found ||
            (text_in(value).find_first_of("<[\"") == 0 && is_repr(value) && is_output_key(key));
  }
  if (!found || (span.meaning.role == Role::tool && RE2::PartialMatch(span.name, runs_code))) {
    return std::nullopt;
  }
  return Breach{"an object's repr as its output",
                "; a generator or stream may not have been read yet"};
}

constexpr std::array rules_on_outcomes{
    Rule{"genai", "error_without_status", "ERROR beside error.type",
         "`error.type` without the status ERROR.", error_without_status},
    Rule{"genai", "ok_beside_exception", "ERROR beside an exception",
         "The status OK on a call that ended in an exception.", ok_beside_exception},
    Rule{"genai", "control_flow_as_error", "ERROR only for a failure",
         "ERROR for a closed generator or a deliberate pause.", control_flow_as_error},
    Rule{"genai", "output_is_repr", "the output itself",
         "An output such as `<generator object ...>` or `[object Object]`.", output_is_repr},
};

}  // namespace

std::span<const Rule> outcome_rules() {
  return rules_on_outcomes;
}

}  // namespace conform::judge
