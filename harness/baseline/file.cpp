#include "harness/baseline/file.hpp"

#include <algorithm>
#include <format>
#include <span>

#include "harness/base/text.hpp"
#include "harness/fixture/yaml.hpp"

namespace conform {
namespace {

std::string joined_lines(std::span<const std::string> lines, std::string_view indent = {}) {
  std::string text;
  for (const std::string& line : lines) {
    text += std::format("{}{}\n", line.empty() ? "" : indent, line);
  }
  return text;
}

/// A key a line and a mismatch a line, however short the entry is, since people go on to edit it.
std::string entry_text(const Json& entry, std::string_view indent) {
  std::string text;
  for (const auto& [key, value] : entry.items()) {
    text += value.is_array()
                ? key + ":\n" + joined_lines(split_lines(fixture::yaml_text(value)), "  ")
                : fixture::yaml_text({{key, value}});
  }
  return joined_lines(split_lines(text), std::format("{}  ", indent))
      .replace(indent.size(), 1, "-");
}

bool is_comment_or_blank(const std::string& line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first == std::string::npos || line[first] == '#';
}

/// The index of the first of the comments and blank lines that lead up to a line.
std::size_t start_of_comments(const std::vector<std::string>& lines, std::size_t line) {
  while (line > 0 && is_comment_or_blank(lines[line - 1])) {
    --line;
  }
  return line;
}

/// Edits the text line by line, supposing that `entries` is a block list at its end.
std::string spliced_text(const BaselineFile& file, const std::vector<Json>& revised) {
  const std::vector<std::string> lines = split_lines(file.text);
  const auto part = [&](std::size_t from, std::size_t to) {
    return joined_lines(std::span(lines).subspan(from, std::max(from, to) - from));
  };
  std::vector<std::size_t> starts;
  starts.reserve(file.entries.size() + 1);
  for (const BaselineEntry& entry : file.entries) {
    starts.push_back(std::min<std::size_t>(entry.position.line, lines.size()) - 1);
  }
  const std::string indent(
      starts.empty() ? 2 : std::min(lines[starts[0]].find('-'), lines[starts[0]].size()), ' ');
  starts.push_back(lines.size());

  std::string text = part(0, start_of_comments(lines, starts[0]));
  for (std::size_t index = 0; index < file.entries.size(); ++index) {
    if (!revised[index].is_null()) {
      text += part(start_of_comments(lines, starts[index]), starts[index]);
      text += revised[index] == file.written[index]
                  ? part(starts[index], start_of_comments(lines, starts[index + 1]))
                  : entry_text(revised[index], indent);
    }
  }
  text += part(start_of_comments(lines, lines.size()), lines.size());
  for (const Json& added : std::span(revised).subspan(file.entries.size())) {
    text += entry_text(added, indent);
  }
  return text;
}

bool holds_entries(const std::string& text, const std::vector<Json>& entries) {
  try {
    return !text.empty() && parse_baseline("", text).written == entries;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void check_baseline_root(const fixture::Node& root) {
  const fixture::Node* format = root.peek("format");
  if (format == nullptr || format->scalar != baseline_format) {
    (format == nullptr ? root : *format)
        .reject(std::format("this conform reads baselines with `format: {}`", baseline_format));
  }
  for (const fixture::Node& written : root.children) {
    if (written.key != "format" && (written.key != "entries" || written.is_map())) {
      written.reject("a baseline has `format`, a list of `entries`, and nothing else");
    }
  }
}

}  // namespace

std::string BaselineFile::text_with(const std::vector<Json>& revised) const {
  std::vector<Json> kept = revised;
  std::erase(kept, nullptr);
  std::string spliced = spliced_text(*this, revised);
  if (holds_entries(spliced, kept)) {
    return spliced;
  }
  // The file is new, or uses flow style or anchors, so only its opening comment can be kept.
  const std::vector<std::string> lines = split_lines(text);
  std::string fresh =
      joined_lines({lines.begin(), std::ranges::find_if_not(lines, is_comment_or_blank)});
  fresh += std::format("format: {}\nentries:\n", baseline_format);
  for (const Json& entry : kept) {
    fresh += entry_text(entry, "  ");
  }
  return fresh;
}

BaselineFile parse_baseline(const std::string& path, const std::string& text) {
  BaselineFile file{path, text};
  if (std::ranges::all_of(split_lines(text), is_comment_or_blank)) {
    return file;
  }
  try {
    const fixture::Node root = fixture::parse_yaml(text);
    check_baseline_root(root);
    for (const fixture::Node& written : root.items("entries")) {
      file.entries.push_back(read_entry(written, path));
      file.written.push_back(written.json());
    }
  } catch (const fixture::Error& error) {
    throw std::runtime_error(std::format("{}:{}:{}: {}", path, error.position.line,
                                         error.position.column, error.what()));
  }
  return file;
}

}  // namespace conform
