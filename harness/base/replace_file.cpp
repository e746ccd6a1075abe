#include "harness/base/replace_file.hpp"

#include <cerrno>
#include <format>
#include <fstream>
#include <string>
#include <system_error>

#include <re2/re2.h>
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

[[noreturn]] void cannot_write(const fs::path& file, const std::system_error& error) {
  throw std::runtime_error(
      std::format("cannot write {}: {}", file.string(), error.code().message()));
}

}  // namespace

bool is_stream(const fs::path& file) {
  // /dev/stdout and /dev/fd/3 may lead to a regular file, which the shell holds open.
  const fs::path folder = file.parent_path();
  std::error_code absent;
  return folder == "/dev" || folder == "/dev/fd" || folder == "/proc/self/fd" ||
         fs::is_other(fs::status(file, absent));
}

bool is_someone_elses(const fs::path& file, std::string_view own_start) {
  constexpr std::size_t telling_bytes = 1024;
  if (is_stream(file) || !fs::exists(file) || (!fs::is_directory(file) && fs::is_empty(file))) {
    return false;
  }
  std::string start(telling_bytes, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return !RE2::PartialMatch(start, RE2(own_start));
}

void append_to_file(const fs::path& file, std::string_view content) {
  try {
    write_content(file, content, std::ios::app);
  } catch (const std::system_error& error) {
    cannot_write(file, error);
  }
}

void replace_file(const fs::path& file, std::string_view content) {
  if (is_stream(file)) {
    append_to_file(file, content);
    return;
  }
  fs::path draft;
  try {
    const fs::file_status status = fs::status(file);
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
    cannot_write(file, error);
  }
}

}  // namespace conform
