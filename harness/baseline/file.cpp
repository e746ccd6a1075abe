#include "harness/baseline/file.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <span>

#include <absl/strings/str_replace.h>

#include "harness/base/text.hpp"
#include "harness/fixture/patterns.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/fixture/yaml_edit.hpp"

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

bool is_comment_or_blank(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\r\n");
  return first == std::string::npos || line[first] == '#';
}

/// Edits a file's text line by line, supposing that `entries` is a block list.
class Splicer {
 public:
  explicit Splicer(const BaselineFile& file) : file_(file) {
    for (std::string_view rest = file.text; !rest.empty();
         rest.remove_prefix(lines_.back().size())) {
      lines_.push_back(rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1));
    }
    for (const BaselineEntry& entry : file.entries) {
      std::size_t line = std::min<std::size_t>(entry.position.line, lines_.size()) - 1;
      while (line > 0 && !RE2::PartialMatch(lines_[line], R"(^ *-\s)")) {
        --line;
      }
      starts_.push_back(line);
    }
    indent_ = starts_.empty() ? 2 : lines_[starts_[0]].find_first_not_of(' ');
    const auto is_end_marker = [](std::string_view line) { return line.starts_with("..."); };
    starts_.push_back(file.next_key_line > 0
                          ? file.next_key_line - 1
                          : std::ranges::find_if(lines_, is_end_marker) - lines_.begin());
  }

  std::string text_with(const std::vector<Json>& revised) {
    const std::size_t count = file_.entries.size();
    std::string text = part(0, start_of_comments(starts_[0]));
    if (count == 0) {
      RE2::Replace(&text, R"((?m)^(entries:) *(?:\[ *\]|null|~))", R"(\1)");
    }
    for (std::size_t index = 0; index < count; ++index) {
      const std::string own = part(starts_[index], start_of_comments(starts_[index + 1]));
      const bool stays = revised[index] == file_.written[index] && !uses_lost_anchor(own);
      if (!stays) {
        lose_anchors(own);
      }
      if (!revised[index].is_null()) {
        text += part(start_of_comments(starts_[index]), starts_[index]);
        text += stays ? own : new_text(revised[index]);
      }
    }
    for (const Json& added : std::span(revised).subspan(count)) {
      text += (text.ends_with('\n') ? "" : fixture::line_end_of(file_.text)) + new_text(added);
    }
    return text + part(start_of_comments(starts_[count]), lines_.size());
  }

 private:
  [[nodiscard]] std::string part(std::size_t from, std::size_t to) const {
    std::string text;
    for (std::size_t line = from; line < std::min(to, lines_.size()); ++line) {
      text += lines_[line];
    }
    return text;
  }

  /// The first of the comments and blank lines that lead up to a line. A comment that is indented
  /// further than the entries belongs to the entry above it.
  [[nodiscard]] std::size_t start_of_comments(std::size_t line) const {
    const auto leads = [&](std::string_view text) {
      return is_comment_or_blank(text) &&
             (text.find('#') <= indent_ || text.find('#') > text.size());
    };
    line = std::min(line, lines_.size());
    while (line > 0 && leads(lines_[line - 1])) {
      --line;
    }
    return line;
  }

  [[nodiscard]] std::string new_text(const Json& entry) const {
    return absl::StrReplaceAll(entry_text(entry, std::string(indent_, ' ')),
                               {{"\n", fixture::line_end_of(file_.text)}});
  }

  void lose_anchors(std::string_view text) {
    static const RE2 anchor(R"(&([^\s,\[\]{}]+))");
    for (std::string name; RE2::FindAndConsume(&text, anchor, &name);) {
      lost_anchors_.insert(name);
    }
  }

  [[nodiscard]] bool uses_lost_anchor(std::string_view text) const {
    static const RE2 alias(R"(\*([^\s,\[\]{}]+))");
    for (std::string name; RE2::FindAndConsume(&text, alias, &name);) {
      if (lost_anchors_.contains(name)) {
        return true;
      }
    }
    return false;
  }

  const BaselineFile& file_;
  /// With their ends.
  std::vector<std::string_view> lines_;
  /// The index of each entry's first line, and then that of the line after the list.
  std::vector<std::size_t> starts_;
  std::size_t indent_ = 0;
  /// Those of the entries that were removed or written anew.
  std::set<std::string> lost_anchors_;
};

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
  std::string spliced = Splicer(*this).text_with(revised);
  if (holds_entries(spliced, kept)) {
    return spliced;
  }
  // The file is new, or is in flow style, so only its opening comment can be kept.
  const std::vector<std::string> lines = split_lines(text);
  std::string fresh =
      joined_lines({lines.begin(), std::ranges::find_if_not(lines, is_comment_or_blank)});
  fresh += std::format("format: {}\nentries:\n", baseline_format);
  for (const Json& entry : kept) {
    fresh += entry_text(entry, "  ");
  }
  return absl::StrReplaceAll(fresh, {{"\n", fixture::line_end_of(text)}});
}

BaselineFile parse_baseline(const std::string& path, const std::string& text) {
  BaselineFile file{path, text};
  if (std::ranges::all_of(split_lines(text), is_comment_or_blank)) {
    return file;
  }
  try {
    const fixture::Node root = fixture::parse_yaml(text);
    check_baseline_root(root);
    fixture::PatternBudget().charge(root);
    if (root.children.size() > 1 && root.children.front().key == "entries") {
      file.next_key_line = root.children.back().position.line;
    }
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
