#include "harness/check/expectation_file.hpp"

#include <filesystem>

namespace conform::check {

fixture::Case load_expectation_file(const std::string& path) {
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error(path + ": no such file");
  }
  std::vector<fixture::Case> cases = fixture::load_cases(path);
  if (cases.size() > 1) {
    cases.front().error =
        fixture::Error(fixture::schema_invalid, cases[1].source.position,
                       "an expectation file has one `expected`; give each case a file of its own");
  }
  return std::move(cases.front());
}

ExpectationFile::ExpectationFile(fixture::Case loaded)
    : prepared(judge::prepare_expectation_file(std::move(loaded), vocabulary, "expectation_file")) {
  const fixture::Node& source = prepared.source->source;
  const fixture::Node* expected = source.peek("expected");
  if (expected != nullptr ? expected->children.empty() : prepared.lowered.mocks.empty()) {
    source.reject("this file asserts nothing, so it could never fail; add to `expected`");
  }
  for (const char* key : {"never_exported", "span_tree_include", "log_records_absent"}) {
    if (const fixture::Node* list = assertion(key); list != nullptr && list->children.empty()) {
      list->reject(std::string("`") + key +
                   "` asserts nothing without a list of one entry or more");
    }
  }
  if (const fixture::Node* list = assertion("never_exported")) {
    secrets = judge::Secrets(*list);
  }
}

const fixture::Node* ExpectationFile::assertion(std::string_view key) const {
  const fixture::Node* expected = prepared.source->source.peek("expected");
  return expected != nullptr ? expected->peek(key) : nullptr;
}

bool ExpectationFile::asserts_on_spans() const {
  return assertion("span_tree") != nullptr || assertion("span_tree_include") != nullptr;
}

ViewParts ExpectationFile::view_parts() const {
  const auto has = [&](auto... keys) { return ((assertion(keys) != nullptr) || ...); };
  return {.spans = asserts_on_spans() || has("spans_anywhere"),
          .logs = has("log_records", "log_records_absent"),
          .langfuse = has("langfuse_trace", "langfuse_traces"),
          .every_origin = false};
}

}  // namespace conform::check
