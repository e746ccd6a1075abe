#include "reports/tree.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "harness/base/text.hpp"

namespace conform::reports {
namespace {

/// Levels of indentation that fit beside a label. Deeper lines show only their innermost ones.
constexpr std::size_t most_levels = 12;
constexpr std::size_t longest_label = 120;

struct Marking {
  char sign;
  Tone tone;
  std::string_view remark;
};

/// In the order of `TreeLine::Mark`.
constexpr std::array<Marking, 6> markings{{{' ', Tone::plain, ""},
                                           {'~', Tone::warning, "differs"},
                                           {'-', Tone::bad, "missing"},
                                           {'+', Tone::warning, "not expected"},
                                           {'-', Tone::bad, "expected here"},
                                           {'+', Tone::warning, "observed here"}}};

/// Keeps the marked lines and up to `ancestry` of the ancestors of each. A line that counts them
/// stands for each run of the others.
std::vector<TreeLine> folded(const std::vector<TreeLine>& tree, std::size_t ancestry) {
  std::vector<bool> kept(tree.size());
  std::vector<std::size_t> path;
  for (std::size_t index = 0; index < tree.size(); ++index) {
    while (!path.empty() && tree[path.back()].depth >= tree[index].depth) {
      path.pop_back();
    }
    path.push_back(index);
    if (tree[index].mark != TreeLine::Mark::same) {
      for (std::size_t up = 0; up < path.size() && up <= ancestry; ++up) {
        kept[path[path.size() - 1 - up]] = true;
      }
    }
  }
  std::vector<TreeLine> lines;
  for (std::size_t first = 0, end = 1; first < tree.size(); first = end++) {
    while (!kept[first] && end < tree.size() && !kept[end] &&
           tree[end].depth >= tree[first].depth) {
      ++end;
    }
    lines.push_back(tree[first]);
    if (end - first > 1) {
      lines.back().label =
          std::format("… {} {}", end - first,
                      tree[first].sides == TreeLine::Sides::expected ? "more" : "as expected");
    }
  }
  return lines;
}

}  // namespace

// It works upwards, to know which levels go on below.
std::vector<std::string> branches(const std::vector<TreeLine>& tree) {
  std::vector<std::string> drawn(tree.size());
  std::vector<bool> goes_on;
  for (std::size_t index = tree.size(); index-- > 0;) {
    const auto depth = static_cast<std::size_t>(std::max(tree[index].depth, 0));
    goes_on.resize(depth + 1);
    const std::size_t outermost = depth > most_levels ? depth - most_levels + 1 : 1;
    drawn[index] = outermost > 1 ? std::format("({} deep) ", depth) : "";
    for (std::size_t level = outermost; level < depth; ++level) {
      drawn[index] += goes_on[level] ? "│  " : "   ";
    }
    if (depth > 0) {
      drawn[index] += goes_on[depth] ? "├─ " : "└─ ";
    }
    goes_on[depth] = true;
  }
  return drawn;
}

void draw_tree(const TreeDrawing& tree, std::size_t room, Lines& lines) {
  std::vector<TreeLine> shown = tree.lines;
  for (const std::size_t ancestry : {most_levels, std::size_t{1}}) {
    if (shown.size() > room) {
      shown = folded(tree.lines, ancestry);
    }
  }
  const std::vector<std::string> prefixes = branches(shown);
  lines.emplace_back(Tone::quiet, std::format("  {} (- expected, + observed)", tree.title));
  for (std::size_t index = 0; index < std::min(shown.size(), room); ++index) {
    const TreeLine& line = shown[index];
    const Marking& marking = markings.at(static_cast<std::size_t>(line.mark));
    const char sign = line.sides == TreeLine::Sides::expected ? '-' : marking.sign;
    std::string text =
        std::format("  {} {}{}", sign, prefixes[index], abridged(line.label, longest_label));
    if (!marking.remark.empty()) {
      text += std::format("   ← {}", marking.remark);
      text += line.line > 0 ? std::format(" (line {})", line.line) : "";
    }
    lines.emplace_back(marking.tone, text);
  }
  if (shown.size() > room) {
    lines.emplace_back(Tone::quiet, std::format("    … and {} more lines", shown.size() - room));
  }
}

}  // namespace conform::reports
