#include <cerrno>
#include <memory>
#include <system_error>

#include <unistd.h>

#include "harness/cli/adapter_options.hpp"
#include "harness/cli/commands/commands.hpp"

namespace conform::cli {

Command adapter_serve_command() {
  const auto chosen = std::make_shared<ReferenceOptions>();
  std::vector<Option> options;
  chosen->declare(options);
  return {options, [chosen]() -> ExitCode {
            std::vector<std::string> words = chosen->command().arguments;
            std::vector<char*> pointers(words.size() + 1);
            std::ranges::transform(words, pointers.begin(), [](auto& word) { return word.data(); });
            execv(pointers.front(), pointers.data());
            throw std::system_error(errno, std::generic_category(), "cannot run " + words.front());
          }};
}

}  // namespace conform::cli
