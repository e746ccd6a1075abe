#include <format>
#include <iostream>
#include <memory>

#include "harness/base/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/unknown_keys.hpp"
#include "harness/run/selection.hpp"
#include "harness/spec/vocabulary_documents.hpp"

namespace conform::cli {
namespace {

struct LintOptions {
  std::vector<std::string> paths;
  std::string filter;
  std::vector<std::string> claims;
  bool plan = false;
  std::string document;
};

ExitCode print_document(const std::string& name, const spec::Vocabulary& vocabulary) {
  if (name != "schema" && name != "reference") {
    throw std::runtime_error("--print takes `schema` or `reference`, not `" + name + "`");
  }
  std::cout << (name == "schema" ? spec::editor_schema_text(vocabulary)
                                 : spec::directive_reference(vocabulary));
  return gate_passes;
}

/// One line of JSON: the plan, the mocks' script, and the inputs that came from expectations.
void print_plan(const std::string& id, const judge::PreparedCase& prepared) {
  Json inferred = Json::array();
  for (const plan::Inference& inference : prepared.lowered.inferences) {
    inferred.push_back({{"input", inference.rule->name},
                        {"line", inference.from->position.line},
                        {"effect", inference.rule->effect}});
  }
  std::cout << json_text({{"case", id},
                          {"plan", prepared.lowered.plan},
                          {"mocks", prepared.mocks},
                          {"inferred", inferred}})
            << '\n';
}

ExitCode lint_fixtures(const LintOptions& chosen) {
  const spec::Vocabulary vocabulary({chosen.claims.begin(), chosen.claims.end()});
  if (!chosen.document.empty()) {
    return print_document(chosen.document, vocabulary);
  }
  const run::CaseFilter filter(chosen.filter);
  // With --plan, standard output holds nothing but plans.
  const auto say = [&](const std::string& text) {
    chosen.plan ? complain(text) : print_text(text);
  };
  std::size_t cases = 0;
  std::size_t faulty = 0;
  for (const auto& path : fixture::discover({chosen.paths.begin(), chosen.paths.end()})) {
    for (fixture::Case& one : fixture::load_cases(path)) {
      const std::string id = result_for(one).id();
      if (!one.error && !filter.takes(id, one.name)) {
        continue;
      }
      ++cases;
      try {
        const judge::PreparedCase prepared = judge::prepare(one, vocabulary);
        if (chosen.plan) {
          print_plan(id, prepared);
        }
      } catch (const fixture::Error&) {
        ++faulty;
        for (const fixture::Error& error : judge::errors_of(std::move(one), vocabulary)) {
          say(error.located(path.string()));
        }
      }
    }
  }
  if (cases == 0) {
    throw std::runtime_error("no case was selected; name fixture files or folders");
  }
  say(std::format("{}, {} with an error", counted(cases, "case"), faulty));
  return faulty == 0 ? gate_passes : gate_fails;
}

}  // namespace

Command lint_command() {
  const auto chosen = std::make_shared<LintOptions>();
  return {{{"paths", "PATH", "Fixture files, and folders to search for them", &chosen->paths},
           {"--filter", "RE2", "Only the cases that have this in their name", &chosen->filter},
           {"--claims", "FILE", "Add entries to the catalogue of claims", &chosen->claims},
           {"--plan", "", "Print each case's plan as a line of JSON", &chosen->plan},
           {"--print", "WHAT", "Print the fixture `schema` or the directive `reference`",
            &chosen->document}},
          [chosen] { return lint_fixtures(*chosen); }};
}

}  // namespace conform::cli
