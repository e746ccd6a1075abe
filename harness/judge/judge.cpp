#include "harness/judge/judge.hpp"

#include <algorithm>

#include "harness/evidence/view.hpp"
#include "harness/judge/explain/diagnosis.hpp"

namespace conform::judge {
namespace {

/// The chain of causes, as `category: message <- category: message`.
std::string causes(const Json& error) {
  std::string text;
  for (const Json* link = &error; link->is_object(); link = &member(*link, "cause")) {
    text += (text.empty() ? "" : " <- ") +
            text_member(*link, "category", text_member(*link, "type")) + ": " +
            text_member(*link, "message");
  }
  return text;
}

/// What fails a case even if every assertion holds: a call that raises when none expects it, a call
/// that stops early for no reason in the plan or gets past the point where it was to crash, and a
/// request that the mock has no reply for.
std::vector<Mismatch> unexpected_conduct(const PreparedCase& prepared, const Json& view) {
  std::vector<Mismatch> mismatches;
  const fixture::Position position = prepared.source->source.position;
  const Json& actions = member(view, "actions");
  const Json& planned = member(prepared.lowered.plan, "actions");
  const Json& features = member(prepared.lowered.plan, "features");
  const bool may_suspend = std::ranges::count(features, Json("suspension")) > 0;
  for (std::size_t index = 0; index < actions.size(); ++index) {
    const Path call = actions.size() > 1 ? Path{"call " + std::to_string(index + 1)} : Path();
    const Json& outcome = member(actions[index], "outcome");
    const Json& error = member(actions[index], "error");
    if (outcome == "errored" && std::ranges::count(prepared.expectations->raising, index) == 0 &&
        std::ranges::count(prepared.lowered.may_raise, index) == 0) {
      mismatches.push_back({below(call, "raised"), "no error",
                            text_member(error, "category", text_member(error, "type", "an error")),
                            "the call raised, and the case expects no error: " + causes(error),
                            position});
    }
    const bool was_to_crash = index < planned.size() && planned[index].contains("crash");
    if ((outcome == "crashed" && !was_to_crash) || (outcome == "suspended" && !may_suspend)) {
      const std::string word = outcome.get<std::string>();
      mismatches.push_back({below(call, "outcome"), "a call that runs to its end", word,
                            "the call ended as `" + word + "`, which nothing in the case asks for",
                            position});
    }
    if (outcome == "completed" && was_to_crash) {
      mismatches.push_back({below(call, "crash"), "a crash", "completed",
                            "the call was to crash after a checkpoint save that never came",
                            position});
    }
  }
  for (const std::string& sentence : unscripted_requests(view)) {
    mismatches.push_back(
        {{"requests", "unscripted"}, "a reply for each request", "no reply", sentence, position});
  }
  return mismatches;
}

void explain_failure(const PreparedCase& prepared, Matcher& matcher, ObservedValues& observation,
                     Judgement& judgement) {
  const std::size_t before = judgement.mismatches.size();
  std::string reason = "no values of the tokens satisfy every assertion at once";
  try {
    matcher.renew_budget();
    Diagnosis diagnosis(matcher, observation, judgement);
    diagnosis.closeness.bind_tokens(*prepared.expectations);
    for (const auto& [pattern, actions, prefix] : prepared.expectations->assertions) {
      const Observed observed = observation.read(pattern, observation.enter(actions));
      const Path start = prefix.empty() ? Path() : Path{prefix.substr(0, prefix.size() - 1)};
      diagnosis.explain(pattern, observed,
                        pattern.key == "expected" ? start : below(start, pattern.key));
    }
    if (judgement.mismatches.size() > before) {
      return;
    }
  } catch (const SearchLimit& limit) {
    reason = std::string("the evidence differs too widely to list how: ") + limit.what();
  }
  // The verdict is the matcher's, whatever the explanation comes to.
  judgement.mismatches.push_back({.path = {"expected"},
                                  .expected = "a match",
                                  .observed = "no match",
                                  .account = reason,
                                  .position = prepared.source->source.position});
}

bool hold_lazily(const PreparedCase& prepared, const Json& view, const LazyView& lazy,
                 const Settled& parts) {
  ObservedValues observation(prepared, view, &lazy);
  Matcher matcher(*prepared.expectations, observation);
  const Observed block{&observation.enter({0})};
  const auto all_hold = [&] {
    return std::ranges::all_of(parts, [&](const Pattern* part) {
      return observation.test_part(*part, block,
                                   [&](Observed value) { return matcher.holds(*part, value); });
    });
  };
  try {
    return parts.front()->has_token ? matcher.guess(all_hold) : all_hold();
  } catch (const NeedsWholeView&) {
    return false;
  }
}

}  // namespace

Judgement judge(const PreparedCase& prepared, const Json& view, const Settled& settled) {
  const Expectations& expectations = *prepared.expectations;
  Judgement judgement{
      .mismatches = unexpected_conduct(prepared, view),
      .assertions = expectations.written,
      .claims = {expectations.queried, expectations.implied, expectations.unobservable}};
  ObservedValues observation(prepared, view);
  Matcher matcher(expectations, observation, settled);
  if (!matcher.solve()) {
    explain_failure(prepared, matcher, observation, judgement);
  }
  return judgement;
}

Settled settle(const PreparedCase& prepared, const Json& view, const LazyView& lazy) {
  Settled settled;
  Settled with_tokens;
  for (const Assertion& expected : prepared.expectations->assertions) {
    for (const Pattern& part : expected.pattern.parts) {
      if (part.has_token) {
        with_tokens.push_back(&part);
      } else if (hold_lazily(prepared, view, lazy, {&part})) {
        settled.push_back(&part);
      }
    }
  }
  if (!with_tokens.empty() && hold_lazily(prepared, view, lazy, with_tokens)) {
    settled.insert(settled.end(), with_tokens.begin(), with_tokens.end());
  }
  return settled;
}

bool assertions_hold(const PreparedCase& prepared, const Json& view) {
  ObservedValues observation(prepared, view);
  return Matcher(*prepared.expectations, observation).solve();
}

}  // namespace conform::judge
