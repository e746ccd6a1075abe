#include "harness/plan/make_plan.hpp"

#include <array>
#include <numeric>

#include <re2/re2.h>

#include "harness/plan/graph_builder.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

std::optional<std::array<int, 3>> release_of(std::string_view text) {
  static const RE2 form(R"(v?(\d{1,6})\.(\d{1,6})\.(\d{1,6}))");
  std::array<int, 3> parts{};
  if (!RE2::FullMatch(text, form, parts.data(), &parts[1], &parts[2])) {
    return std::nullopt;
  }
  return parts;
}

/// Adds the features that the vocabulary gives for the keys that were read.
void add_needs(const Node& node, Lowering& lowering) {
  if (node.row != nullptr && node.consumed && !node.is_null()) {
    const Json& needs = node.row->needs;
    if (needs.is_string() && node.scalar != false) {
      lowering.need(needs.get<std::string>());
    } else if (needs.is_object()) {
      const std::string value = node.is_text() ? node.text() : json_text(node.scalar);
      if (needs.contains(value)) {
        lowering.need(text_member(needs, value));
      }
    }
  }
  for (const Node& child : node.children) {
    add_needs(child, lowering);
  }
}

void lower_families(Lowering& lowering) {
  for (const Family& family : families()) {
    if (family.begin != nullptr) {
      family.begin(lowering);
    }
  }
  const bool has_graph = lower_graphs(lowering);
  bool called = false;
  for (const Family& family : families()) {
    called |= family.calls != nullptr && family.calls(lowering);
  }
  if (has_graph && !called) {
    add_invocations(lowering);
  }
  for (const Family& family : families()) {
    if (family.finish != nullptr) {
      family.finish(lowering);
    }
  }
}

}  // namespace

void require_known_version(const Node& source) {
  const Node* written = source.find("conformance_version");
  if (written == nullptr) {
    return;
  }
  const auto release = release_of(written->text());
  if (!release) {
    written->reject("`conformance_version` must look like \"0.109.0\"");
  }
  if (release > release_of(spec_version)) {
    throw fixture::Error(fixture::version_unsupported, written->position,
                         "the fixture needs version " + written->text() +
                             " of the spec, and this conform knows " + std::string(spec_version));
  }
}

Lowered make_plan(fixture::Case& fixture_case) {
  Lowering lowering(fixture_case);
  for (const Node& capability : lowering.source.items("requires_capability")) {
    lowering.required_capabilities[capability.key] = capability.flag();
  }
  lower_families(lowering);
  add_needs(lowering.source, lowering);
  for (const std::string_view key : {"subgraph", "subgraphs"}) {
    if (const Node* declared = lowering.declarations.peek(key)) {
      add_needs(*declared, lowering);
    }
  }
  ignore_unused_subgraphs(lowering.declarations);
  ignore_unused_subgraphs(lowering.source);
  std::vector<std::size_t> every(member(lowering.plan, "actions").size());
  if (every.empty()) {
    lowering.source.reject("this case runs nothing: it needs a graph or a call");
  }
  std::iota(every.begin(), every.end(), 0);
  lowering.observe(lowering.source, std::move(every));
  lowering.plan["features"] = lowering.features;
  return std::move(static_cast<Lowered&>(lowering));
}

}  // namespace conform::plan
