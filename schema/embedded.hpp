#pragma once

#include <string_view>
#include <vector>

namespace conform::schema {

/// A data file that was built into the binary. The text of a YAML file is its JSON equivalent.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// The files whose path from the project's root starts with `prefix`, in order of path.
std::vector<EmbeddedFile> embedded_files(std::string_view prefix);

}  // namespace conform::schema
