#include "harness/plan/inference.hpp"

#include <cstdlib>
#include <format>
#include <set>

#include <catch2/catch_test_macros.hpp>

#include "harness/fixture/yaml.hpp"
#include "harness/plan/make_plan.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

/// The project's own, and the spec's where those are at hand. The tests run in the project's root.
std::vector<std::filesystem::path> every_fixture() {
  std::vector<std::filesystem::path> folders{"fixtures"};
  if (const char* shared = std::getenv("CONFORM_SHARED");
      shared != nullptr && std::filesystem::is_directory(shared)) {
    folders.push_back(std::filesystem::path(shared) / "corpus/openarmature/spec");
  }
  return fixture::discover(folders);
}

/// A copy without any assertion, but for the bare keys that lead to the sources of inferences.
/// `kept` says whether the node is on such a path.
Node stripped(const Node& node, const std::set<const Node*>& sources, bool asserting, bool& kept) {
  Node copy = node;
  copy.children.clear();
  copy.consumed = false;
  kept = sources.contains(&node);
  for (const Node& child : node.children) {
    const bool is_expectation = asserting || spec::is_assertion(child);
    bool leads_to_source = false;
    Node rest = stripped(child, sources, is_expectation, leads_to_source);
    if (leads_to_source || !is_expectation) {
      copy.children.push_back(std::move(rest));
    }
    kept = kept || leads_to_source;
  }
  return copy;
}

std::string all_that_is_sent(const Lowered& lowered) {
  return json_text({lowered.plan, script_view(lowered.mocks)});
}

}  // namespace

TEST_CASE("a plan depends on no expectation but the sources of its listed inferences") {
  const spec::Vocabulary vocabulary;
  std::size_t cases = 0;
  for (const auto& path : every_fixture()) {
    for (fixture::Case& whole : fixture::load_cases(path)) {
      INFO(path.string() << ": " << whole.name);
      vocabulary.validate(whole.declarations, "case");
      vocabulary.validate(whole.source, "case");
      const Json written = whole.source.peek_json();
      const Node declarations = whole.declarations;
      const Lowered lowered = make_plan(whole);
      REQUIRE(whole.source.peek_json() == written);

      std::set<const Node*> sources;
      for (const Inference& inference : lowered.inferences) {
        sources.insert(inference.from);
      }
      bool kept = false;
      fixture::Case bare{.source = stripped(whole.source, sources, false, kept),
                         .declarations = declarations};
      REQUIRE(all_that_is_sent(make_plan(bare)) == all_that_is_sent(lowered));
      ++cases;
    }
  }
  CHECK(cases > 100);
}

TEST_CASE("lowering cannot see an assertion, however deep it stands") {
  const spec::Vocabulary vocabulary;
  fixture::Case one = fixture::parse_cases("case.yaml", R"(
expected: {final_state: {n: private}}
invocations: [{expected: {final_state: {n: private}}}]
)")[0];
  vocabulary.validate(one.source, "case");
  const Lowering lowering(one);
  CHECK_FALSE(lowering.source.has("expected"));
  CHECK(json_text(lowering.source.peek_json()).find("private") == std::string::npos);
}

TEST_CASE("the guide lists every inference with its effect") {
  const std::string guide = fixture::read_text("docs/writing-fixtures.md");
  for (const InferenceRule& rule : inference_rules()) {
    INFO(rule.name);
    const std::size_t row = guide.find(std::format("| {} | `{}` |", rule.name, rule.attach));
    REQUIRE(row != std::string::npos);
    CHECK(guide.substr(row, guide.find('\n', row) - row)
              .ends_with(std::format("| {} |", rule.effect)));
  }
}

}  // namespace conform::plan
