// Rules on counts of tokens and on costs.

#include <algorithm>
#include <array>
#include <format>
#include <unordered_set>

#include <absl/strings/match.h>

#include "harness/judge/rules/rule.hpp"
#include "harness/telemetry/numbers.hpp"

namespace conform::judge {
namespace {

/// As a double, so that sums of absurd counts do not overflow.
double amount(const std::optional<std::int64_t>& count) {
  return static_cast<double>(count.value_or(0));
}

std::optional<Breach> negative_tokens(const TreeNode& span) {
  std::set<std::string> faults;
  const auto is_negative = [](const Json& count) { return number_in(count).value_or(0) < 0; };
  const auto note = [&](const std::string& key, const Json& count) {
    faults.insert(std::format("{} of {}", key, json_text(count)));
  };
  const auto note_usage = [&](const Json& usage) {
    for (const auto& [key, count] : members_of(usage)) {
      if (is_negative(count)) {
        note("usage." + key, count);
      }
    }
  };
  if (span.span == nullptr) {
    note_usage(span.field("usageDetails"));
    return breach_of_all(faults);
  }
  static const auto prefixes =
      member(conventions(), "usage_prefixes").get<std::vector<std::string>>();
  for (const auto& entry : members_of(span.attributes())) {
    const auto starts_key = [&](const std::string& prefix) {
      return entry.first.starts_with(prefix);
    };
    if (std::ranges::any_of(prefixes, starts_key) && is_negative(entry.second)) {
      note(entry.first, entry.second);
    }
  }
  if (const Json& details = span.attribute("langfuse.observation.usage_details");
      absl::StrContains(text_in(details), '-')) {
    note_usage(stored_value(details));
  }
  return breach_of_all(faults);
}

/// A generation that ended well, and is not merely a wrapper around others.
bool is_finished_generation(const TreeNode& span) {
  const Meaning& call = span.meaning;
  const auto is_its_reason = [&](const Json& word) {
    return absl::EqualsIgnoreCase(text_in(word), call.finish_reason);
  };
  return call.role == Role::generation && span.end != 0 && outcome_of(span) != "ERROR" &&
         outcome_of(span) != "WARNING" &&
         std::ranges::none_of(fault_table("unfinished"), is_its_reason) &&
         std::ranges::none_of(span.children, [](const TreeNode* child) {
           return child->meaning.role != Role::other || !child->children.empty();
         });
}

/// Where a script served no tokens, a span that says so is honest.
bool mock_served_no_tokens(const Evidence& evidence) {
  return std::ranges::any_of(evidence.actions, [](const ActionEvidence& action) {
    return std::ranges::any_of(action.traffic.requests, [](const Exchange& exchange) {
      return exchange.call && exchange.call->outcome == CallOutcome::answered &&
             (!exchange.call->read_to_end || exchange.call->usage.input.value_or(0) == 0);
    });
  });
}

/// Older Langfuse servers store zeros where no usage was given, which a plain span gives away.
Offences zero_usage(const Subjects& subjects) {
  Offences offences;
  std::unordered_set<std::string_view> zero_filled_traces;
  for (const TreeNode* span : subjects.nodes) {
    const Usage& usage = span->meaning.usage;
    if (usage.input != 0 || usage.output != 0 || amount(usage.total) + amount(usage.cached) != 0) {
      continue;
    }
    if (text_in(span->field("type")) == "span" && span->field("usageDetails").is_object()) {
      zero_filled_traces.insert(span->trace_id);
    } else if (is_finished_generation(*span)) {
      offences.push_back({span, {"0 input and 0 output tokens", ", though the call finished"}});
    }
  }
  std::erase_if(offences, [&](const Offence& offence) {
    return zero_filled_traces.contains(offence.span->trace_id);
  });
  return mock_served_no_tokens(subjects.evidence) ? Offences() : offences;
}

/// Whether the span's SDK passes on the counts of a vendor that keeps cached tokens apart.
bool keeps_cache_apart(const TreeNode& span) {
  const std::string_view provider = text_in(span.attribute("ai.model.provider"));
  return span.attribute("ai.usage.inputTokenDetails.cacheReadTokens").is_null() &&
         (absl::StrContains(provider, "anthropic") || absl::StrContains(provider, "bedrock"));
}

/// The breach of a part that exceeds its whole, among the pairs of attributes in a table.
std::optional<Breach> detail_exceeds_whole(const TreeNode& span, const Json& wholes) {
  for (const auto& [part_key, whole_key] : members_of(wholes)) {
    const Json& part = span.attribute(part_key);
    if (part.is_null()) {
      continue;
    }
    if (const Json& whole = span.attribute(text_in(whole_key));
        number_in(whole) && number_in(part) > number_in(whole)) {
      return Breach{std::format("{} above {}", part_key, text_in(whole_key)),
                    std::format(", {} against {}", json_text(part), json_text(whole))};
    }
  }
  return std::nullopt;
}

/// A total with room for a part beside its whole shows that the part is counted apart.
std::optional<Breach> part_exceeds_whole(const TreeNode& span) {
  const Usage& usage = span.meaning.usage;
  const auto exceeds = [&](double part, const std::optional<std::int64_t>& whole) {
    return whole && part > 0 && part > amount(whole) &&
           amount(usage.total) < amount(usage.input) + amount(usage.output) + part;
  };
  const double cached = amount(usage.cached) + amount(usage.cache_written);
  if (exceeds(cached, usage.input) && !keeps_cache_apart(span)) {
    return Breach{"more cached tokens than input tokens",
                  std::format(", {} of {}; the input should include them", cached, *usage.input)};
  }
  if (exceeds(amount(usage.reasoning), usage.output)) {
    return Breach{
        "more reasoning tokens than output tokens",
        std::format(", {} of {}; the output should include them", *usage.reasoning, *usage.output)};
  }
  static const Json& wholes = fault_table("token_details");
  return usage.input || usage.output ? detail_exceeds_whole(span, wholes) : std::nullopt;
}

std::optional<Breach> usage_exceeds_total(const TreeNode& span) {
  const Usage& usage = span.meaning.usage;
  const double parts = amount(usage.input) + amount(usage.output);
  if (!usage.total || *usage.total < 0 || parts <= amount(usage.total)) {
    return std::nullopt;
  }
  return Breach{"more input and output tokens than its total",
                std::format(", {} against {}", parts, *usage.total)};
}

/// The costs by name, one of which may be `total`.
Json costs_of(const TreeNode& span) {
  if (span.span == nullptr) {
    return span.field("costDetails");
  }
  Json costs;
  for (const auto& [key, value] : members_of(span.attributes())) {
    if (key == "langfuse.observation.cost_details") {
      return stored_value(value);
    }
    if (absl::StrContains(key, "cost")) {
      if (const Json& name = member(fault_table("costs"), key); name.is_string()) {
        costs[text_in(name)] = value;
      }
    }
  }
  return costs;
}

std::optional<Breach> cost_exceeds_total(const TreeNode& span) {
  const Json costs = costs_of(span);
  const std::optional<double> total = number_in(member(costs, "total"));
  double parts = 0;
  for (const auto& [name, cost] : members_of(costs)) {
    parts += name != "total" ? number_in(cost).value_or(0) : 0;
  }
  // Each figure may have been rounded by itself.
  if (!total || parts <= *total * 1.01 + 2e-6) {
    static const Json& wholes = fault_table("cost_details");
    return costs.empty() ? std::nullopt : detail_exceeds_whole(span, wholes);
  }
  return Breach{"costs whose parts exceed their total",
                std::format(", {:g} against {:g}", parts, *total)};
}

/// The fastest hosted models write a few tokens in a millisecond.
std::optional<Breach> too_quick(const TreeNode& span) {
  constexpr double fewest_tokens = 50;
  constexpr double most_tokens_per_ms = 50;
  const double tokens = amount(span.meaning.usage.output);
  const double width = milliseconds_since(span.start, span.end);
  if (span.meaning.role != Role::generation || tokens < fewest_tokens || width <= 0 ||
      tokens <= width * most_tokens_per_ms) {
    return std::nullopt;
  }
  return Breach{
      "too little time for its output tokens",
      std::format(", {} in {:.3f} ms; it may have been opened after the call", tokens, width)};
}

Offences usage_repeated(const Subjects& subjects) {
  const auto sums_calls = [](const TreeNode& span) {
    return !span.meaning.is_model_call() && counts_tokens(span.meaning.usage) &&
           span.attribute("ai.operationId").is_null();
  };
  Offences offences;
  std::unordered_set<const TreeNode*> seen;
  for (const TreeNode* call : subjects.nodes) {
    if (!call->meaning.is_model_call() || !counts_tokens(call->meaning.usage)) {
      continue;
    }
    if (const TreeNode* outer = nearest_ancestor(*call, sums_calls);
        outer != nullptr && seen.insert(outer).second) {
      offences.push_back({outer,
                          {"usage, as the model calls below it have",
                           "; a backend that sums spans counts it twice"}});
    }
  }
  return offences;
}

Offences usage_missing(const Subjects& subjects) {
  Offences offences;
  for (const TreeNode* span : subjects.nodes) {
    const Meaning& call = span->meaning;
    if (call.role == Role::generation && !call.usage.input && !call.usage.output &&
        !call.usage.total && !call.model().empty() && is_finished_generation(*span)) {
      offences.push_back({span,
                          {"no usage, which other calls to its model have",
                           call.streamed ? "; a stream may have to ask for it" : ""}});
    }
  }
  if (offences.empty()) {
    return offences;
  }
  std::unordered_set<std::string_view> counted_models;
  for (const TreeNode* span : subjects.nodes) {
    if (span->meaning.role == Role::generation && counts_tokens(span->meaning.usage)) {
      counted_models.insert(span->meaning.model());
    }
  }
  std::erase_if(offences, [&](const Offence& offence) {
    return !counted_models.contains(offence.span->meaning.model());
  });
  return offences;
}

constexpr std::array rules_on_usage{
    Rule{"genai", "negative_tokens", "token counts from 0", "A token count below 0.",
         negative_tokens},
    Rule{"genai", "zero_usage", "the call's token counts, or none",
         "A finished call with 0 input and 0 output tokens.", nullptr, zero_usage},
    Rule{"genai", "part_exceeds_whole", "token counts that include their parts",
         "More cached tokens than input, or more reasoning tokens than output.",
         part_exceeds_whole},
    Rule{"genai", "usage_exceeds_total", "a total that includes all the tokens",
         "Input and output tokens that add up to more than the total.", usage_exceeds_total},
    Rule{"genai", "cost_exceeds_total", "a total that includes all the costs",
         "Costs that add up to more than the total.", cost_exceeds_total},
    Rule{"advice", "too_quick", "a span as wide as its call",
         "More output tokens than a model can write in the span's time.", too_quick},
    Rule{"advice", "usage_repeated", "usage on the model calls alone",
         "An agent or chain that repeats the usage of its model calls.", nullptr, usage_repeated},
    Rule{"advice", "usage_missing", "usage on every finished call",
         "A call without the usage that other calls to its model have.", nullptr, usage_missing},
};

}  // namespace

std::span<const Rule> usage_rules() {
  return rules_on_usage;
}

}  // namespace conform::judge
