#include <algorithm>

#include <catch2/catch_test_macros.hpp>

#include "harness/base/random.hpp"
#include "harness/base/text.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/judge/judge.hpp"

namespace conform::judge {
namespace {

using Fault = Mismatch::Kind;

void flatten(const Json& trees, const Json& parent, Json& spans) {
  for (const Json& tree : trees) {
    const Json id = std::to_string(spans.size());
    spans.push_back({{"id", id},
                     {"parent", parent},
                     {"trace_id", "t"},
                     {"start", spans.size()},
                     {"name", tree["name"]},
                     {"status", "OK"}});
    flatten(member(tree, "children"), id, spans);
  }
}

Judgement diagnose(const Json& expected, const Json& observed) {
  static const spec::Vocabulary vocabulary;
  Json spans = Json::array();
  flatten(observed, nullptr, spans);
  const std::string text = "expected: {span_tree: " + json_text(expected) + "}";
  return judge(
      prepare_expectation_file(fixture::parse_cases("t.yaml", text).at(0), vocabulary, "case"),
      {{"actions", Json::array({{{"spans", spans}}})}});
}

Mismatch only_mismatch(const std::string& expected, const std::string& observed) {
  const auto found =
      diagnose(fixture::parse_yaml(expected).json(), fixture::parse_yaml(observed).json())
          .mismatches;
  REQUIRE(found.size() == 1);
  return found[0];
}

/// A forest as text that does not depend on the order of siblings.
std::string canonical(const Json& trees) {
  std::vector<std::string> parts;
  for (const Json& tree : trees) {
    const Json& children =
        member(tree, tree.contains("children") ? "children" : "children_include");
    parts.insert(parts.end(), tree.value("count", 1U),
                 text_member(tree, "name") + "(" + canonical(children) + ")");
  }
  std::ranges::sort(parts);
  return join(parts, " ");
}

/// The forest that one side of a drawing shows.
Json side_of(const TreeDrawing& drawing, TreeLine::Sides side) {
  Json roots = Json::array();
  std::vector<Json*> open{&roots};
  for (const TreeLine& line : drawing.lines) {
    if (line.sides == side || line.sides == TreeLine::Sides::both) {
      const auto depth = static_cast<std::size_t>(line.depth);
      REQUIRE(depth < open.size());
      open.resize(depth + 1);
      const bool as_written = side == TreeLine::Sides::expected && !line.written.empty();
      open.back()->push_back(
          {{"name", as_written ? line.written : line.label}, {"children", Json::array()}});
      open.push_back(&open.back()->back()["children"]);
    }
  }
  return roots;
}

/// Names are few, so that most entries find their span somewhere else.
Json random_forest(Random& random, int depth, bool is_written) {
  Json trees = Json::array();
  for (std::size_t left = depth > 0 ? random.below(3) + (depth > 2 ? 1 : 0) : 0; left > 0; --left) {
    Json tree = {{"name", std::string(1, static_cast<char>('a' + random.below(5)))}};
    if (is_written && random.chance(10)) {
      tree["count"] = 2;
    }
    if (is_written && random.chance(10)) {
      tree["status"] = "ERROR";
    }
    if (random.chance(85)) {
      tree[is_written && random.chance(20) ? "children_include" : "children"] =
          random_forest(random, depth - 1, is_written);
    }
    trees.push_back(std::move(tree));
  }
  return trees;
}

TEST_CASE("a drawing's expected side is the fixture's tree, and its observed side the trace's") {
  Random random(16);
  std::size_t moves = 0;
  std::size_t renamings = 0;
  for (int round = 0; round < 400; ++round) {
    const Json expected = random_forest(random, 3, true);
    const Json observed = random_forest(random, 3, false);
    CAPTURE(json_text(expected), json_text(observed));
    const Judgement judgement = diagnose(expected, observed);
    REQUIRE(judgement.trees.size() == (judgement.mismatches.empty() ? 0 : 1));
    for (const TreeDrawing& drawing : judgement.trees) {
      REQUIRE(canonical(side_of(drawing, TreeLine::Sides::expected)) == canonical(expected));
      REQUIRE(canonical(side_of(drawing, TreeLine::Sides::observed)) == canonical(observed));
      for (const TreeLine& line : drawing.lines) {
        moves += line.mark == TreeLine::Mark::moved ? 1 : 0;
        renamings += line.written.empty() ? 0 : 1;
      }
    }
  }
  CHECK(moves > 100);
  CHECK(renamings > 10);
}

TEST_CASE("a moved span has its two places") {
  const Mismatch moved =
      only_mismatch("[{name: p, children: [{name: x}]}]", "[{name: p}, {name: x}]");
  CHECK(moved.kind == Fault::moved);
  CHECK(moved.subject == "x");
  CHECK(moved.expected.form == Side::Form::under);
  CHECK(moved.expected.words == "p");
  CHECK(moved.observed.form == Side::Form::top);
}

TEST_CASE("an extra span carries what is below it") {
  const Mismatch extra = only_mismatch("[{name: p, children: []}]",
                                       "[{name: p, children: [{name: x, children: [{name: z}, "
                                       "{name: y, children: [{name: w}]}]}]}]");
  CHECK(extra.kind == Fault::extra);
  CHECK(text_of(extra.path) == "span_tree/p/+x");
  CHECK(extra.observed.value == Json::array({"y", "y/w", "z"}));
}

TEST_CASE("a mismatch holds values whole, however long") {
  const std::string name(1000, 'x');
  const Mismatch renamed = only_mismatch("[{name: " + name + "a}]", "[{name: " + name + "b}]");
  CHECK(renamed.kind == Fault::value);
  CHECK(renamed.expected.value == name + "a");
  CHECK(renamed.observed.value == name + "b");
}

}  // namespace
}  // namespace conform::judge
