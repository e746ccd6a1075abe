#include "harness/base/replace_file.hpp"

#include <cerrno>
#include <format>
#include <fstream>
#include <system_error>

#include <unistd.h>

namespace conform {
namespace {

namespace fs = std::filesystem;

void write_content(const fs::path& file, std::string_view content, std::ios::openmode mode) {
  std::ofstream stream(file, std::ios::binary | mode);
  stream << content;
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace

void replace_file(const fs::path& file, std::string_view content) {
  fs::path draft;
  try {
    const fs::file_status status = fs::status(file);
    // /dev/stdout may lead to a regular file, which the shell holds open.
    if ((fs::exists(status) && !fs::is_regular_file(status)) || file.parent_path() == "/dev") {
      write_content(file, content, std::ios::app);
      return;
    }
    const fs::path target = fs::weakly_canonical(fs::absolute(file));
    fs::create_directories(target.parent_path());
    draft = target.parent_path() /
            std::format(".conform-{}-{:x}.tmp", getpid(), fs::hash_value(target));
    write_content(draft, content, std::ios::trunc);
    if (fs::exists(status)) {
      fs::permissions(draft, status.permissions());
    }
    fs::rename(draft, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw std::runtime_error(
        std::format("cannot write {}: {}", file.string(), error.code().message()));
  }
}

}  // namespace conform
