#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <re2/re2.h>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/results/results.hpp"

namespace conform::judge {

/// Texts that nothing may quote, each in any of its encodings: the entries of `never_exported`, and
/// the keys in a command line.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const fixture::Node& list) { add_list(list); }

  /// Those of a list that may be faulty, with what a command gives to their variables. They are
  /// only for hiding.
  static Secrets to_hide(const fixture::Node& list, const std::vector<std::string>& words);

  /// Adds the entries of a `never_exported`, and reads the environment variables that they name.
  /// Throws fixture::Error, which quotes no entry, for one that could never be found.
  void add_list(const fixture::Node& list);
  /// Adds every such list in a case.
  void add_lists_below(const fixture::Node& node);
  /// Adds the keys in a program's arguments, to be hidden. What they give to a variable that an
  /// entry names is looked for too. To look for entries, add their lists first.
  void add_command(const std::vector<std::string>& words);

  /// How many entries are looked for.
  [[nodiscard]] std::size_t size() const;

  /// Whether a key or a value holds the entry. `where` gets the keys that lead to it.
  bool find(std::size_t entry, const Json& value, std::string& where) const;

  /// Where one action of a view has exported them, if it has. A leak is named by the entry's place
  /// in the list, so that a report does not repeat the secret.
  [[nodiscard]] std::optional<std::string> leaks_in(const Json& action) const;

  /// The text with `[never_exported N]` in place of each entry.
  [[nodiscard]] std::string hidden_in(std::string text) const;

  /// Does the same to the texts, keys and numbers of a value.
  void hide_in_value(Json& value) const;
  /// Does the same to all that reports show of a case.
  void hide_in_result(CaseResult& result) const;

 private:
  struct Entry {
    std::string label;
    /// The environment variable that it was read from, or empty.
    std::string variable;
    std::vector<std::string> texts;
    std::shared_ptr<const RE2> pattern;

    [[nodiscard]] bool is_in(std::string_view text) const;
    void hide_in(std::string& text) const;
  };

  std::vector<Entry> entries_;
};

/// The comparison of `never_exported`, and what its mismatch says was expected.
inline constexpr std::string_view no_secret_wanted = "none of the texts";
std::optional<std::string> never_exported(const Reading& reading);

}  // namespace conform::judge
