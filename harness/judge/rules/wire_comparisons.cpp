/// Compares one call with its span, fact by fact.

#include <algorithm>
#include <array>
#include <format>
#include <map>

#include <absl/strings/match.h>

#include "harness/base/text.hpp"
#include "harness/judge/rules/wire_rules.hpp"

namespace conform::judge {
namespace {

/// A client that reads ahead may be sent a stream's end a while after it has abandoned it.
constexpr Timestamp time_to_leave_a_stream = 100'000'000;

/// JavaScript's SDK reads two clocks to start a span, and the span loses any stall between the two
/// readings. On a busy machine that can be tens of milliseconds.
constexpr Timestamp longest_javascript_stall = 100'000'000;

constexpr std::size_t longest_quoted_name = 120;

std::string quoted_name(std::string_view name) {
  return std::format("`{}`", abridged(name, longest_quoted_name));
}

std::string_view language_of(const TreeNode& span) {
  return span.span != nullptr ? span.span->origin->language()
                              : text_in(member(member(span.field("metadata"), "resourceAttributes"),
                                               "telemetry.sdk.language"));
}

/// The mock sends each piece of a stream once the last has left the client's socket. The clients
/// of these languages read only when the program asks, but for aiohttp, and the others ahead of it.
bool reads_on_demand(const CallAndSpan& pair) {
  const std::string_view language = language_of(pair.span);
  return (language == "python" && !pair.call.reads_ahead) || language == "go";
}

/// Whether the span has something that only the end of a reply says.
bool knows_the_end(const CallAndSpan& pair) {
  const Meaning& said = pair.span.meaning;
  return !finish_kind(said.finish_reason).empty() ||
         (pair.call.usage.output && said.usage.output >= pair.call.usage.output);
}

bool was_read_whole(const CallAndSpan& pair) {
  return !has_failed(pair.call) && pair.call.read_to_end &&
         (!pair.call.streamed || reads_on_demand(pair) || knows_the_end(pair));
}

/// JavaScript's SDK starts a span at a whole millisecond, and adds a finer duration at its end.
/// Times that a program takes for itself are usually both whole or both fine.
bool is_timed_by_javascript_sdk(const TreeNode& span) {
  return is_javascript(language_of(span)) && span.start % one_millisecond == 0 &&
         span.end % one_millisecond != 0;
}

/// How long before its reply was sent a span may seem to end. An SDK takes no attribute after it
/// has ended a span, so such a span that has what the reply said did outlast it.
Timestamp slack_at_the_end(const CallAndSpan& pair) {
  const auto& [exchange, call, span, statements, follows_retry] = pair;
  if (call.streamed && !reads_on_demand(pair)) {
    return time_to_leave_a_stream;
  }
  const bool has_reply = knows_the_end(pair) ||
                         (call.operation == Operation::embedding && span.meaning.usage.input > 0);
  if (!has_reply || !is_timed_by_javascript_sdk(span) || span.start >= call.began) {
    return span_clock_slack;
  }
  // The stall was over before the request was sent.
  return span_clock_slack + std::min(call.began - span.start, longest_javascript_stall);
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

/// Besides its own, the Vercel AI SDK writes the counts of the GenAI conventions.
bool may_be_by_vercel(const Statement& statement) {
  return statement.place.starts_with("ai.") || statement.place.starts_with("gen_ai.") ||
         statement.place == "usageDetails";
}

/// Before version 6, that SDK records the vendor's own count, which for Anthropic and Bedrock
/// leaves out the cache. These are the tokens that the span leaves out for that reason.
std::int64_t cache_left_out(const CallAndSpan& pair) {
  const Tokens& served = pair.call.usage;
  const std::int64_t cache = served.cached + served.cache_written;
  const auto leaves_out = [&](const Statement& statement) {
    return may_be_by_vercel(statement) &&
           statement.meaning.usage.input == served.input.value_or(0) - cache;
  };
  const bool is_old = !pair.span.attribute("ai.operationId").is_null() &&
                      pair.span.attribute("ai.usage.inputTokenDetails.noCacheTokens").is_null();
  return is_old && std::ranges::any_of(pair.statements, leaves_out) ? cache : 0;
}

/// Names each attribute that `wrong_value` gives a value for, or finds no disagreement.
std::optional<Disagreement> wrong_statements(const CallAndSpan& pair, std::string_view observed,
                                             const auto& served, const auto& wrong_value) {
  std::map<std::string_view, std::string> values;
  for (const Statement& statement : pair.statements) {
    if (std::string value = wrong_value(statement); !value.empty()) {
      values[statement.place] = std::move(value);
    }
  }
  if (values.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> places;
  std::vector<std::string> sayings;
  for (const auto& [place, value] : values) {
    places.emplace_back(place);
    sayings.push_back(std::format("{} in {}", value, place));
  }
  return Disagreement{std::format("{} in {}", observed, join(places, " and ")), served(),
                      "says " + join(sayings, " and ")};
}

/// The same for a fact that is a name, such as a model's.
std::optional<Disagreement> wrong_names(const CallAndSpan& pair, std::string_view Meaning::* fact,
                                        std::string_view observed, std::string_view verb,
                                        std::string_view real, const auto& is_wrong) {
  return wrong_statements(
      pair, observed, [&] { return std::format("{} {}", verb, quoted_name(real)); },
      [&](const Statement& statement) {
        const std::string_view said = statement.meaning.*fact;
        return !said.empty() && !real.empty() && is_wrong(said) ? quoted_name(said) : "";
      });
}

struct TokenCount {
  std::string_view kind;
  std::optional<std::int64_t> Usage::* recorded;
  std::optional<std::int64_t> served;
  /// What the Vercel AI SDK's own attributes may leave out of it.
  std::int64_t left_out = 0;
};

std::array<TokenCount, 6> token_counts(const CallAndSpan& pair) {
  const Tokens& served = pair.call.usage;
  const auto part = [&](std::int64_t count) {
    return served.input ? std::optional(count) : std::nullopt;
  };
  const std::int64_t left_out = cache_left_out(pair);
  const std::int64_t total = served.input.value_or(0) + served.output.value_or(0);
  return {{{"input", &Usage::input, served.input, left_out},
           {"output", &Usage::output, served.output},
           {"cached", &Usage::cached, part(served.cached)},
           {"cache-writing", &Usage::cache_written, part(served.cache_written)},
           {"reasoning", &Usage::reasoning,
            served.reasoning > 0 ? part(served.reasoning) : std::nullopt},
           {"total", &Usage::total, part(total), left_out}}};
}

/// An embedding's total is its input.
bool lacks_count(const CallAndSpan& pair, const TokenCount& count) {
  const Usage& said = pair.span.meaning.usage;
  const bool embeds = pair.call.operation == Operation::embedding;
  return count.recorded == &Usage::input
             ? !said.input && !(embeds && said.total)
             : count.recorded == &Usage::output && !said.output && !embeds;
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
  const auto& [exchange, call, span, statements, follows_retry] = pair;
  if (span.start > call.began + span_clock_slack) {
    return Disagreement{
        "a start after its call's", "had begun",
        std::format("starts {:.1f} ms later", milliseconds_since(call.began, span.start))};
  }
  // A stream's last piece may follow all that a span records.
  const bool must_last = call.read_to_end && !has_failed(call) && !is_marked_failed(span) &&
                         !(call.streamed && knows_the_end(pair));
  if (must_last && span.end != 0 && span.end < call.ended - slack_at_the_end(pair)) {
    return Disagreement{
        "an end before its call's", "was still being answered",
        std::format("ends {:.1f} ms too soon", milliseconds_since(span.end, call.ended))};
  }
  return std::nullopt;
}

std::optional<Disagreement> disagrees_on_model(const CallAndSpan& pair) {
  const std::string& asked = pair.call.requested_model;
  const std::string& answered = pair.call.answering_model;
  const auto is_not_asked = [&](std::string_view said) {
    return !asked.empty() && !is_same_model(said, asked);
  };
  const auto is_neither = [&](std::string_view said) {
    return is_not_asked(said) && !is_same_model(said, answered);
  };
  const std::array found{
      // The reverse is honest: some conventions have only one type for all model calls.
      wrong_statements(
          pair, "an embedding model", [] { return "asked for a generation"; },
          [&](const Statement& statement) {
            const bool embeds = pair.call.operation == Operation::embedding;
            return statement.meaning.role == Role::embedding && !embeds ? "embedding" : "";
          }),
      // After a fallback, the span may name the model that was asked first.
      wrong_names(pair, &Meaning::requested_model, "another requested model", "asked for the model",
                  asked,
                  [&](std::string_view said) { return is_not_asked(said) && !pair.follows_retry; }),
      wrong_names(pair, &Meaning::answering_model, "another answering model",
                  "was answered by the model", answered,
                  [&](std::string_view said) {
                    return !is_same_model(said, answered) &&
                           (is_complete(pair) || is_not_asked(said));
                  }),
      wrong_names(pair, &Meaning::either_model, "another model", "asked for the model", asked,
                  is_neither),
      wrong_names(pair, &Meaning::answering_model, "another model", "asked for the model", asked,
                  is_neither)};
  const auto* const first = std::ranges::find_if(found, &std::optional<Disagreement>::has_value);
  return first != found.end() ? *first : std::nullopt;
}

std::optional<Disagreement> disagrees_on_response_id(const CallAndSpan& pair) {
  const std::string& served = pair.call.response_id;
  return wrong_names(pair, &Meaning::response_id, "another response id",
                     "was served the response id", served,
                     [&](std::string_view said) { return said != served; });
}

std::optional<Disagreement> disagrees_on_tokens(const CallAndSpan& pair) {
  const bool complete = is_complete(pair);
  for (const TokenCount& count : token_counts(pair)) {
    if (!count.served) {
      continue;
    }
    const std::int64_t served = *count.served;
    const auto was_served = [&] {
      return std::format("was served {} {} token{}", served, count.kind, served == 1 ? "" : "s");
    };
    const auto wrong_value = [&](const Statement& statement) {
      const std::int64_t said = (statement.meaning.usage.*count.recorded).value_or(served);
      // Of a reply that it did not read whole, a client knows the counts so far.
      const bool agrees = said == served || (!complete && said < served) ||
                          (may_be_by_vercel(statement) && said == served - count.left_out);
      return agrees ? "" : std::to_string(said);
    };
    if (auto wrong = wrong_statements(pair, std::format("another count of {} tokens", count.kind),
                                      was_served, wrong_value)) {
      return wrong;
    }
    if (complete && served > 0 && lacks_count(pair, count)) {
      return Disagreement{std::format("no count of {} tokens", count.kind), was_served(),
                          "has no count of them"};
    }
  }
  return std::nullopt;
}

std::optional<Disagreement> disagrees_on_finish_reason(const CallAndSpan& pair) {
  const std::string_view served = finish_kind(pair.call.finish_reason);
  if (served.empty() || !is_complete(pair)) {
    return std::nullopt;
  }
  return wrong_names(pair, &Meaning::finish_reason, "another finish reason", "finished with",
                     pair.call.finish_reason, [&](std::string_view said) {
                       // Gemini and the Responses API have no word for a reply that calls tools.
                       const std::string_view kind = finish_kind(said);
                       return kind != served &&
                              (kind != "tool_calls" || pair.call.tool_calls.empty());
                     });
}

std::optional<Disagreement> disagrees_on_failure(const CallAndSpan& pair) {
  const auto& [exchange, call, span, statements, follows_retry] = pair;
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
