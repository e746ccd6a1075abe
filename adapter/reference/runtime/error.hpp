#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/runtime/task.hpp"

namespace conform::reference {

struct Error;
using ErrorPtr = std::shared_ptr<const Error>;

/// A failure of the program under test: what a node, a provider or the engine raises, and what
/// middleware may catch. Thrown by value, and never subclassed.
struct Error final : std::exception {
  /// `category` is empty for an error that has none. `fields` are the spec's structured fields.
  Error(std::string type, std::string category, std::string message, Json fields = Json::object(),
        ErrorPtr cause = nullptr);

  const char* what() const noexcept override { return message.c_str(); }

  /// Whether retry's default classifier accepts it: by its own category, or for a carrier by that
  /// of its direct cause (pipeline-utilities §6.1).
  bool is_transient() const;
  /// The outermost link that is no carrier and has a category; else the outermost that is no
  /// carrier; else this one (pipeline-utilities §6.4).
  const Error& derived() const;

  std::string type;  ///< The class name, as in `ValueError` or `ProviderRateLimit`.
  std::string category;
  std::string message;
  Json fields;
  ErrorPtr cause;
  bool carrier = false;     ///< A `node_exception`, or a subtype of it, that wraps a failure.
  bool transient = false;   ///< Marked as worth retrying, whatever its category.
  bool from_graph = false;  ///< Already attributed to a node, so not to be wrapped again.
  std::optional<int> last_attempt;  ///< The attempt at which a retry gave up on it.
};

/// The protocol's form: `{type, category, message, <fields>, cause}`.
Json describe(const Error& error);

/// A plan that cannot be carried out, or that exceeds a limit. It ends the case as an adapter
/// error.
struct PlanError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Either a task's value or the `Error` that it raised.
template <class T>
struct Caught {
  std::optional<T> value;
  ErrorPtr error;
};

/// Catches an `Error` as a value, for handlers that need to `co_await`.
template <class T>
Task<Caught<T>> caught(Task<T> task) {
  Caught<T> outcome;
  try {
    outcome.value.emplace(co_await task);
  } catch (const Error& error) {
    outcome.error = std::make_shared<const Error>(error);
  }
  co_return outcome;
}

/// The same for a task without a value: null when it succeeded.
Task<ErrorPtr> caught(Task<> task);

}  // namespace conform::reference
