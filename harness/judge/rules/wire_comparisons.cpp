/// Compares one call with its span, fact by fact.

#include <algorithm>
#include <array>
#include <format>

#include <absl/strings/match.h>

#include "harness/base/text.hpp"
#include "harness/judge/rules/wire_rules.hpp"

namespace conform::judge {
namespace {

/// A client that reads ahead may be sent a stream's end a while after it has abandoned it.
constexpr Timestamp time_to_leave_a_stream = 100'000'000;

constexpr std::size_t longest_quoted_name = 120;

std::string quoted_name(std::string_view name) {
  return std::format("`{}`", abridged(name, longest_quoted_name));
}

/// The mock sends each piece of a stream once the last has left the client's socket. The clients
/// of these languages read only when the program asks, and the others ahead of it.
bool reads_on_demand(const TreeNode& span) {
  const std::string_view language =
      span.span != nullptr ? span.span->origin->language()
                           : text_in(member(member(span.field("metadata"), "resourceAttributes"),
                                            "telemetry.sdk.language"));
  return language == "python" || language == "go";
}

/// Whether the span has something that only the end of a stream says.
bool knows_the_end(const CallAndSpan& pair) {
  const Meaning& said = pair.span.meaning;
  return !finish_kind(said.finish_reason).empty() ||
         (pair.call.usage.output && said.usage.output >= pair.call.usage.output);
}

bool was_read_whole(const CallAndSpan& pair) {
  return !has_failed(pair.call) && pair.call.read_to_end &&
         (!pair.call.streamed || reads_on_demand(pair.span) || knows_the_end(pair));
}

/// Whether the span owes all that the reply said.
bool is_complete(const CallAndSpan& pair) {
  return was_read_whole(pair) && !is_marked_failed(pair.span);
}

/// Either may have a gateway's, vendor's or region's prefix that the other lacks.
bool is_same_model(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) {
    std::swap(one, other);
  }
  const std::size_t extra = one.size() - other.size();
  return !other.empty() && absl::EndsWithIgnoreCase(one, other) &&
         (extra == 0 || absl::StrContains("/:.", one[extra - 1]));
}

/// Before version 6, the Vercel AI SDK records the vendor's own count, which for Anthropic and
/// Bedrock leaves out the cache.
bool may_leave_out_cache(const TreeNode& span) {
  return !span.attribute("ai.operationId").is_null() &&
         span.attribute("ai.usage.inputTokenDetails.noCacheTokens").is_null();
}

struct TokenCount {
  std::string_view kind;
  std::optional<std::int64_t> served;
  std::optional<std::int64_t> recorded;
  bool is_owed = false;
};

std::array<TokenCount, 6> token_counts(const CallAndSpan& pair) {
  const Tokens& served = pair.call.usage;
  Usage said = pair.span.meaning.usage;
  const bool embeds = pair.call.operation == Operation::embedding;
  if (embeds && !said.input) {
    said.input = said.total;
  }
  const auto part = [](const std::optional<std::int64_t>& whole, std::int64_t count) {
    return whole ? std::optional(count) : std::nullopt;
  };
  std::optional<std::int64_t> input = served.input;
  if (input && may_leave_out_cache(pair.span) &&
      said.input == *input - served.cached - served.cache_written) {
    input = said.input;
  }
  return {{{"input", input, said.input, true},
           {"output", served.output, said.output, !embeds},
           {"cached", part(input, served.cached), said.cached},
           {"cache-writing", part(input, served.cache_written), said.cache_written},
           {"reasoning", served.reasoning > 0 ? part(input, served.reasoning) : std::nullopt,
            said.reasoning},
           {"total", part(input, input.value_or(0) + served.output.value_or(0)), said.total}}};
}

std::string failure_of(const CallAndSpan& pair) {
  switch (pair.call.outcome) {
    case CallOutcome::http_error:
      return std::format("failed with HTTP {}", pair.exchange.response_status);
    case CallOutcome::stream_error:
      return "failed with an error in mid-stream";
    default:
      return "failed with a broken connection";
  }
}

/// A client may raise over a good reply, as when it does not fit a schema or is cut short.
bool client_may_have_raised(const CallAndSpan& pair) {
  const TreeNode& span = pair.span;
  const std::string_view finish = finish_kind(pair.call.finish_reason);
  if (pair.call.asked_for_schema || finish == "length" || finish == "content_filter" ||
      span.end + span_clock_slack < pair.call.ended) {
    return true;
  }
  const bool says_why = span.span != nullptr ? std::ranges::count(span.span->events, "exception",
                                                                  &SpanEvent::name) > 0
                                             : !text_in(span.field("statusMessage")).empty();
  return !pair.follows_retry && says_why;
}

}  // namespace

