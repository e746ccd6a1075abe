#include "harness/judge/rules/wire_rules.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>
#include <tuple>

#include <absl/container/flat_hash_set.h>

#include "harness/base/text.hpp"

namespace conform::judge {
namespace {

struct WireRule {
  Rule rule;
  /// nullptr for a rule on which calls and spans there are.
  std::optional<Disagreement> (*compare)(const CallAndSpan&) = nullptr;
};

constexpr Rule untraced_call{"wire", "untraced_call", "a model span for each call",
                             "A call to the mock without a model span."};
constexpr Rule traced_twice{"wire", "traced_twice", "one model span for each call",
                            "A call to the mock with several model spans."};
constexpr Rule untraced_embedding{"advice", "untraced_embedding", "a span for each embedding",
                                  "An embedding that the mock served, without a span."};
constexpr Rule span_without_call{"advice", "span_without_call", "a call for each model span",
                                 "A model span for which the mock served no call."};

constexpr std::array wire_table{
    WireRule{untraced_call},
    WireRule{traced_twice},
    WireRule{{"wire", "call_time", "a span that covers its call",
              "A span that does not cover its call in time."},
             disagrees_on_time},
    WireRule{{"wire", "call_model", "the models of its call",
              "A span that names another model than its call had."},
             disagrees_on_model},
    WireRule{{"wire", "response_id", "the id that was served",
              "A span with another response id than was served."},
             disagrees_on_response_id},
    WireRule{{"wire", "token_counts", "the counts that were served",
              "A span with other token counts than were served."},
             disagrees_on_tokens},
    WireRule{{"wire", "finish_reason", "the reason that was served",
              "A span with another finish reason than was served."},
             disagrees_on_finish_reason},
    WireRule{{"wire", "call_failure", "a failure if its call failed",
              "A failed call that is not marked so, or the reverse."},
             disagrees_on_failure},
    WireRule{untraced_embedding},
    WireRule{span_without_call},
    WireRule{{"advice", "stream_without_usage", "a stream's usage",
              "A stream whose span lacks the usage that was served."},
             stream_without_usage},
};

/// Without the query, which may hold a key.
std::string request_line(const Exchange& exchange) {
  return exchange.method + " " + valid_utf8(exchange.path.substr(0, exchange.path.find('?')));
}

/// The calls of each saved run are numbered from 1.
std::string call_title(const CallPairing& pairing, std::size_t index) {
  const Exchange& exchange = *pairing.calls[index].exchange;
  const auto is_of_earlier_run = [&](const PairedCall& other) {
    return other.exchange->source.data() != exchange.source.data();
  };
  const auto earlier = std::span(pairing.calls).first(index);
  const auto number = earlier.end() - std::ranges::partition_point(earlier, is_of_earlier_run) + 1;
  return std::format("call {}{}{} ({}{})", number, exchange.source.empty() ? "" : " of ",
                     exchange.source, request_line(exchange),
                     exchange.call && exchange.call->streamed ? ", streamed" : "");
}

std::string_view noun_for(const TreeNode& span) {
  return span.span != nullptr ? "span" : "observation";
}

/// Gathers the mismatches of the chosen rules.
class WireFindings {
 public:
  WireFindings(std::span<const Rule> chosen, Breaches form) : chosen_(chosen), form_(form) {}

  /// Judges the spans of one destination, such as the OTLP endpoint or Langfuse.
  void judge(const CallPairing& pairing) {
    absl::flat_hash_set<const TreeNode*> retrying;
    for (std::size_t index = 0; index < pairing.calls.size(); ++index) {
      const PairedCall& paired = pairing.calls[index];
      if (paired.retried) {
        retrying.insert(paired.spans.front());
      } else if (!paired.spans.empty()) {
        judge_call(paired, call_title(pairing, index), retrying.contains(paired.spans.front()));
      }
    }
    for (const TreeNode* span : pairing.without_call) {
      add(span_without_call, *span, "no call",
          std::format("the {} {} stands for a model call that the mock did not serve, which is "
                      "right for a cached reply or another provider",
                      noun_for(*span), span->name));
    }
  }

  void add_untraced(const CallPairing& pairing, std::size_t index) {
    const PairedCall& paired = pairing.calls[index];
    const auto& call = paired.exchange->call;
    const bool embeds = call && call->operation == Operation::embedding;
    add(embeds ? untraced_embedding : untraced_call, request_line(*paired.exchange), "no span",
        call_title(pairing, index) + " has no model span or generation", paired.exchange->source);
  }

