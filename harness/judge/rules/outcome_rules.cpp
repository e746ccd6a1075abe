// Rules on how a span says that its work ended: its status, its exceptions and its output.

#include <algorithm>
#include <array>
#include <format>

#include <absl/strings/match.h>
#include <re2/re2.h>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

std::optional<Breach> error_without_status(const TreeNode& span) {
  if (span.attribute("error.type").is_null() || outcome_of(span) == "ERROR") {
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

/// Chains and workflows have no `Role`, but the conventions name them.
bool is_in_conventions(const TreeNode& span) {
  return span.meaning.role != Role::other ||
         std::ranges::any_of(conventions().at("facts").at("role"), [&](const Json& key) {
           return !span.attribute(text_in(key)).is_null();
         });
}

/// Work may record an exception, recover and end well. Then it goes on for a while, or a model call
/// has its answer. Of spans without a role in the conventions, nothing is known.
std::optional<Breach> ok_beside_exception(const TreeNode& span) {
  const SpanEvent* exception = last_exception(span);
  if (exception == nullptr || outcome_of(span) != "OK" ||
      !control_flow_in(type_of(*exception)).empty() || !is_in_conventions(span)) {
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

std::string_view status_message_of(const TreeNode& span) {
  if (span.span == nullptr) {
    return text_in(span.field("statusMessage"));
  }
  return span.span->status_description.empty()
             ? text_in(span.attribute("langfuse.observation.status_message"))
             : std::string_view(span.span->status_description);
}

/// The exception's type decides, and without one the status's message. A tool that lets an
/// exhausted iterator's exception escape has really failed.
std::optional<Breach> control_flow_as_error(const TreeNode& span) {
  if (outcome_of(span) != "ERROR") {
    return std::nullopt;
  }
  const SpanEvent* exception = last_exception(span);
  std::string_view cause =
      exception != nullptr ? type_of(*exception) : text_in(span.attribute("error.type"));
  if (cause.empty() || cause == "_OTHER") {
    cause = status_message_of(span);
  }
  const std::string_view name = control_flow_in(cause);
  if (name.empty() || (span.meaning.role == Role::tool && name.ends_with("Iteration"))) {
    return std::nullopt;
  }
  return Breach{std::format("ERROR for {}", name),
                ", which closes or pauses work and is no failure"};
}

/// Whether the output is a repr, or is a short list of messages whose content is one.
bool is_repr(const Json& output) {
  constexpr std::size_t longest = 500;
  static const RE2 repr(std::format(R"re({0}|\[\s*\{{.*"(?:content|text)":\s*{0}\s*[,}}].*)re",
                                    text_in(fault_table("repr"))));
  const std::string_view text = text_in(output);
  return text.size() <= longest &&
         (absl::StrContains(text, '<') || absl::StrContains(text, "[object")) &&
         RE2::FullMatch(text, repr);
}

bool has_repr_as_output(const Json& attributes) {
  return std::ranges::any_of(members_of(attributes), [](const auto& entry) {
    return text_in(entry.second).find_first_of("<[\"") == 0 && is_output_key(entry.first) &&
           is_repr(entry.second);
  });
}

bool is_event_with_repr(const SpanEvent& event) {
  const std::string_view key = text_in(member(fault_table("output_events"), event.name));
  return has_repr_as_output(event.attributes) ||
         (!key.empty() && is_repr(member(event.attributes, key)));
}

/// A tool that runs code may well print such a text.
std::optional<Breach> output_is_repr(const TreeNode& span) {
  static const RE2 runs_code(text_in(fault_table("code_tools")));
  const bool found =
      is_repr(span.field("output")) || has_repr_as_output(span.attributes()) ||
      (span.span != nullptr && std::ranges::any_of(span.span->events, is_event_with_repr));
  if (!found ||
      (span.meaning.role == Role::tool && (RE2::PartialMatch(span.name, runs_code) ||
                                           RE2::PartialMatch(span.meaning.tool, runs_code)))) {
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
