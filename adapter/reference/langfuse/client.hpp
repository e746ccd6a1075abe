#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "adapter/reference/observability/otel_sdk.hpp"

namespace conform::reference {

/// The tracer provider that a Langfuse client emits through.
struct ProviderBinding {
  /// Whether the application's exporters see what passes through it.
  bool shared = false;
  /// Null when nothing exports from it.
  observability::Tracer* tracer = nullptr;
};

/// A provider-faithful Langfuse client (conformance-adapter §6.4). It records traces and
/// observations, and like the SDKs emits them as spans through its provider. Ids are hex, and
/// fields have the names of Langfuse's export.
class LangfuseClient {
 public:
  explicit LangfuseClient(ProviderBinding binding) : binding_(binding) {}

  [[nodiscard]] const ProviderBinding& binding() const { return binding_; }

  /// Makes the trace if it is new. Here and below, null fields are left alone and `metadata` is
  /// merged.
  void update_trace(const std::string& trace_id, const Json& fields);
  /// Emits the spans of the trace's ended observations, which then carry its final fields.
  void end_trace(const std::string& trace_id);

  /// Returns the new observation's number.
  std::size_t start_observation(const std::string& trace_id, std::optional<std::size_t> parent,
                                Timestamp time, const Json& fields);
  void update_observation(std::size_t number, const Json& fields);
  void end_observation(std::size_t number, Timestamp time);
  /// Appends to a list in an observation's metadata.
  void append_metadata(std::size_t number, const std::string& key, Json item);

  /// A result's `langfuse`: what was made or changed since the last call.
  Json take_changes();

 private:
  struct Observation {
    std::string trace_id;
    std::optional<std::size_t> parent;
    Timestamp start;
    std::optional<Timestamp> end;
    Json fields;
    bool changed = true;
    bool emitted = false;
  };
  struct Trace {
    Json fields;
    std::vector<std::size_t> observations;
    bool changed = false;
  };

  Trace& change_trace(const std::string& trace_id);
  Observation& change_observation(std::size_t number);
  [[nodiscard]] Json exported(std::size_t number) const;
  void emit(std::size_t number, const Trace& trace) const;

  ProviderBinding binding_;
  std::map<std::string, Trace> traces_;
  std::vector<std::string> changed_traces_;
  std::vector<Observation> observations_;
};

/// What the SDKs keep for one credential: the first construction binds the client, and a later one
/// gets that client whatever provider it asks for.
class LangfuseCredential {
 public:
  LangfuseClient& construct(ProviderBinding binding) {
    return client_ ? *client_ : client_.emplace(binding);
  }

 private:
  std::optional<LangfuseClient> client_;
};

}  // namespace conform::reference
