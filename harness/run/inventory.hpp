#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace conform::run {

/// The files of a run and the cases in them, whether or not those were selected.
struct Inventory {
  struct File {
    std::filesystem::path path;
    std::string fixture_name;
    /// Empty for a file that has not been loaded, or could not be.
    std::set<std::string> cases;
  };

  std::vector<File> files;
  /// Indexes into `files`. Two folders of one name can give two files the same `<suite>.<stem>`.
  std::multimap<std::string, std::size_t> by_fixture_name;

  /// Passes over `others`, the run's own YAML files of other kinds. Throws if a path gives no file.
  Inventory(const std::vector<std::filesystem::path>& paths,
            const std::vector<std::filesystem::path>& others);

  [[nodiscard]] bool has_twins(const std::string& fixture_name) const {
    return by_fixture_name.count(fixture_name) > 1;
  }
};

}  // namespace conform::run
