#include "harness/run/inventory.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "harness/fixture/case.hpp"

namespace conform::run {
namespace {

std::vector<std::filesystem::path> fixtures_in(const std::vector<std::filesystem::path>& paths,
                                               const std::vector<std::filesystem::path>& others) {
  std::vector<std::filesystem::path> found = fixture::discover(paths);
  std::erase_if(found, [&](const std::filesystem::path& file) {
    return std::ranges::any_of(others, [&](const std::filesystem::path& other) {
      std::error_code missing;
      return file.filename() == other.filename() &&
             std::filesystem::equivalent(file, other, missing);
    });
  });
  return found;
}

[[noreturn]] void refuse_empty_path(const std::filesystem::path& path) {
  throw std::runtime_error(std::format(
      "no case selected from {}: it holds no fixture in a *.yaml or *.yml file", path.string()));
}

}  // namespace

Inventory::Inventory(const std::vector<std::filesystem::path>& paths,
                     const std::vector<std::filesystem::path>& others) {
  for (const std::filesystem::path& path : fixtures_in(paths, others)) {
    files.push_back({path, fixture::suite_of(path) + "." + path.stem().string()});
    by_fixture_name.emplace(files.back().fixture_name, files.size() - 1);
  }
  // The other paths must not pass the gate for one such as a submodule that is not checked out.
  for (const std::filesystem::path& path : paths) {
    if (files.empty() || (paths.size() > 1 && fixture::discover({path}).empty())) {
      refuse_empty_path(path);
    }
  }
}

}  // namespace conform::run
