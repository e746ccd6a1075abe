#include <set>

#include <catch2/catch_test_macros.hpp>

#include "harness/judge/claims/batches.hpp"
#include "harness/judge/claims/queries.hpp"
#include "schema/embedded.hpp"

namespace conform::judge {

TEST_CASE("every claim is catalogued once, and its query compiles") {
  std::set<std::string> names;
  for (const auto& file : schema::embedded_files("schema/claims/")) {
    const Json table = file.path.ends_with(".yaml") ? parse_json(file.text) : Json();
    for (auto entry = table.begin(); entry != table.end(); ++entry) {
      INFO(file.path << ": " << entry.key());
      CHECK(names.insert(entry.key()).second);
      CHECK_NOTHROW(borrow_program(text_member(*entry, "query", ".")));
    }
  }
  CHECK_FALSE(names.empty());
}

TEST_CASE("no two jq definitions of the catalogue hide each other") {
  std::set<std::pair<std::string, long>> signatures;
  for (const auto& file : schema::embedded_files("schema/claims/")) {
    const std::string text = "\n" + std::string(file.path.ends_with(".jq") ? file.text : "");
    for (auto at = text.find("\ndef "); at != std::string::npos; at = text.find("\ndef ", at + 1)) {
      const std::string head = text.substr(at + 5, text.find(':', at) - at - 5);
      const auto arity = std::ranges::count(head, '(') + std::ranges::count(head, ';');
      INFO(file.path << ": " << head);
      CHECK(signatures.emplace(head.substr(0, head.find('(')), arity).second);
    }
  }
}

TEST_CASE("every row of the vocabulary is documented, and its reader exists") {
  const spec::Vocabulary vocabulary;
  for (const auto& [name, shape] : vocabulary.shapes()) {
    for (const auto& [key, row] : shape.rows) {
      INFO(name << "." << key);
      CHECK_FALSE(row->doc.empty());
      if (row->reads.ends_with("()")) {
        CHECK_NOTHROW(find_reader(row->reads.substr(0, row->reads.size() - 2)));
      }
      if (row->reads == "query()") {
        CHECK_NOTHROW(borrow_program(row->argument));
      }
      if (row->match == spec::Match::comparison) {
        CHECK_NOTHROW(find_comparison(row->comparison));
      }
    }
  }
}

}  // namespace conform::judge
