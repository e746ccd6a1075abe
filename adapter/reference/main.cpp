// The reference engine as an adapter process: `conform-reference [--real-time] [OPTION VALUE]...`.

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "adapter/protocol/serve.hpp"
#include "adapter/reference/reference_adapter.hpp"

int main(int count, char** arguments) {
  using namespace conform;
  try {
    std::vector<std::string> words(arguments + 1, arguments + count);
    const bool real_time = std::erase(words, "--real-time") > 0;
    const auto adapter = reference::make_adapter(reference::parse_options(words), real_time);
    std::ios::sync_with_stdio(false);
    // Whatever else is printed goes to standard error, where it cannot pass for a reply.
    std::ostream replies(std::cout.rdbuf(std::cerr.rdbuf()));
    protocol::serve(*adapter, std::cin, replies);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "conform-reference: " << error.what() << '\n';
    return 2;
  }
}
