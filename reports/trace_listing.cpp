#include "reports/trace_listing.hpp"

#include <format>

#include <absl/strings/str_replace.h>

#include "reports/tree.hpp"

namespace conform::reports {
namespace {

std::string duration_text(const Bar& bar) {
  const double milliseconds = bar.end_ms - bar.start_ms;
  if (bar.unended) {
    return "never ended";
  }
  return milliseconds < 1000 ? std::format("{:.2f} ms", milliseconds)
                             : std::format("{:.2f} s", milliseconds / 1000);
}

void list_attributes(const std::vector<ShownAttribute>& attributes, const std::string& indent,
                     Lines& lines) {
  for (const auto& [key, text] : attributes) {
    lines.emplace_back(Tone::quiet, std::format("{}{}: {}", indent, key, text));
  }
}

void list_timeline(const Timeline& timeline, std::string_view heading, bool with_attributes,
                   Lines& lines) {
  std::vector<TreeLine> tree;
  tree.reserve(timeline.bars.size());
  for (const Bar& bar : timeline.bars) {
    tree.push_back({.depth = bar.depth});
  }
  const std::vector<std::string> prefixes = branches(tree);
  for (std::size_t index = 0; index < tree.size(); ++index) {
    const Bar& bar = timeline.bars[index];
    if (!bar.trace.empty()) {
      lines.emplace_back(Tone::strong, std::format("{} {}", heading, bar.trace));
    }
    lines.emplace_back(
        bar.failed ? Tone::bad : (bar.unended ? Tone::warning : Tone::plain),
        std::format("{}{}  {}  {}{}{}{}", prefixes[index], bar.name, duration_text(bar), bar.detail,
                    bar.failed && bar.detail != "ERROR" ? " ERROR" : "",
                    bar.summary.empty() ? "" : "  ", bar.summary));
    if (with_attributes) {
      const bool has_children = index + 1 < tree.size() && tree[index + 1].depth > bar.depth;
      const std::string indent =
          absl::StrReplaceAll(prefixes[index], {{"├─", "│ "}, {"└─", "  "}}) +
          (has_children ? "│   " : "    ");
      list_attributes(bar.attributes, indent, lines);
      for (const ShownEvent& event : bar.events) {
        lines.emplace_back(Tone::quiet, std::format("{}event {}, after {:.2f} ms", indent,
                                                    event.name, event.time_ms - bar.start_ms));
        list_attributes(event.attributes, indent + "  ", lines);
      }
    }
  }
}

}  // namespace

Lines trace_listing(const CaseResult& result, bool with_attributes) {
  Lines lines;
  list_timeline(result.spans, "Trace", with_attributes, lines);
  list_timeline(result.observations, "Langfuse trace", with_attributes, lines);
  return lines;
}

}  // namespace conform::reports
