#pragma once

#include <filesystem>
#include <string_view>

namespace conform {

/// Gives a file new content, so that a reader sees all of the old or all of the new. Makes missing
/// folders, follows a link, and keeps the file's permissions. A device or pipe is simply written
/// to. Throws std::runtime_error, naming the file.
void replace_file(const std::filesystem::path& file, std::string_view content);

}  // namespace conform
