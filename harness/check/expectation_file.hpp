#pragma once

#include <string>

#include "harness/evidence/view.hpp"
#include "harness/judge/assertions/secrets.hpp"
#include "harness/judge/judge.hpp"

namespace conform::check {

/// The one case of the file. Throws std::runtime_error if there is no such file; any other fault is
/// the case's `error`.
fixture::Case load_expectation_file(const std::string& path);

/// The script in a file of its own, which is a list of replies or has `mock_llm`. Throws
/// std::runtime_error, with the place, for a bad one.
MockProvider load_script(const std::string& path);

/// An expectation file that is ready to judge by.
struct ExpectationFile {
  /// Throws fixture::Error.
  explicit ExpectationFile(fixture::Case loaded);

  /// The member of its `expected`, or nullptr.
  [[nodiscard]] const fixture::Node* assertion(std::string_view key) const;
  [[nodiscard]] bool asserts_on_spans() const;
  /// The assertions that are seen to hold without a copy of the spans.
  [[nodiscard]] judge::Settled settle_in_place(const EvidenceTrees& trees) const;

  /// The parts of the evidence that its other assertions read. It may move them out.
  [[nodiscard]] Json view_of(Evidence&& evidence, const judge::Settled& settled = {}) const;

  /// A mismatch for each field that it asserts on and a Langfuse listing left out, since such a
  /// field would pass for unset.
  [[nodiscard]] std::vector<Mismatch> asks_for_unknown(const LangfuseRecords& records) const;

  spec::Vocabulary vocabulary;
  judge::PreparedCase prepared;
  judge::Secrets secrets;
};

}  // namespace conform::check
