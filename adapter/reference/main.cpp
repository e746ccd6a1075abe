// The reference engine as an adapter process: `conform-reference [OPTION VALUE]...`.

#include <exception>
#include <iostream>

#include "adapter/protocol/serve.hpp"
#include "adapter/reference/reference_adapter.hpp"

int main(int count, char** arguments) {
  using namespace conform;
  try {
    const auto adapter =
        reference::make_adapter(reference::parse_options({arguments + 1, arguments + count}));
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
