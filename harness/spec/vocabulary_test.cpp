#include "harness/spec/vocabulary.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::spec {

TEST_CASE("a row gives its reader's argument apart from the reader, and its match as a kind") {
  const Vocabulary vocabulary;
  const Row& log = *vocabulary.shape("expected").rows.find("middleware_log_captured")->second;
  CHECK(log.reads == "probed()");
  CHECK(log.argument == "middleware_log");
  CHECK(log.match == Match::by_type);
  const Row& calls = *vocabulary.shape("identical_calls").rows.find("calls")->second;
  CHECK(calls.match == Match::comparison);
  CHECK(calls.comparison == "same_wire_bytes");
}

TEST_CASE("a claim's own name outranks an entry for an ending, and the longest ending wins") {
  const Vocabulary vocabulary;
  CHECK(vocabulary.claim("inner_attempt_indices_seen")->key == "inner_attempt_indices_seen");
  CHECK(vocabulary.claim("a_inner_attempt_indices_seen")->key ==
        "<name>_inner_attempt_indices_seen");
  CHECK(vocabulary.claim("_node_events_count") == nullptr);
}

TEST_CASE("each named migration and trace hook has a meaning") {
  const Vocabulary vocabulary;
  std::size_t names = 0;
  for (const auto& [name, shape] : vocabulary.shapes()) {
    for (const auto& [key, row] : shape.rows) {
      if (key == "migrate" || (key.starts_with("trace_") && key.ends_with("_from_state"))) {
        const Type& choice = row->type.parts.empty() ? row->type : row->type.parts[0];
        for (const std::string& value : choice.choices) {
          INFO(key << ": " << value);
          CHECK(member(row->means, value).is_object());
          ++names;
        }
      }
    }
  }
  CHECK(names > 0);
}

}  // namespace conform::spec