  std::vector<Mismatch> mismatches() && {
    for (const auto& [fault, first] : alike_) {
      if (const auto& [place, count] = first; count > 1) {
        found_[place].account += std::format(" (and {} more like it)", count - 1);
      }
    }
    return std::move(found_);
  }

 private:
  void judge_call(const PairedCall& paired, const std::string& title, bool follows_retry) {
    const TreeNode& first = *paired.spans.front();
    if (paired.spans.size() > 1) {
      std::vector<std::string> names;
      names.reserve(paired.spans.size());
      for (const TreeNode* span : paired.spans) {
        names.emplace_back(span->name);
      }
      add(traced_twice, first, "another record of its call",
          std::format("{} has {}: {}", title, counted(names.size(), noun_for(first)),
                      join(names, ", ")));
    }
    const auto& call = paired.exchange->call;
    for (const TreeNode* span : paired.spans) {
      const std::vector<Statement> statements =
          span->span != nullptr ? statements_of(*span->span) : statements_of(*span->observation);
      for (const auto& [rule, compare] : wire_table) {
        const auto difference =
            compare != nullptr && call
                ? compare({*paired.exchange, *call, *span, statements, follows_retry})
                : std::nullopt;
        if (difference) {
          add(rule, *span, difference->observed,
              std::format("{} {}, and the {} {} {}", title, difference->served, noun_for(*span),
                          span->name, difference->recorded));
        }
      }
    }
  }

  /// A span that went to two destinations is reported once.
  void add(const Rule& rule, const TreeNode& span, const std::string& observed,
           std::string account) {
    if (reported_.emplace(rule.name, span.trace_id, span.id).second) {
      add(rule, std::string(span.name), observed, std::move(account), span.source());
    }
  }

  void add(const Rule& rule, const std::string& subject, const std::string& observed,
           std::string account, std::string_view source) {
    if (std::ranges::count(chosen_, rule.name, &Rule::name) == 0) {
      return;
    }
    if (form_ == Breaches::summarised &&
        ++alike_.try_emplace({rule.name, subject, observed}, found_.size(), 0)
                .first->second.second > 1) {
      return;
    }
    found_.push_back({.path = {"rules", rule.set, rule.name, {subject, PathStep::Form::entry}},
                      .expected = std::string(rule.expected),
                      .observed = observed,
                      .account = std::move(account),
                      .kind = Mismatch::Kind::rule,
                      .source = std::string(source)});
  }

  std::span<const Rule> chosen_;
  Breaches form_;
  std::vector<Mismatch> found_;
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> reported_;
  /// For each rule, subject and fault: the place of its mismatch, and how many that stands for.
  std::map<std::tuple<std::string_view, std::string, std::string>,
           std::pair<std::size_t, std::size_t>>
      alike_;
};

bool has_model_calls(const ActionEvidence& action) {
  return std::ranges::any_of(action.traffic.requests,
                             [](const Exchange& exchange) { return exchange.call.has_value(); });
}

}  // namespace

std::vector<Rule> wire_rules() {
  std::vector<Rule> rules;
  rules.reserve(wire_table.size());
  for (const WireRule& row : wire_table) {
    rules.push_back(row.rule);
  }
  return rules;
}

std::vector<Mismatch> apply_wire_rules(std::span<const Rule> chosen, const Evidence& evidence,
                                       Breaches form) {
  const auto is_on_calls = [](const Rule& rule) {
    return rule.test == nullptr && rule.compare == nullptr;
  };
  if (std::ranges::none_of(chosen, is_on_calls) ||
      std::ranges::none_of(evidence.actions, has_model_calls)) {
    return {};
  }
  // A program may send its spans to several, and then one of them is enough for a call.
  const std::array destinations{span_tree(evidence.actions),
                                span_tree(evidence.actions, {&Telemetry::global_spans}),
                                observation_tree(evidence.actions)};
  WireFindings findings(chosen, form);
  std::vector<CallPairing> pairings;
  for (const TraceTree& tree : destinations) {
    if (!tree.nodes().empty()) {
      findings.judge(pairings.emplace_back(pair_calls(evidence.actions, tree)));
    }
  }
  for (std::size_t index = 0; !pairings.empty() && index < pairings[0].calls.size(); ++index) {
    const auto lacks_span = [&](const CallPairing& one) { return one.calls[index].spans.empty(); };
    if (std::ranges::all_of(pairings, lacks_span)) {
      findings.add_untraced(pairings[0], index);
    }
  }
  return std::move(findings).mismatches();
}

}  // namespace conform::judge
