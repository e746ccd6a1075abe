#include "harness/plan/portable/parts.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <map>
#include <set>

#include <re2/re2.h>

namespace conform::plan {
namespace {

using fixture::Node;

/// Reads the steps of one body or one phase of middleware, and labels them.
class StepReader {
 public:
  /// `phase` is empty for a body. `instances` are those of the innermost fan-out, or 0.
  StepReader(std::string_view phase, std::int64_t instances)
      : phase_(phase), instances_(instances) {}

  PortableSteps read(std::span<const Node> written) {
    PortableSteps steps;
    for (const Node& step : written) {
      steps.push_back(step.is_text() ? labelled(step, step.text()) : read_mapping(step));
    }
    return steps;
  }

  [[nodiscard]] bool has_leaf() const { return !counts_.empty(); }

 private:
  PortableStep labelled(const Node& written, const std::string& word) {
    if (word == "yield") {
      return {.kind = PortableStep::Kind::yield, .source = &written};
    }
    return {.kind = word == "call" ? PortableStep::Kind::call : PortableStep::Kind::span,
            .source = &written,
            .label =
                std::format("{}{}{}_{}", phase_, phase_.empty() ? "" : ".", word, ++counts_[word])};
  }

  PortableStep read_mapping(const Node& written) {
    if (written.has("fails")) {
      return read_failure(written);
    }
    if (written.has("times") || written.has("instance") || written.children.empty()) {
      written.reject("a step is `span`, `sleep_ms`, or `fails` with its `times` and `instance`");
    }
    if (const Node* pause = written.find("sleep_ms")) {
      return {.kind = PortableStep::Kind::sleep, .source = &written, .sleep_ms = pause->integer()};
    }
    PortableStep span = labelled(written, "span");
    span.steps = read(written.items("span"));
    return span;
  }

  PortableStep read_failure(const Node& written) {
    if (!phase_.empty()) {
      written.reject("engines differ on whose failure one in middleware is: fail in a node's body");
    }
    PortableStep step = written.at("fails").text() == "call"
                            ? labelled(written, "call")
                            : PortableStep{.kind = PortableStep::Kind::raise, .source = &written};
    if (!has_leaf()) {
      written.reject(
          "put a `call` or a `span` before the failure, to show which span is the node's");
    }
    step.failures = written.integer("times", std::numeric_limits<std::int32_t>::max());
    if (const Node* instance = written.find("instance")) {
      if (instance->integer() >= instances_) {
        instance->reject("the innermost fan-out around this step has no such instance");
      }
      step.failing_instance = instance->integer();
    }
    return step;
  }

  std::string_view phase_;
  std::int64_t instances_;
  std::map<std::string, int> counts_;
};

class PartReader {
 public:
  PortableParts read_nodes(const Node& written, std::int64_t instances) {
    PortableParts nodes;
    for (const Node& node : written.items()) {
      claim_name(node, node_names_, branch_names_);
      if (std::ranges::count(enclosing_, node.key) > 0) {
        node.reject("a node's span could not be told from that of the enclosing node of its name");
      }
      enclosing_.push_back(node.key);
      nodes.push_back(read_node(node, instances));
      enclosing_.pop_back();
    }
    if (nodes.empty()) {
      written.reject("a graph needs a node");
    }
    return nodes;
  }

 private:
  static void claim_name(const Node& named, std::set<std::string>& own,
                         const std::set<std::string>& others) {
    static const RE2 plain(R"([A-Za-z][\w-]{0,63})");
    if (!RE2::FullMatch(named.key, plain)) {
      named.reject("a name is a letter and up to 63 more letters, digits, `_` and `-`");
    }
    if (others.contains(named.key)) {
      named.reject(
          std::format("a node and a branch are both called `{}`, so their spans could not "
                      "be told apart; rename one",
                      named.key));
    }
    own.insert(named.key);
  }

  static void read_wrappers(PortablePart& part, const std::string& suffix = {}) {
    part.before = StepReader("before", 0).read(part.source->items("before" + suffix));
    part.after = StepReader("after", 0).read(part.source->items("after" + suffix));
  }

  static PortableSteps read_body(const Node& steps, std::int64_t instances) {
    StepReader reader("", instances);
    PortableSteps body = reader.read(steps.items());
    if (!reader.has_leaf()) {
      steps.reject("a node needs a `call` or a `span`, to show which span is the node's");
    }
    return body;
  }

  PortablePart read_node(const Node& written, std::int64_t instances) {
    PortablePart node{.source = &written, .name = written.key};
    if (written.is_list()) {
      node.steps = read_body(written, instances);
      return node;
    }
    read_wrappers(node);
    node.attempts = written.integer("attempts", 1);
    if (written.has("instances")) {
      node.kind = PortablePart::Kind::fan_out;
      node.instances = written.at("instances").integer();
      node.parts.push_back(read_lane(written, node.instances, "_instance"));
    } else if (written.has("before_instance") || written.has("after_instance")) {
      written.reject("only a node with `instances` has `before_instance` and `after_instance`");
    } else if (written.has("branches")) {
      node.kind = PortablePart::Kind::branches;
      node.parts = read_branches(written.at("branches"), instances);
    } else if (written.has("nodes")) {
      node.kind = PortablePart::Kind::subgraph;
      node.parts = read_nodes(written.at("nodes"), instances);
    } else {
      node.steps = read_body(written.at("steps"), instances);
    }
    return node;
  }

  PortableParts read_branches(const Node& written, std::int64_t instances) {
    PortableParts branches;
    for (const Node& branch : written.items()) {
      claim_name(branch, branch_names_, node_names_);
      branches.push_back(read_lane(branch, instances, ""));
    }
    if (branches.empty()) {
      written.reject("`branches` needs a branch");
    }
    return branches;
  }

  PortablePart read_lane(const Node& written, std::int64_t instances, const std::string& suffix) {
    PortablePart lane{.kind = PortablePart::Kind::lane, .source = &written, .name = written.key};
    read_wrappers(lane, suffix);
    lane.parts = read_nodes(written.at("nodes"), instances);
    return lane;
  }

  std::vector<std::string> enclosing_;
  std::set<std::string> node_names_;
  std::set<std::string> branch_names_;
};

}  // namespace

PortableParts read_portable_graph(const fixture::Node& written) {
  return PartReader().read_nodes(written, 0);
}

}  // namespace conform::plan
