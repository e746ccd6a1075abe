#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include "harness/fixture/yaml.hpp"
#include "harness/judge/judge.hpp"

namespace conform::judge {
namespace {

/// Flattens trees of `{name, attributes, children, ...}` into the evidence's list of spans.
void add_spans(const Json& trees, const Json& parent, Json& spans) {
  for (const Json& tree : trees) {
    const Json id = std::to_string(spans.size());
    Json span = {{"id", id},        {"parent", parent},
                 {"trace_id", "t"}, {"start", spans.size()},
                 {"status", "OK"},  {"attributes", Json::object()}};
    span.update(tree);
    span.erase("children");
    spans.push_back(span);
    add_spans(member(tree, "children"), id, spans);
  }
}

Judgement judge_trees(const std::string& expected, const Json& observed) {
  static const spec::Vocabulary vocabulary;
  Json spans = Json::array();
  add_spans(observed, nullptr, spans);
  auto file = fixture::parse_cases("trees.yaml", "expected: {span_tree: " + expected + "}").at(0);
  return judge(prepare_expectation_file(std::move(file), vocabulary, "case"),
               {{"actions", Json::array({{{"spans", spans}}})}});
}

std::vector<std::string> mismatches_of(const std::string& expected, const std::string& observed) {
  std::vector<std::string> lines;
  for (const Mismatch& mismatch :
       judge_trees(expected, fixture::parse_yaml(observed).json()).mismatches) {
    lines.push_back(text_of(mismatch.path) + ": " + short_texts(mismatch).observed);
  }
  return lines;
}

using Lines = std::vector<std::string>;
using Binding = std::map<std::string, Json>;

bool brute_force_list(const Json& entries, const Json& items, bool complete,
                      const Binding& binding);

bool brute_force_entry(const Json& entry, const Json& item, const Binding& binding) {
  const Json& written = member(member(entry, "attributes"), "k");
  const Json& wanted = written.is_string() ? binding.at(written.get<std::string>()) : written;
  return (!entry.contains("name") || entry["name"] == item["name"]) &&
         (written.is_null() || wanted == item["attributes"]["k"]) &&
         (!entry.contains("children") ||
          brute_force_list(entry["children"], item["children"], true, binding)) &&
         brute_force_list(member(entry, "children_include"), item["children"], false, binding);
}

/// Tries every order of the items.
bool brute_force_list(const Json& entries, const Json& items, bool complete,
                      const Binding& binding) {
  std::vector<const Json*> expanded;
  for (const Json& entry : entries) {
    expanded.insert(expanded.end(), entry.value("count", 1), &entry);
  }
  if (complete ? expanded.size() != items.size() : expanded.size() > items.size()) {
    return false;
  }
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    if (std::ranges::equal(expanded, std::span(order).first(expanded.size()),
                           [&](const Json* entry, std::size_t item) {
                             return brute_force_entry(*entry, items[item], binding);
                           })) {
      return true;
    }
  } while (std::ranges::next_permutation(order).found);
  return false;
}

/// Tries every value of both tokens.
bool brute_force(const Json& entries, const Json& items) {
  for (int values = 0; values < 9; ++values) {
    if (brute_force_list(entries, items, true, {{"<id_a>", values % 3}, {"<id_b>", values / 3}})) {
      return true;
    }
  }
  return false;
}

class RandomTrees {
 public:
  explicit RandomTrees(unsigned seed) : random_(seed) {}

  Json observed(int depth) {
    Json trees = Json::array();
    for (unsigned count = depth < 2 ? 1 + below(4) : 0; count > 0; --count) {
      trees.push_back(
          {{"name", name()}, {"attributes", {{"k", below(3)}}}, {"children", observed(depth + 1)}});
    }
    return trees;
  }

  /// Entries that describe the trees loosely, in another order, and now and then wrongly.
  Json expected(const Json& trees) {
    Json entries = Json::array();
    for (const Json& tree : trees) {
      if (below(40) > 0) {
        entries.insert(entries.begin() + below(entries.size() + 1), entry(tree));
      }
    }
    if (entries.size() > 1 && below(6) == 0) {
      entries.erase(1);
      entries[0]["count"] = 2;
    }
    return entries;
  }

 private:
  unsigned below(std::size_t bound) { return random_() % bound; }
  Json name() { return below(2) == 0 ? "a" : "b"; }

  Json entry(const Json& tree) {
    Json written = Json::object();
    if (below(2) == 0) {
      written["name"] = below(15) == 0 ? name() : tree["name"];
    }
    if (const unsigned form = below(6); form < 3) {
      written["attributes"]["k"] =
          form == 0 ? tree["attributes"]["k"] : Json(form == 1 ? "<id_a>" : "<id_b>");
    }
    if (const unsigned form = below(3); form < 2) {
      written[form == 0 ? "children" : "children_include"] = expected(tree["children"]);
    }
    return written;
  }

  std::mt19937 random_;
};

}  // namespace

