#pragma once

#include <map>
#include <string>

namespace conform {

/// Environment variables, by name.
using Variables = std::map<std::string, std::string>;

/// The variables that this process was started with.
const Variables& inherited_environment();

/// Changes HOME for this process, but not for those it starts. libjq reads `~/.jq` into every
/// query, where it could redefine what claims rely on. Call it before any thread starts.
void hide_home_folder();

}  // namespace conform
