#pragma once

#include <map>
#include <string>
#include <vector>

namespace conform {

/// Environment variables, by name.
using Variables = std::map<std::string, std::string>;

/// Empty if it is not set.
std::string value_of(const Variables& variables, const std::string& name);

/// A variable such as `no_proxy`, which may also be spelt in capitals.
std::string proxy_setting(const Variables& variables, const std::string& name);

/// Whether the name of a variable or host fits a pattern, in which `*` stands for any text.
bool matches_any(const std::vector<std::string>& patterns, const std::string& name);

/// The variables that this process was started with.
const Variables& inherited_environment();

/// Changes HOME for this process, but not for those it starts. libjq reads `~/.jq` into every
/// query, where it could redefine what claims rely on. Call it before any thread starts.
void hide_home_folder();

}  // namespace conform
