#pragma once

#include <string>
#include <vector>

#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

/// The state migrations registered for checkpoints or for sessions (pipeline-utilities §10.12).
class Migrations {
 public:
  /// `owner` is `checkpoint` or `session`: it starts the categories of the errors.
  Migrations(const Json& registered, std::string owner);

  /// Throws `chain_ambiguous` if two migrations join the same versions.
  void check_registration() const;

  /// The one shortest chain between two versions. Throws `missing` or `chain_ambiguous`.
  std::vector<const Json*> resolve(const std::string& from, const std::string& to) const;

  /// Takes a state from one version to another. Throws as `resolve` does, or `failed`.
  Json migrate(Json state, const std::string& from, const std::string& to, Context context) const;

 private:
  Error error(const std::string& kind, const std::string& problem, const std::string& from,
              const std::string& to) const;

  const Json& registered_;
  std::string owner_;
};

}  // namespace conform::reference
