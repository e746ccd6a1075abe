#include "harness/plan/lowering.hpp"

#include <algorithm>
#include <format>

#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

/// Far past any payload cap, and still small enough to send.
constexpr std::size_t max_generated_bytes = std::size_t{32} << 20U;

}  // namespace

Lowering::Lowering(const fixture::Case& fixture_case)
    : source(fixture_case.source), declarations(fixture_case.declarations) {
  infer_from(source, false, false);
  count_repeated_text(source);
  count_repeated_text(declarations);
}

void Lowering::count_generated(const Node& cause, std::size_t bytes) {
  if (bytes > max_generated_bytes - generated_bytes) {
    cause.reject(std::format("the case's repeated texts and calls pass the limit of {} MiB",
                             max_generated_bytes >> 20U));
  }
  generated_bytes += bytes;
}

/// Every directive that makes up text gives its size as `bytes`. User data has no row.
void Lowering::count_repeated_text(const Node& node) {
  if (node.row != nullptr && node.row->reads.empty() && node.key == "bytes") {
    if (node.integer() < 0) {
      node.reject("`bytes` must not be negative");
    }
    count_generated(node, static_cast<std::size_t>(node.integer()));
  }
  for (const Node& child : node.children) {
    count_repeated_text(child);
  }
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
  if (!actions.empty()) {
    count_generated(source, json_text(action).size());
  }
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
