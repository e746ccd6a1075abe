#include "reports/junit.hpp"

#include <format>
#include <map>
#include <sstream>

#include <pugixml.hpp>

#include "harness/base/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/explanation.hpp"

namespace conform::reports {
namespace {

using SuiteCases = std::vector<const CaseResult*>;

void set_attribute(pugi::xml_node element, const char* name, std::string_view value) {
  element.append_attribute(name).set_value(printable(value).c_str());
}

/// The element that stands for a verdict; empty for a pass.
std::string junit_element(Verdict verdict) {
  if (verdict == Verdict::pass) {
    return {};
  }
  if (passes_gate(verdict)) {
    return "skipped";
  }
  return verdict == Verdict::fail || verdict == Verdict::stale ? "failure" : "error";
}

std::map<std::string, std::size_t> set_totals(pugi::xml_node element, const SuiteCases& cases) {
  std::map<std::string, std::size_t> counts;
  double seconds = 0;
  for (const CaseResult* result : cases) {
    ++counts[junit_element(result->verdict)];
    seconds += result->seconds;
  }
  set_attribute(element, "tests", std::to_string(cases.size()));
  set_attribute(element, "failures", std::to_string(counts["failure"]));
  set_attribute(element, "errors", std::to_string(counts["error"]));
  set_attribute(element, "time", std::format("{:.3f}", seconds));
  return counts;
}

void add_properties(pugi::xml_node suite, const RunResults& results) {
  pugi::xml_node properties = suite.append_child("properties");
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) {
      const pugi::xml_node property = properties.append_child("property");
      set_attribute(property, "name", name);
      set_attribute(property, "value", value);
    }
  };
  add("engine", results.engine_name);
  add("engine.version", results.engine_version);
  add("label", results.label);
  add("adapter", results.adapter);
  add("conform.version", CONFORM_VERSION);
  add("shard", results.shard ? results.shard->text() : "");
  add("interrupted", results.interrupted ? "true" : "");
}

/// For each case, a line for each cause that it shares with others.
std::map<const CaseResult*, Lines> shared_causes(const RunResults& results) {
  std::map<const CaseResult*, Lines> shared;
  for (const SharedCause& cause : causes_of(results.cases)) {
    const Line line(Tone::plain, std::format("  {} have this cause: {}",
                                             counted(cause.cases.size(), "case"), title_of(cause)));
    for (const CaseResult* result : cause.cases) {
      if (cause.cases.size() > 1) {
        shared[result].push_back(line);
      }
    }
  }
  return shared;
}

void add_test_case(pugi::xml_node suite, const CaseResult& result, const Lines& causes) {
  pugi::xml_node test = suite.append_child("testcase");
  set_attribute(test, "classname", result.fixture_name());
  set_attribute(test, "name", result.name);
  set_attribute(test, "time", std::format("{:.3f}", result.seconds));
  if (const std::string element = junit_element(result.verdict); !element.empty()) {
    const pugi::xml_node outcome = test.append_child(element.c_str());
    const bool categorised = element == "error" && !result.category.empty();
    set_attribute(outcome, "type", categorised ? result.category : name_of(result.verdict));
    set_attribute(outcome, "message", gist(result));
    outcome.text().set(
        (plain_text(causes) + plain_text(explain(result, Detail::everything))).c_str());
  }
  Lines errors;
  for (const std::string& line : split_lines(result.standard_error)) {
    errors.emplace_back(Tone::plain, line);
  }
  if (!errors.empty()) {
    test.append_child("system-err").text().set(plain_text(errors).c_str());
  }
}

}  // namespace

std::string junit_report(const RunResults& results) {
  SuiteCases all;
  std::map<std::string, SuiteCases> suites;
  for (const CaseResult& result : results.cases) {
    all.push_back(&result);
    suites[result.suite].push_back(&result);
  }
  // A reader of this file alone would otherwise see only passes.
  CaseResult unfinished{.suite = "conform", .stem = "run", .name = "run"};
  if (results.interrupted || results.judged_nothing()) {
    unfinished.conclude(Verdict::error, "not_judged", gate_sentence(results));
    all.push_back(&unfinished);
    suites[unfinished.suite].push_back(&unfinished);
  }
  std::map<const CaseResult*, Lines> causes = shared_causes(results);
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set_attribute(root, "name", "conform: " + results.title());
  set_totals(root, all);
  for (const auto& [name, cases] : suites) {
    const pugi::xml_node suite = root.append_child("testsuite");
    set_attribute(suite, "name", name);
    set_attribute(suite, "skipped", std::to_string(set_totals(suite, cases)["skipped"]));
    add_properties(suite, results);
    for (const CaseResult* result : cases) {
      add_test_case(suite, *result, causes[result]);
    }
  }
  std::ostringstream text;
  document.save(text, "  ");
  return std::move(text).str();
}

}  // namespace conform::reports
