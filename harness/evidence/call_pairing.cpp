#include "harness/evidence/call_pairing.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <map>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "harness/telemetry/convention_tables.hpp"

namespace conform {
namespace {

constexpr Timestamp end_of_time = std::numeric_limits<Timestamp>::max() / 2;

/// Each further record of a call costs a round of pairing. Those past this many have no call.
constexpr int most_records_of_a_call = 4;

/// What a call and a span are compared by, as either of them states it.
struct Traits {
  std::string_view id;
  std::string tokens;
  std::string_view model;
  std::string_view finish;
  bool failed = false;
  bool embeds = false;
  Timestamp start = 0;
  Timestamp end = 0;
  /// Of the call among the calls, or of the span in its tree.
  std::size_t index = 0;
};

/// The traits that must be equal in one pass.
enum Likeness : std::uint8_t {
  by_id = 1,
  by_tokens = 2,
  by_model = 4,
  by_finish = 8,
  by_failure = 16,
  by_operation = 32,
};

/// How much of a call its span must cover in one pass.
enum class Cover : std::uint8_t { whole, start, nothing };

/// The surest first.
constexpr std::array<unsigned, 9> likenesses{by_id | by_tokens | by_model,
                                             by_id,
                                             by_tokens | by_model,
                                             by_tokens,
                                             by_model | by_failure | by_finish,
                                             by_model | by_failure,
                                             by_model,
                                             by_operation | by_failure,
                                             by_operation};

std::optional<std::string> pairing_key(const Traits& traits, unsigned likeness) {
  const auto uses = [&](Likeness trait) { return (likeness & trait) != 0; };
  if ((uses(by_id) && traits.id.empty()) || (uses(by_tokens) && traits.tokens.empty())) {
    return std::nullopt;
  }
  return std::format("{}\n{}\n{}\n{}\n{}{}", uses(by_id) ? traits.id : "",
                     uses(by_tokens) ? std::string_view(traits.tokens) : "",
                     uses(by_model) ? traits.model : "", uses(by_finish) ? traits.finish : "",
                     uses(by_failure) && traits.failed, uses(by_operation) && traits.embeds);
}

std::string tokens_key(const auto& usage) {
  const std::int64_t input = usage.input.value_or(0);
  const std::int64_t output = usage.output.value_or(0);
  return input == 0 && output == 0 ? "" : std::format("{} {}", input, output);
}

/// Without what a gateway or a region puts before it, as in `openai/` or `us.anthropic.`.
std::string_view bare_model(std::string_view name) {
  for (std::size_t at = name.size(); at-- > 1;) {
    if (absl::ascii_isalpha(name[at]) &&
        std::string_view("/:.").find(name[at - 1]) != std::string_view::npos) {
      return name.substr(at);
    }
  }
  return name;
}

using Pool = std::vector<const Traits*>;

/// A maximum matching of calls with spans that cover them. Calls are taken from the last end back,
/// and each takes the span that starts last of those that reach far enough.
void match_in_time(Pool calls, Pool spans, Cover cover, Timestamp slack, const auto& pair) {
  const auto needed_end = [&](const Traits* call) {
    return cover == Cover::whole ? call->end : cover == Cover::start ? call->start : 0;
  };
  std::ranges::stable_sort(calls, std::greater(), needed_end);
  std::ranges::stable_sort(spans, std::greater(), &Traits::end);
  std::multimap<Timestamp, const Traits*> reaching;
  auto next = spans.begin();
  for (const Traits* call : calls) {
    for (; next != spans.end() && (*next)->end + span_clock_slack >= needed_end(call); ++next) {
      reaching.emplace((*next)->start, *next);
    }
    auto after = reaching.upper_bound(cover == Cover::nothing ? end_of_time : call->start);
    if (after == reaching.begin()) {
      after = reaching.upper_bound(call->start + slack);
    }
    if (after != reaching.begin()) {
      pair(call, (--after)->second);
      reaching.erase(after);
    }
  }
}

class CallPairer {
 public:
  CallPairer(std::span<const ActionEvidence> actions, const TraceTree& tree) : tree_(tree) {
    for (const ActionEvidence& action : actions) {
      for (const Exchange& exchange : action.traffic.requests) {
        if (exchange.call) {
          add_call(exchange, *exchange.call);
        }
      }
    }
    for (const TreeNode& node : tree.nodes()) {
      if (node.meaning.is_model_call()) {
        add_span(node);
      }
    }
  }

