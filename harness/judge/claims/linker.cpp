#include "harness/judge/claims/linker.hpp"

#include <map>
#include <mutex>

#include <re2/re2.h>

#include "schema/embedded.hpp"

namespace conform::judge {
namespace {

/// The text of the *.jq files' definitions by name. A name may have several numbers of arguments.
std::map<std::string, std::string, std::less<>> read_definitions() {
  std::map<std::string, std::string, std::less<>> definitions;
  for (const auto& file : schema::embedded_files("schema/claims/")) {
    std::string text = "\n" + std::string(file.path.ends_with(".jq") ? file.text : "");
    RE2::GlobalReplace(&text, R"(\n *#.*)", "");
    for (std::size_t start = text.find("\ndef "); start != std::string::npos;) {
      const std::size_t end = text.find("\ndef ", start + 1);
      const std::string_view definition = std::string_view(text).substr(start, end - start);
      const std::string_view head = definition.substr(std::string_view("\ndef ").size());
      definitions[std::string(head.substr(0, head.find_first_of("(:")))] += definition;
      start = end;
    }
  }
  return definitions;
}

const auto& claim_definitions() {
  static const auto definitions = read_definitions();
  return definitions;
}

/// Appends the definitions that the code uses, each after those that it uses itself.
void add_definitions(std::string_view code, LinkedQuery& query) {
  const auto& definitions = claim_definitions();
  // A field such as `.parent` is matched with its dot, and so is no definition's name.
  static const RE2 name(R"(([."$]?\w+))");
  for (std::string word; RE2::FindAndConsume(&code, name, &word);) {
    if (query.words.insert(word).second && definitions.contains(word)) {
      add_definitions(definitions.at(word), query);
      query.text += definitions.at(word) + "\n";
    }
  }
}

}  // namespace

std::string_view definitions_of(std::string_view name) {
  const auto found = claim_definitions().find(name);
  return found != claim_definitions().end() ? found->second : std::string_view();
}

const LinkedQuery& linked(const std::string& query) {
  static std::mutex mutex;
  static std::map<std::string, LinkedQuery> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(query);
  if (is_new) {
    add_definitions(query, entry->second);
    entry->second.text += "(" + query + "\n)";
  }
  return entry->second;
}

}  // namespace conform::judge
