#include "harness/judge/claims/linker.hpp"

#include <algorithm>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "schema/embedded.hpp"

namespace conform::judge {
namespace {

/// The text of the *.jq files' definitions by name. A name may have several numbers of arguments.
using Definitions = absl::flat_hash_map<std::string_view, std::string>;

Definitions read_definitions() {
  constexpr std::string_view keyword = "def ";
  Definitions definitions;
  std::string_view name;
  for (const auto& file : schema::embedded_files("schema/claims/")) {
    for (const std::string_view line :
         absl::StrSplit(file.path.ends_with(".jq") ? file.text : "", '\n', absl::SkipEmpty())) {
      if (line.starts_with(keyword)) {
        name = line.substr(keyword.size(), line.find_first_of("(:") - keyword.size());
      }
      if (!absl::StripLeadingAsciiWhitespace(line).starts_with('#')) {
        definitions[name].append(line).push_back('\n');
      }
    }
  }
  return definitions;
}

const Definitions& claim_definitions() {
  static const Definitions definitions = read_definitions();
  return definitions;
}

/// The definitions that some code uses, each after those that it uses itself.
struct UsedDefinitions {
  absl::flat_hash_set<const std::string*> seen;
  std::string text;

  void add(std::string_view code) {
    const Definitions& definitions = claim_definitions();
    const auto is_letter = [](char one) { return absl::ascii_isalnum(one) || one == '_'; };
    for (auto end = code.begin(); end != code.end();) {
      const auto start = std::find_if(end, code.end(), is_letter);
      end = std::find_if_not(start, code.end(), is_letter);
      // A field such as `.parent`, a string and a variable are no definition's name.
      if (start != code.begin() && (start[-1] == '.' || start[-1] == '"' || start[-1] == '$')) {
        continue;
      }
      const auto found = definitions.find(std::string_view(start, end));
      if (found != definitions.end() && seen.insert(&found->second).second) {
        add(found->second);
        text += found->second;
      }
    }
  }
};

}  // namespace

std::string_view definitions_of(std::string_view name) {
  const auto found = claim_definitions().find(name);
  return found != claim_definitions().end() ? found->second : std::string_view();
}

std::string linked_text(std::string_view query) {
  UsedDefinitions used;
  used.add(query);
  return used.text.append("(").append(query).append("\n)");
}

}  // namespace conform::judge
