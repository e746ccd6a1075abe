#include "harness/baseline/file.hpp"

#include <absl/strings/str_replace.h>
#include <catch2/catch_test_macros.hpp>

namespace conform {
namespace {

/// The text without its first entry, and with a new last one.
std::string rotated_entries(const std::string& text) {
  const BaselineFile file = parse_baseline("b.yaml", text);
  std::vector<Json> entries = file.written;
  if (!entries.empty()) {
    entries.front() = nullptr;
  }
  entries.push_back({{"feature", "new"}, {"reason", "r"}});
  return file.text_with(entries);
}

TEST_CASE("what does not change keeps its comments and line ends, in either order of keys") {
  const std::string gone = "  # goes\n  - {feature: a, reason: r}\n    # goes too\n";
  const std::string kept = "  # above\n  -\n    feature: b  # beside\n    reason: r\n    # below\n";
  const std::string added = "  - feature: new\n    reason: r\n";
  for (const char* end : {"\n", "\r\n"}) {
    const auto ended = [&](const std::string& text) {
      return absl::StrReplaceAll(text, {{"\n", end}});
    };
    for (const auto& [head, tail] : {std::pair{"# top\nformat: 1\nentries:\n", "# end\n"},
                                     {"---\nentries:  # all\n", "\n# last\nformat: 1"},
                                     {"format: 1\nentries:\n", "...\n"}}) {
      CHECK(rotated_entries(ended((head + gone).append(kept).append(tail))) ==
            ended((head + kept).append(added).append(tail)));
    }
  }
}

TEST_CASE("an empty list keeps its comments") {
  CHECK(rotated_entries("entries: []  # none\nformat: 1  # one\n") ==
        "entries:  # none\n  - feature: new\n    reason: r\nformat: 1  # one\n");
}

TEST_CASE("only the entries that used a removed anchor are written anew") {
  CHECK(rotated_entries("format: 1\nentries:\n- {feature: a, reason: &why mine}\n# b\n"
                        "- {feature: b, reason: *why}\n- {feature: c, reason: r}  # c") ==
        "format: 1\nentries:\n# b\n- feature: b\n  reason: mine\n- {feature: c, reason: r}  # c\n"
        "- feature: new\n  reason: r\n");
}

}  // namespace
}  // namespace conform
