#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {

/// The texts of a `never_exported` list, each also as JSON, Python and URLs escape it.
class Secrets {
 public:
  Secrets() = default;
  /// Throws fixture::Error for an entry that is no text, or empty.
  explicit Secrets(const fixture::Node& list);

  [[nodiscard]] std::size_t size() const { return spellings_.size(); }

  /// Whether a key or a value holds the entry. `where` gets the keys that lead to it.
  bool find(std::size_t entry, const Json& value, std::string& where) const;

  /// Where one action of a view has exported them, if it has. A leak is named by the entry's place
  /// in the list, so that a report does not repeat the secret.
  [[nodiscard]] std::optional<std::string> leaks_in(const Json& action) const;

  /// The text with `[never_exported N]` in place of each entry.
  [[nodiscard]] std::string hidden_in(std::string text) const;

  /// Does the same to the texts, keys and numbers of a value.
  void hide_in_value(Json& value) const;

 private:
  [[nodiscard]] bool occurs(std::size_t entry, std::string_view text) const;

  std::vector<std::vector<std::string>> spellings_;
};

/// The comparison of `never_exported`, and what its mismatch says was expected.
inline constexpr std::string_view no_secret_wanted = "none of the texts";
std::optional<std::string> never_exported(const Reading& reading);

}  // namespace conform::judge
