#include <iostream>
#include <memory>

#include "adapter/protocol/serve.hpp"
#include "adapter/reference/reference_adapter.hpp"
#include "harness/cli/adapter_options.hpp"
#include "harness/cli/commands.hpp"

namespace conform::cli {

Command adapter_serve_command() {
  const auto chosen = std::make_shared<ReferenceOptions>();
  std::vector<Option> options;
  chosen->declare(options);
  return {options, [chosen] {
            const std::unique_ptr<protocol::Adapter> adapter = reference::make_adapter(
                reference::parse_options(chosen->observer, chosen->faults, chosen->withheld));
            std::ios::sync_with_stdio(false);
            // Whatever else is printed goes to standard error, where it cannot pass for a reply.
            std::ostream replies(std::cout.rdbuf(std::cerr.rdbuf()));
            protocol::serve(*adapter, std::cin, replies);
            return gate_passes;
          }};
}

}  // namespace conform::cli
