#pragma once

#include <optional>
#include <string_view>

#include "adapter/reference/runtime/event.hpp"

namespace conform::observability {

/// One attempt of a provider call, or one execution of a tool, as its typed event reports it.
struct Call {
  enum class Kind { llm, embedding, rerank, tool };

  /// Nothing for an event of any other type.
  static std::optional<Kind> kind_of(const reference::TypedEvent& event);
  static std::optional<Call> of(const reference::Event& event);

  /// Null for a field that is not set.
  const Json& operator[](std::string_view field) const { return member(fields, field); }

  Kind kind = Kind::llm;
  bool failed = false;
  bool retried = false;  ///< Call-level retry caught its failure, so the call did not end with it.
  Json fields;           ///< The event's, with what is particular to this attempt laid over them.
  reference::Timestamp start;
  reference::Timestamp end;
};

}  // namespace conform::observability
