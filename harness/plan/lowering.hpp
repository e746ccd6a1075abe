#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "harness/fixture/case.hpp"
#include "harness/mock/script.hpp"
#include "harness/plan/inference.hpp"

namespace conform::plan {

using fixture::Node;

struct Outline;

/// Says which actions the assertions of a mapping read.
struct Scope {
  const Node* holder = nullptr;
  /// One key of the holder, or empty for all its assertions that no other scope names.
  std::string key;
  std::vector<std::size_t> actions;
  /// The assertions must hold for each action by itself, not for the actions taken together.
  bool each = false;
};

/// A case as the adapter, the mock server and the judge need it.
struct Lowered {
  /// All that the adapter gets, but for `loopback`, which the runner adds.
  Json plan = Json::object();
  MockScript mocks;
  /// Whether the adapter will speak HTTP, so that the plan needs `loopback`.
  bool needs_loopback = false;
  std::set<std::string> features;
  std::map<std::string, bool> required_capabilities;
  std::vector<Scope> scopes;
  /// Actions whose raising is part of the scenario, though no assertion reads them.
  std::vector<std::size_t> may_raise;
  /// Those that lowering acted on.
  std::vector<Inference> inferences;
  /// A rough measure of how long a real engine sleeps, so that slow cases can start first.
  double sleep_ms = 0;
  /// What repeats of text and of calls add to the case as written.
  std::size_t generated_bytes = 0;
  /// What the trace is held to, in a portable case.
  std::shared_ptr<const Outline> outline;
};

/// The work in progress on one case. Each family of directives adds its part. While it lives,
/// the case holds no assertion, and `infers` is the only way to learn anything of them.
class Lowering : public Lowered {
 public:
  explicit Lowering(fixture::Case& fixture_case);

  const Node& source;
  /// Subgraphs declared at the root of a file with `cases`.
  const Node& declarations;

  void need(std::string_view feature) { features.emplace(feature); }

  /// Appends to the plan's actions and returns the index.
  std::size_t add_action(Json action);

  /// The assertions written directly in `holder` read these actions. The case's own assertions read
  /// every action unless a call says otherwise.
  void observe(const Node& holder, std::vector<std::size_t> actions, bool each = false);
  /// As above for one key, which need not be present.
  void observe(const Node& holder, std::string_view key, std::vector<std::size_t> actions);

  /// Whether the case's expectations imply this. If so, it is listed in `inferences`.
  bool infers(Inferred kind);

  /// The request model that the case expects, or an empty string. Call it only when the case binds
  /// no model itself.
  std::string expected_model();

  /// The section of the plan that `user` cannot do without, and that the key `source_key` makes.
  Json& section_for(const Node& user, const char* section, std::string_view source_key);

 private:
  void count_generated(const Node& cause, std::size_t bytes);
  void check_sizes(const Node& node);

  HiddenExpectations expectations_;
};

}  // namespace conform::plan
