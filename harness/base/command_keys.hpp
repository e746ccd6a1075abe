#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace conform {

/// What reports show in place of a key that was given on a command line.
inline constexpr std::string_view hidden_key = "[hidden]";

/// A key, token or password in a command line. Both views are of the command's words.
struct CommandKey {
  /// The variable, option or header that it is given to, or empty if only its form tells.
  std::string_view name;
  std::string_view value;
};

/// The keys in a program's arguments, also in one that is itself a shell command. A key is known by
/// its name, as in `API_KEY=...` and `--token ...`, by a vendor's prefix, or as a URL's password.
std::vector<CommandKey> keys_in_command(const std::vector<std::string>& words);

/// What the arguments give to a variable, whatever its name. A value may be `$OTHER`, unexpanded.
std::vector<std::string_view> values_given_to(std::string_view variable,
                                              const std::vector<std::string>& words);

/// The words, or the shell command, with `hidden_key` in place of each key.
std::vector<std::string> without_keys(const std::vector<std::string>& words);
std::string without_keys(const std::string& shell_command);

}  // namespace conform