  CallPairing pairing() && {
    const absl::flat_hash_set<const TreeNode*> outer = ancestors_of_model_spans();
    Pool spans;
    Pool wrappers;
    for (const Traits& span : spans_) {
      const bool wraps = span.id.empty() && span.tokens.empty() && outer.contains(node_of(&span));
      (wraps ? wrappers : spans).push_back(&span);
    }
    // An answered call comes first, since a span around it may also cover failed attempts.
    for (Pool* pool : {&spans, &wrappers}) {
      pair_first_records(unpaired_calls(false), *pool);
      const Pool repeats = take_records_of_answers(*pool);
      pair_first_records(unpaired_calls(true), *pool);
      pool->insert(pool->end(), repeats.begin(), repeats.end());
      attach_retries(true);
      attach_retries(false);
    }
    // A failed call has only its time to go by, so a span at the wrong time is the last resort.
    Pool unanswered = calls_where([](const Traits& call, const PairedCall& paired) {
      return call.failed && paired.spans.empty();
    });
    pass(unanswered, spans, by_model | by_failure, Cover::nothing, 0);
    for (int records = 1; records < most_records_of_a_call; ++records) {
      Pool calls = calls_where([&](const Traits& /*call*/, const PairedCall& paired) {
        return !paired.retried && std::ssize(paired.spans) == records;
      });
      pair_further_records(calls, spans);
    }
    for (const Traits* span : spans) {
      result_.without_call.push_back(node_of(span));
    }
    return std::move(result_);
  }

 private:
  void add_call(const Exchange& exchange, const ModelCall& call) {
    const std::string_view model = bare_model(call.requested_model);
    if (!call.answering_model.empty()) {
      requested_models_.try_emplace(bare_model(call.answering_model), model);
    }
    requested_models_[model] = model;
    calls_.push_back({.id = call.response_id,
                      .tokens = tokens_key(call.usage),
                      .model = model,
                      .finish = finish_kind(call.finish_reason),
                      .failed = has_failed(call),
                      .embeds = call.operation == Operation::embedding,
                      .start = call.began,
                      // A client may give up before the mock has even read its request.
                      .end = call.read_to_end || has_failed(call) ? call.ended : 0,
                      .index = calls_.size()});
    result_.calls.push_back({.exchange = &exchange});
  }

  void add_span(const TreeNode& node) {
    const Meaning& meaning = node.meaning;
    const std::string_view model = bare_model(meaning.model());
    const auto requested = requested_models_.find(model);
    spans_.push_back({.id = meaning.response_id,
                      .tokens = tokens_key(meaning.usage),
                      .model = requested != requested_models_.end() ? requested->second : model,
                      .finish = finish_kind(meaning.finish_reason),
                      .failed = is_marked_failed(node),
                      .embeds = meaning.role == Role::embedding,
                      .start = std::min(node.start, end_of_time),
                      .end = node.end == 0 ? end_of_time : std::min(node.end, end_of_time),
                      .index = static_cast<std::size_t>(&node - tree_.nodes().data())});
  }

  [[nodiscard]] const TreeNode* node_of(const Traits* span) const {
    return &tree_.nodes()[span->index];
  }

  [[nodiscard]] absl::flat_hash_set<const TreeNode*> ancestors_of_model_spans() const {
    absl::flat_hash_set<const TreeNode*> ancestors;
    for (const Traits& span : spans_) {
      const TreeNode* at = node_of(&span)->parent;
      while (at != nullptr && ancestors.insert(at).second) {
        at = at->parent;
      }
    }
    return ancestors;
  }

  [[nodiscard]] Pool calls_where(const auto& test) const {
    Pool calls;
    for (const Traits& call : calls_) {
      if (test(call, result_.calls[call.index])) {
        calls.push_back(&call);
      }
    }
    return calls;
  }

  [[nodiscard]] Pool unpaired_calls(bool failed) const {
    return calls_where([&](const Traits& call, const PairedCall& paired) {
      return paired.spans.empty() && call.failed == failed;
    });
  }

  /// Removes the spans that have an answered call's id or counts, and so are no failed call's.
  Pool take_records_of_answers(Pool& spans) const {
    absl::flat_hash_set<std::string_view> marks;
    for (const Traits& call : calls_) {
      if (!call.failed) {
        marks.insert({call.id, call.tokens});
      }
    }
    marks.erase("");
    const auto records = std::ranges::stable_partition(spans, [&](const Traits* span) {
      return span->failed || !(marks.contains(span->id) || marks.contains(span->tokens));
    });
    Pool taken(records.begin(), records.end());
    spans.erase(records.begin(), records.end());
    return taken;
  }

