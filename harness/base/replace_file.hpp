#pragma once

#include <filesystem>
#include <string_view>

namespace conform {

/// Whether the path is a device, a pipe or an open descriptor, which can only be added to.
bool is_stream(const std::filesystem::path& file);

/// Whether writing the file would lose what conform did not write: it is no stream, is not empty,
/// and its first kilobyte does not match `own_start`, an RE2 pattern.
bool is_someone_elses(const std::filesystem::path& file, std::string_view own_start);

/// Throws std::runtime_error, naming the file.
void append_to_file(const std::filesystem::path& file, std::string_view content);

/// Gives a file new content, so that a reader sees all of the old or all of the new. Makes missing
/// folders, follows a link, and keeps the file's permissions. A stream is added to.
/// Throws std::runtime_error, naming the file.
void replace_file(const std::filesystem::path& file, std::string_view content);

}  // namespace conform
