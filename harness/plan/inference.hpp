#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/fixture/node.hpp"

namespace conform::plan {

/// Every way in which a case's expectations may change its plan.
enum class Inferred : std::uint8_t {
  otel,
  metrics,
  logs,
  global,
  langfuse,
  checkpoint_saves,
  events,
  event_task_index,
  bound_model,
  overlap,
  empty_phases,
  faulty_graph,
  compile,
  invoke,
};

struct InferenceRule {
  Inferred kind;
  /// What a row of the vocabulary, or a claim, writes in `attach` to ask for it.
  std::string_view attach;
  /// The name and the sentence that `lint --plan` and docs/writing-fixtures.md give.
  std::string_view name;
  std::string_view effect;
};

std::span<const InferenceRule> inference_rules();

/// An input that the fixture leaves implicit, and the first expectation that implies it.
struct Inference {
  const InferenceRule* rule = nullptr;
  const fixture::Node* from = nullptr;
  /// The model, for `bound_model`. No other value of an expectation reaches a plan.
  std::string model;
};

/// Takes the assertions out of a validated case for as long as it lives, so that lowering cannot
/// read them. All that it leaves of them is what they imply.
class HiddenExpectations {
 public:
  explicit HiddenExpectations(fixture::Node& source);
  HiddenExpectations(const HiddenExpectations&) = delete;
  HiddenExpectations& operator=(const HiddenExpectations&) = delete;
  ~HiddenExpectations();

  /// Nullptr unless some expectation implies it.
  [[nodiscard]] const Inference* find(Inferred kind) const;

 private:
  void infer(const fixture::Node& node, bool in_assertion, bool holds_model);
  void note(std::string_view attach, const fixture::Node& from, std::string model = {});
  void hide(fixture::Node& holder);

  std::vector<Inference> implied_;
  std::vector<std::pair<fixture::Node*, fixture::Node>> hidden_;
};

}  // namespace conform::plan
