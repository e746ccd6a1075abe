// Build tool: `conform_embed OUTPUT FILE...` writes the definition of `schema::embedded_files`.
// YAML is stored as JSON, which parses ten times faster at start-up.

#include <fstream>
#include <iostream>
#include <span>

#include "harness/fixture/yaml.hpp"

namespace {

std::string stored_text(const std::filesystem::path& path) {
  if (path.extension() == ".yaml") {
    return conform::json_text(conform::fixture::read_yaml(path).json());
  }
  return conform::fixture::read_text(path);
}

}  // namespace

int main(int count, char** arguments) {
  std::string source = R"(#include "schema/embedded.hpp"
namespace conform::schema {
std::vector<EmbeddedFile> embedded_files(std::string_view prefix) {
  std::vector<EmbeddedFile> files = {
)";
  for (const std::string path : std::span(arguments, count).subspan(2)) {
    try {
      const std::string text = stored_text(path);
      source += "{\"" + path + "\", {R\"embedded(" + text + ")embedded\", " +
                std::to_string(text.size()) + "}},\n";
    } catch (const conform::fixture::Error& error) {
      std::cerr << error.located(path) << '\n';
      return 1;
    }
  }
  source += R"(};
  std::erase_if(files, [&](const auto& file) { return !file.path.starts_with(prefix); });
  return files;
}
}
)";
  return (std::ofstream(arguments[1]) << source << std::flush) ? 0 : 1;
}
