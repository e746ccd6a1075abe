#include "harness/judge/assertions/wire.hpp"
#include "harness/judge/claims/queries.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/match/expectations.hpp"
#include "harness/judge/unknown_keys.hpp"
#include "harness/plan/llm_provider.hpp"
#include "harness/plan/make_plan.hpp"

namespace conform::judge {
namespace {

PreparedCase opened(fixture::Case fixture_case) {
  if (fixture_case.error) {
    throw fixture::Error(*fixture_case.error);
  }
  return {.source = std::make_shared<fixture::Case>(std::move(fixture_case))};
}

}  // namespace

PreparedCase prepare(fixture::Case fixture_case, const spec::Vocabulary& vocabulary) {
  PreparedCase prepared = opened(std::move(fixture_case));
  fixture::Case& source = *prepared.source;
  plan::require_known_version(source.source);
  require_known_keys(source, vocabulary, "case");
  check_wire_assertions(source.source);
  prepared.lowered = plan::make_plan(source);
  prepared.mocks = script_view(prepared.lowered.mocks);
  prepared.expectations =
      std::make_shared<Expectations>(read_expectations(source.source, prepared.lowered.scopes));
  require_consumed(source);
  if (prepared.expectations->written == 0) {
    source.source.reject("this case asserts nothing, so it could never fail; add to `expected`");
  }
  announce_queries(source.source);
  return prepared;
}

PreparedCase prepare_expectation_file(fixture::Case file, const spec::Vocabulary& vocabulary,
                                      std::string_view shape) {
  PreparedCase prepared = opened(std::move(file));
  fixture::Node& source = prepared.source->source;
  require_known_keys(*prepared.source, vocabulary, shape);
  {
    plan::Lowering lowering(*prepared.source);
    plan::lower_llm_mocks(lowering);
    prepared.lowered.mocks = std::move(lowering.mocks);
  }
  prepared.lowered.scopes.push_back({.holder = &source, .actions = {0}});
  prepared.expectations =
      std::make_shared<Expectations>(read_expectations(source, prepared.lowered.scopes));
  require_consumed(*prepared.source);
  announce_queries(source);
  return prepared;
}

}  // namespace conform::judge