TEST_CASE("the matcher agrees with brute force on random trees with tokens") {
  std::map<bool, int> verdicts;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    RandomTrees random(seed);
    const Json observed = random.observed(0);
    const Json expected = random.expected(observed);
    const Judgement judgement = judge_trees(json_text(expected), observed);
    INFO("seed " << seed);
    REQUIRE(judgement.mismatches.empty() == brute_force(expected, observed));
    REQUIRE(std::ranges::count(judgement.mismatches, Mismatch::Kind::conduct, &Mismatch::kind) ==
            0);
    ++verdicts[judgement.mismatches.empty()];
  }
  CHECK(verdicts[true] > 300);
  CHECK(verdicts[false] > 300);
}

TEST_CASE("a count is taken under the value that a later entry gives its token") {
  static const spec::Vocabulary vocabulary;
  const auto holds_with = [&](int later) {
    auto file = fixture::parse_cases("counts.yaml", R"(expected: {spans_anywhere: [
      {name: a, attributes: {k: <id_k>}, count: 0}, {name: b, attributes: {k: <id_k>}}]})")
                    .at(0);
    const Json spans = {{{"name", "a"}, {"attributes", {{"k", 1}}}},
                        {{"name", "b"}, {"attributes", {{"k", later}}}}};
    return assertions_hold(prepare_expectation_file(std::move(file), vocabulary, "case"),
                           {{"actions", Json::array({{{"spans", spans}}})}});
  };
  CHECK_FALSE(holds_with(1));
  CHECK(holds_with(2));
}

TEST_CASE("a general entry does not take the span that a specific one needs") {
  CHECK(mismatches_of("[{name: a}, {name: a, status: ERROR}]",
                      "[{name: a, status: ERROR}, {name: a}]")
            .empty());
}

TEST_CASE("a span under another parent is one move, and its own mismatches are listed too") {
  CHECK(mismatches_of("[{name: r, children: [{name: p, children: [{name: x, status: OK}]}]}]",
                      "[{name: r, children: [{name: p}, {name: x, status: UNSET}]}]") ==
        Lines{"span_tree/r/p/x: under r", "span_tree/r/p/x/status: \"UNSET\""});
}

TEST_CASE("the children of a missing span are found under its parent") {
  CHECK(mismatches_of("[{name: r, children: [{name: p, children: [{name: x}]}]}]",
                      "[{name: r, children: [{name: x}]}]") ==
        Lines{"span_tree/r/p: absent", "span_tree/r/p/x: under r"});
}

TEST_CASE("a renamed span is one mismatch, and an unlisted one is another") {
  CHECK(mismatches_of("[{name: r, children: [{name: x, children: []}]}]",
                      "[{name: q, children: [{name: x, children: [{name: y}]}]}]") ==
        Lines{"span_tree/r/name: \"q\"", "span_tree/r/x/+y: present"});
}

TEST_CASE("attributes keep their types, except from JavaScript") {
  CHECK(mismatches_of("[{name: a, attributes: {t: 1.0}}]", "[{name: a, attributes: {t: 1}}]") ==
        Lines{"span_tree/a/attributes/t: 1 (an integer)"});
  CHECK(mismatches_of("[{attributes: {t: 1.0}}]",
                      "[{attributes: {t: 1}, whole_doubles_as_integers: true}]")
            .empty());
  CHECK_FALSE(mismatches_of("[{attributes: {t: '1'}}]", "[{attributes: {t: 1}}]").empty());
}

TEST_CASE("children start in order unless a later one starts strictly earlier") {
  const std::string expected =
      "[{children: [{name: b}, {name: a}], children_start_in_order: true}]";
  CHECK(
      mismatches_of(expected, "[{children: [{name: a, start: 5}, {name: b, start: 5}]}]").empty());
  CHECK(
      mismatches_of(expected, "[{children: [{name: a, start: 5}, {name: b, start: 6}]}]").size() ==
      1);
}

TEST_CASE("a pattern token must match the whole string") {
  CHECK(mismatches_of("[{name: '<re:chat .+>'}]", "[{name: chat m}]").empty());
  CHECK_FALSE(mismatches_of("[{name: '<re:chat>'}]", "[{name: chat m}]").empty());
}

TEST_CASE("spans whose parents form a cycle are not lost") {
  CHECK_FALSE(
      mismatches_of("[]", "[{name: a, id: x, parent: y}, {name: b, id: y, parent: x}]").empty());
}

TEST_CASE("a long list of look-alike siblings pairs by its literals") {
  Json observed = Json::array();
  Json expected = Json::array();
  for (int index = 0; index < 300; ++index) {
    observed.push_back({{"name", "s"}, {"attributes", {{"k", index}}}});
    expected.insert(expected.begin(), observed.back());
  }
  CHECK(judge_trees(json_text(expected), observed).mismatches.empty());
  observed[7]["attributes"]["k"] = 8;
  CHECK(judge_trees(json_text(expected), observed).mismatches.size() == 1);
}

}  // namespace conform::judge
