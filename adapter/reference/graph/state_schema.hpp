#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapter/reference/graph/reducer.hpp"
#include "adapter/reference/runtime/event.hpp"
#include "adapter/reference/runtime/update.hpp"

namespace conform::reference {

struct Field {
  std::string name;
  Json type;                    ///< In the protocol's form.
  std::optional<Json> initial;  ///< The default. A field without one is required.
  Reducer reducer;

  /// Whether a value has the field's type. A field whose default is null is optional.
  bool admits(const Json& value) const;
};

/// The typed fields of one graph's state (graph-engine §2).
class StateSchema {
 public:
  /// Throws the compile errors that concern reducers.
  explicit StateSchema(const Json& fields);

  const std::vector<Field>& fields() const { return fields_; }
  /// Null if it is not declared.
  const Field* find(std::string_view name) const;

  /// The given values, and defaults for the rest. Throws `state_validation_error`.
  Snapshot instantiate(const Json& values) const;
  /// The members of `values` that are declared fields.
  Json declared_part(const Json& values) const;
  /// The state after `node`'s update. Throws `reducer_error` or `state_validation_error`.
  Snapshot merge(const Snapshot& state, const Update& update, const std::string& node) const;

 private:
  std::vector<Field> fields_;
};

/// One of the runtime errors of graph-engine §4, attributed to a node and with the state to
/// recover.
Error graph_error(std::string type, std::string category, const std::string& message,
                  const std::string& node, const Json& state, ErrorPtr cause);

}  // namespace conform::reference
