#include "harness/plan/lowering.hpp"

#include <algorithm>

#include "harness/fixture/vocabulary.hpp"

namespace conform::plan {

Lowering::Lowering(const fixture::Case& fixture_case)
    : source(fixture_case.source), declarations(fixture_case.declarations) {
  infer_from(source, false, false);
}

/// The one place where the inputs depend on the expectations.
void Lowering::infer_from(const Node& node, bool in_assertion, bool holds_model) {
  bool names_model =
      (holds_model && (node.key == "model" || (node.key.empty() && node.is_map()))) ||
      node.key == "openarmature.llm.model" || node.key == "gen_ai.request.model";
  if (node.row != nullptr) {
    in_assertion = in_assertion || !node.row->reads.empty();
    for (const std::string& capture : node.row->attach) {
      if (capture == "bound_model") {
        names_model = true;
      } else if (captures_.insert(capture).second && (in_assertion || node.row->claim)) {
        inferences.push_back({"capture " + capture, &node});
      }
    }
  }
  const auto* text = node.scalar.get_ptr<const std::string*>();
  if (in_assertion && names_model && expected_model_ == nullptr && text != nullptr &&
      !text->starts_with('<')) {
    expected_model_ = &node;
  }
  for (const Node& child : node.children) {
    infer_from(child, in_assertion, names_model);
  }
}

std::size_t Lowering::add_action(Json action) {
  Json& actions = plan["actions"];
  actions.push_back(std::move(action));
  return actions.size() - 1;
}

void Lowering::observe(const Node& holder, std::vector<std::size_t> actions, bool each) {
  scopes.push_back({&holder, {}, std::move(actions), each});
}

void Lowering::observe(const Node& holder, std::string_view key, std::vector<std::size_t> actions) {
  scopes.push_back({&holder, std::string(key), std::move(actions)});
}

bool Lowering::attached(std::string_view capture) const {
  return captures_.contains(capture);
}

std::string Lowering::expected_model() {
  if (expected_model_ == nullptr) {
    return {};
  }
  const Inference bound{"bound model", expected_model_};
  if (std::ranges::count(inferences, bound.what, &Inference::what) == 0) {
    inferences.push_back(bound);
  }
  return expected_model_->scalar.get<std::string>();
}

}  // namespace conform::plan
