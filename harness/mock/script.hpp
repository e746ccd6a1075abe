#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/mock/exchange.hpp"

namespace conform {

/// Which requests a reply answers. Every condition must hold; the default takes any POST.
struct RequestMatch {
  std::string method = "POST";
  /// The request's path, without its query, ends with this.
  std::string path_suffix;
  /// Top-level members that the JSON body has, with exactly these values.
  Json members = Json::object();
  /// Texts that each occur in some string of the JSON body.
  std::vector<std::string> mentions;
};

/// One server-sent event. Data that is a string is sent as it stands (`[DONE]`), the rest as JSON.
struct StreamEvent {
  /// The `event:` line, if not empty.
  std::string name;
  Json data;
};

enum class Fault : std::uint8_t {
  none,
  /// Close the connection without answering.
  drop_connection,
  /// Send the status and the body or stream, then close before the HTTP message has ended.
  cut_short,
};

/// An error, which is sent as the vendor that was called would send it.
struct ScriptedError {
  int status = 500;
  std::string message;
  /// A stream begins as usual, and carries the error after its first text.
  bool mid_stream = false;
};

/// A reply in no vendor's format. The mock makes up whatever it leaves out.
struct NeutralReply {
  std::optional<std::string> text;
  std::vector<ToolCall> tool_calls;
  Tokens usage;
  std::string id;
  std::string model;
  /// Whether the answer stops at the limit on tokens.
  bool truncated = false;
  std::optional<ScriptedError> error;
};

struct MockReply {
  /// Not `{}`, which GCC destroys twice if a later member's initialiser throws.
  RequestMatch when = RequestMatch();
  /// Answers every request that matches, where other replies answer one.
  bool reusable = false;
  int status = 200;
  Headers headers;
  /// The body, in order of precedence: a neutral reply, an event stream, raw text, JSON, or
  /// nothing.
  std::optional<NeutralReply> neutral;
  std::optional<std::vector<StreamEvent>> stream;
  std::optional<std::string> text;
  std::optional<Json> body;
  Fault fault = Fault::none;
  std::chrono::microseconds delay{};
  /// The line at which it is written. `check` puts the file's name before it.
  std::string place;
};

/// A string in a reply that equals `token` becomes the first value that one of `pointers` (JSON
/// Pointers) finds in the request's body.
struct Echo {
  std::string token;
  std::vector<std::string> pointers;
};

/// Which requests the mock answers by itself when its script has no reply for them.
enum class Improvises : std::uint8_t {
  nothing,
  /// Embeddings, lists of models and counts of tokens.
  all_but_generations,
  everything,
};

/// The mock at `<loopback>/providers/<name>`. A request gets the first reply that matches it and
/// is not used up, so replies without conditions are served in order.
struct MockProvider {
  /// One path segment of letters, digits, `_`, `-` and `.`.
  std::string name;
  /// The base URL that this mock stands in for. It only labels evidence: nothing is sent there.
  std::string base_url;
  std::vector<MockReply> replies;
  std::vector<Echo> echoes;
  Improvises improvises = Improvises::nothing;
};

using MockScript = std::vector<MockProvider>;

/// The script as `lint --plan` shows it, without defaults.
Json script_view(const MockScript& script);

}  // namespace conform