  /// Pairs what it can, and removes that from both pools.
  void pass(Pool& calls, Pool& spans, unsigned likeness, Cover cover, Timestamp slack) {
    if (calls.empty() || spans.empty()) {
      return;
    }
    absl::flat_hash_map<std::string, std::pair<Pool, Pool>> groups;
    for (const Traits* call : calls) {
      if (const auto key = pairing_key(*call, likeness)) {
        groups[*key].first.push_back(call);
      }
    }
    for (const Traits* span : spans) {
      if (const auto key = pairing_key(*span, likeness); key && groups.contains(*key)) {
        groups[*key].second.push_back(span);
      }
    }
    absl::flat_hash_set<const Traits*> paired;
    const auto pair = [&](const Traits* call, const Traits* span) {
      result_.calls[call->index].spans.push_back(node_of(span));
      paired.insert({call, span});
    };
    for (auto& [key, group] : groups) {
      match_in_time(std::move(group.first), std::move(group.second), cover, slack, pair);
    }
    for (Pool* pool : {&calls, &spans}) {
      std::erase_if(*pool, [&](const Traits* traits) { return paired.contains(traits); });
    }
  }

  void pair_first_records(Pool calls, Pool& spans) {
    for (const unsigned likeness : likenesses) {
      pass(calls, spans, likeness, Cover::whole, span_clock_slack);
      pass(calls, spans, likeness, Cover::start, span_clock_slack);
      if ((likeness & (by_id | by_tokens)) != 0) {
        pass(calls, spans, likeness, Cover::nothing, 0);
      }
    }
  }

  /// A span from a cache repeats a call's id and counts too, but starts after it. One with another
  /// id, or another model, stands for a call to some other provider.
  void pair_further_records(Pool& calls, Pool& spans) {
    pass(calls, spans, by_id, Cover::start, 0);
    pass(calls, spans, by_tokens, Cover::start, 0);
    std::erase_if(calls, [](const Traits* call) { return call->end == 0; });
    pass(calls, spans, by_model | by_operation, Cover::whole, 0);
  }

  /// Gives a call that came to nothing the span that was open then, and has a later call. That
  /// repeats the request if it is a retry, and need not if it is a fallback.
  void attach_retries(bool same_request) {
    const auto request_of = [&](const PairedCall& paired) -> std::string_view {
      const auto& call = paired.exchange->call;
      return same_request && call ? std::string_view(call->request_text) : std::string_view();
    };
    // For each request, the spans of the later calls by their starts.
    absl::flat_hash_map<std::string_view, std::map<Timestamp, const TreeNode*>> later;
    for (std::size_t index = calls_.size(); index-- > 0;) {
      const Traits& call = calls_[index];
      PairedCall& paired = result_.calls[index];
      auto& spans = later[request_of(paired)];
      if (!paired.spans.empty()) {
        spans[paired.spans.front()->start] = paired.spans.front();
      } else if (auto after = spans.upper_bound(call.start);
                 after != spans.begin() && (call.failed || call.end == 0)) {
        paired.spans.push_back((--after)->second);
        paired.retried = true;
      }
    }
  }

  const TraceTree& tree_;
  std::vector<Traits> calls_;
  std::vector<Traits> spans_;
  /// The model that was asked for, by its own name and by that of the model that answered.
  absl::flat_hash_map<std::string_view, std::string_view> requested_models_;
  CallPairing result_;
};

}  // namespace

CallPairing pair_calls(std::span<const ActionEvidence> actions, const TraceTree& tree) {
  return CallPairer(actions, tree).pairing();
}

bool has_failed(const ModelCall& call) {
  return call.outcome != CallOutcome::answered;
}

bool is_marked_failed(const TreeNode& span) {
  return span.failed() || text_in(span.attribute("langfuse.observation.level")) == "ERROR";
}

std::string_view finish_kind(std::string_view word) {
  static const auto kinds = keys_by_word(member(conventions(), "finish_reasons"));
  // Python prints a member of an enumeration as `FinishReason.STOP`.
  std::string plain = absl::AsciiStrToLower(word.substr(word.rfind('.') + 1));
  std::ranges::replace(plain, '-', '_');
  const auto found = kinds.find(plain);
  return found != kinds.end() ? found->second : std::string_view();
}

}  // namespace conform
