#include "harness/run/inventory.hpp"

#include "harness/fixture/case.hpp"

namespace conform::run {

Inventory::Inventory(const std::vector<std::filesystem::path>& paths) {
  for (const std::filesystem::path& path : fixture::discover(paths)) {
    files.push_back({path, fixture::suite_of(path) + "." + path.stem().string()});
    by_fixture_name.emplace(files.back().fixture_name, files.size() - 1);
  }
}

}  // namespace conform::run
