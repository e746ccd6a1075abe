#include "harness/base/command_keys.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform {

TEST_CASE("a key in a shell command is hidden, and the rest is kept") {
  for (const auto& [command, shown] : std::vector<std::pair<std::string, std::string>>{
           {"MY_KEY=a DEBUG=1 app", "MY_KEY=[hidden] DEBUG=1 app"},
           {"PGPASSWORD='a b' app", "PGPASSWORD='[hidden]' app"},
           {"env 'A_TOKEN=a' 'B=c' app", "env 'A_TOKEN=[hidden]' 'B=c' app"},
           {R"(export SECRET="a b"; app)", R"(export SECRET="[hidden]"; app)"},
           {"app -v --api-key a --token=b x", "app -v --api-key [hidden] --token=[hidden] x"},
           {"java -Dopenai.apiKey=a App", "java -Dopenai.apiKey=[hidden] App"},
           {"app -H 'Authorization: Basic YTpi'", "app -H 'Authorization: [hidden]'"},
           {"app postgres://me:a@db/x", "app postgres://me:[hidden]@db/x"},
           {"app sk-proj-0123456789ab", "app [hidden]"}}) {
    CHECK(without_keys(command) == shown);
  }
}

TEST_CASE("what only looks like a key is kept") {
  for (const std::string command :
       {"MONKEY=1 MAX_TOKENS=9 TOKENIZERS_PARALLELISM=false app", "KEY=$REAL KEY_FILE=k.pem app",
        "app --no-auth x --key-file k --auth --fault scalar-span-key task-runner-for-the-shop"}) {
    CHECK(without_keys(command) == command);
  }
}

TEST_CASE("a key that is a whole argument is hidden whole") {
  using Words = std::vector<std::string>;
  CHECK(without_keys(Words{"env", "KEY=a b", "sh", "-c", "KEY=c app", "--password", "d e"}) ==
        Words{"env", "KEY=[hidden]", "sh", "-c", "KEY=[hidden] app", "--password", "[hidden]"});
}

}  // namespace conform
