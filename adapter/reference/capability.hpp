#pragma once

#include <map>
#include <string>
#include <vector>

namespace conform::reference {

class Engine;

/// How the engine names itself, in the handshake and in its telemetry.
inline constexpr const char* engine_name = "conform-reference";
inline constexpr const char* engine_version = CONFORM_VERSION;

/// One part of the spec, as a folder adds it to the engine.
struct Capability {
  std::vector<std::string> features;     ///< The plan features that it supports.
  std::map<std::string, bool> declared;  ///< What `requires_capability` can ask about.
  /// Called for every plan, to read its sections and add to `engine.extensions()`. It should do
  /// nothing costly for a plan that does not use it.
  void (*install)(Engine& engine) = nullptr;
};

// Each is defined in `capability.cpp` of the folder of its name.
Capability graph_capability();
Capability pipeline_capability();
Capability checkpoint_capability();
Capability sessions_capability();
Capability suspension_capability();
Capability observability_capability();
Capability langfuse_capability();
Capability prompts_capability();
Capability llm_capability();
Capability tools_capability();
Capability retrieval_capability();
Capability harness_capability();
Capability ensemble_capability();

}  // namespace conform::reference