std::optional<Disagreement> disagrees_on_time(const CallAndSpan& pair) {
  const auto& [exchange, call, span, follows_retry] = pair;
  if (span.start > call.began + span_clock_slack) {
    return Disagreement{
        "a start after its call's", "had begun",
        std::format("starts {:.1f} ms later", milliseconds_since(call.began, span.start))};
  }
  // A stream's last piece may follow all that a span records.
  const bool must_last = call.read_to_end && !has_failed(call) && !is_marked_failed(span) &&
                         !(call.streamed && knows_the_end(pair));
  const Timestamp slack =
      call.streamed && !reads_on_demand(span) ? time_to_leave_a_stream : span_clock_slack;
  if (must_last && span.end != 0 && span.end < call.ended - slack) {
    return Disagreement{
        "an end before its call's", "was still being answered",
        std::format("ends {:.1f} ms too soon", milliseconds_since(span.end, call.ended))};
  }
  return std::nullopt;
}

std::optional<Disagreement> disagrees_on_model(const CallAndSpan& pair) {
  const Meaning& said = pair.span.meaning;
  const std::string& asked = pair.call.requested_model;
  const std::string& answered = pair.call.answering_model;
  const auto differs = [](std::string_view recorded, std::string_view real) {
    return !recorded.empty() && !real.empty() && !is_same_model(recorded, real);
  };
  // The reverse is honest: some conventions have only one type for all model calls.
  if (said.role == Role::embedding && pair.call.operation != Operation::embedding) {
    return Disagreement{"an embedding model", "asked for a generation", "stands for an embedding"};
  }
  // After a fallback, the span may name the model that was asked first.
  if (differs(said.requested_model, asked) && !pair.follows_retry) {
    return Disagreement{"another requested model", "asked for the model " + quoted_name(asked),
                        "says " + quoted_name(said.requested_model)};
  }
  if (differs(said.answering_model, answered) &&
      (is_complete(pair) || differs(said.answering_model, asked))) {
    return Disagreement{"another answering model",
                        "was answered by the model " + quoted_name(answered),
                        "says " + quoted_name(said.answering_model)};
  }
  for (const std::string_view named : {said.either_model, said.answering_model}) {
    if (differs(named, asked) && !is_same_model(named, answered)) {
      return Disagreement{"another model", "asked for the model " + quoted_name(asked),
                          "says " + quoted_name(named)};
    }
  }
  return std::nullopt;
}

std::optional<Disagreement> disagrees_on_response_id(const CallAndSpan& pair) {
  const std::string_view said = pair.span.meaning.response_id;
  if (said.empty() || pair.call.response_id.empty() || said == pair.call.response_id) {
    return std::nullopt;
  }
  return Disagreement{"another response id",
                      "was served the response id " + quoted_name(pair.call.response_id),
                      "says " + quoted_name(said)};
}

std::optional<Disagreement> disagrees_on_tokens(const CallAndSpan& pair) {
  const bool complete = is_complete(pair);
  for (const auto& [kind, served, recorded, is_owed] : token_counts(pair)) {
    if (!served) {
      continue;
    }
    // Of a reply that it did not read whole, a client knows the counts so far.
    const bool is_wrong = recorded && (complete ? *recorded != *served : *recorded > *served);
    const bool is_missing = !recorded && is_owed && complete && *served > 0;
    if (is_wrong || is_missing) {
      return Disagreement{
          std::format("{} count of {} tokens", is_wrong ? "another" : "no", kind),
          std::format("was served {} {} token{}", *served, kind, *served == 1 ? "" : "s"),
          recorded ? std::format("says {}", *recorded) : "has no count of them"};
    }
  }
  return std::nullopt;
}

std::optional<Disagreement> disagrees_on_finish_reason(const CallAndSpan& pair) {
  const std::string_view said = pair.span.meaning.finish_reason;
  const std::string_view served = finish_kind(pair.call.finish_reason);
  // Gemini and the Responses API have no word of their own for a reply that calls tools.
  const bool agrees = finish_kind(said) == served ||
                      (finish_kind(said) == "tool_calls" && !pair.call.tool_calls.empty());
  if (said.empty() || served.empty() || agrees || !is_complete(pair)) {
    return std::nullopt;
  }
  return Disagreement{"another finish reason",
                      "finished with " + quoted_name(pair.call.finish_reason),
                      "says " + quoted_name(said)};
}

std::optional<Disagreement> disagrees_on_failure(const CallAndSpan& pair) {
  const auto& [exchange, call, span, follows_retry] = pair;
  const bool saw_failure = has_failed(call) && call.outcome != CallOutcome::malformed &&
                           (call.read_to_end || exchange.response_status == 0);
  const std::string status =
      std::format("has the {} {}", span.span != nullptr ? "status" : "level", span.status());
  if (saw_failure && !is_marked_failed(span)) {
    return Disagreement{"no mark of its call's failure", failure_of(pair), status};
  }
  if (is_marked_failed(span) && was_read_whole(pair) && !client_may_have_raised(pair)) {
    return Disagreement{"a failure that its call did not have", "was answered", status};
  }
  return std::nullopt;
}

std::optional<Disagreement> stream_without_usage(const CallAndSpan& pair) {
  const ModelCall& call = pair.call;
  if (has_failed(call) || !call.read_to_end || !call.usage.output || was_read_whole(pair)) {
    return std::nullopt;
  }
  return Disagreement{"no final count of output tokens",
                      std::format("was served {} output tokens", *call.usage.output),
                      "lacks that count, which is right only if the program abandoned the stream"};
}

}  // namespace conform::judge
