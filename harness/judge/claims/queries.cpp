#include "harness/judge/claims/queries.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <mutex>
#include <set>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

extern "C" {
#include <jq.h>
}

#include "harness/judge/claims/query_watch.hpp"
#include "schema/embedded.hpp"

namespace conform::judge {
namespace {

/// More outputs than any evidence has items: the query does not end.
constexpr std::size_t max_query_outputs = 1'000'000;

/// Owns one reference to a jq value. jq's functions consume their arguments, so pass `copy()`.
class JqValue {
 public:
  explicit JqValue(jv value) : value_(value) {}
  JqValue(const JqValue&) = delete;
  JqValue& operator=(const JqValue&) = delete;
  ~JqValue() { jv_free(value_); }

  [[nodiscard]] jv copy() const { return jv_copy(value_); }
  [[nodiscard]] bool valid() const { return jv_is_valid(value_) != 0; }

  [[nodiscard]] std::string text() const {
    const JqValue printed(jv_get_kind(value_) == JV_KIND_STRING ? copy()
                                                                : jv_dump_string(copy(), 0));
    return jv_string_value(printed.value_);
  }

  [[nodiscard]] Json json() const { return parse_json(JqValue(jv_dump_string(copy(), 0)).text()); }

 private:
  jv value_;
};

jv jq_string(const std::string& text) {
  return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

jv to_jq(const Json& value) {
  if (const auto* members = value.get_ptr<const Json::object_t*>()) {
    jv object = jv_object();
    for (const auto& [key, item] : *members) {
      object = jv_object_set(object, jq_string(key), to_jq(item));
    }
    return object;
  }
  if (value.is_array()) {
    jv array = jv_array_sized(static_cast<int>(value.size()));
    for (const Json& item : value) {
      array = jv_array_append(array, to_jq(item));
    }
    return array;
  }
  if (value.is_string()) {
    return jq_string(value.get_ref<const std::string&>());
  }
  if (value.is_number()) {
    return jv_number(value.get<double>());
  }
  return value.is_boolean() ? jv_bool(value.get<bool>() ? 1 : 0) : jv_null();
}

using Words = std::set<std::string_view>;
using Texts = std::vector<std::string>;

/// Names of functions and variables. A field such as `.parent` is neither, nor is a string.
Words words_of(std::string_view text) {
  const auto in_word = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  Words words;
  for (auto start = std::ranges::find_if(text, in_word); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), in_word);
    const char before = start == text.begin() ? ' ' : start[-1];
    if (before != '.' && before != '"') {
      words.emplace(before == '$' ? start - 1 : start, end);
    }
    start = std::find_if(end, text.end(), in_word);
  }
  return words;
}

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

/// Appends the definitions that the code uses, each after those that it uses itself. `met` gains
/// the words of them all.
void add_definitions(std::string_view code, Words& met, std::string& text) {
  static const auto definitions = read_definitions();
  for (const std::string_view word : words_of(code)) {
    const auto definition = met.insert(word).second ? definitions.find(word) : definitions.end();
    if (definition != definitions.end()) {
      add_definitions(definition->second, met, text);
      text += definition->second + "\n";
    }
  }
}

/// One query that runs the `$__choice`th of these.
std::string choice_among(const Texts& queries) {
  std::string text = "if false then empty";
  for (std::size_t index = 0; index < queries.size(); ++index) {
    text += std::format(" elif $__choice == {} then ({}\n)", index, queries[index]);
  }
  return text + " else empty end";
}

/// A compiled query. jq's state serves one thread at a time.
class Program {
 public:
  explicit Program(const std::string& query) : state_(jq_init()) {
    const std::string body = with_definitions(query);
    // `env` and `$ENV` are hidden, so that a verdict depends on the evidence alone. A `halt` would
    // read as a query that selects nothing.
    const std::string text =
        ". as [$block, $evidence, $case, $plan, $mocks, $written, $within, $here, $name, "
        "$__choice, $ENV] | "
        "def env: null; def halt: error(\"the query halted\"); def halt_error: halt; "
        "def halt_error(code): halt; $block | " +
        body;
    std::string faults;
    jq_set_error_cb(state_.get(), note_fault, &faults);
    const bool compiled = jq_compile(state_.get(), text.c_str()) != 0;
    jq_set_error_cb(state_.get(), nullptr, nullptr);
    if (!compiled) {
      throw QueryInvalid("the query `" + query + "` does not compile: " + faults);
    }
  }

  /// Throws QueryInvalid, which names the claim, when the query passes a limit.
  Json run(jv input, const std::string& claim) {
    const auto release_input = [](jq_state* state) { jq_start(state, jv_null(), 0); };
    const std::unique_ptr<jq_state, decltype(release_input)> running(state_.get());
    jq_start(state_.get(), input, 0);
    const QueryWatch watch(claim, [this] { jq_halt(state_.get(), jv_invalid(), jv_invalid()); });
    Json outputs = Json::array();
    while (outputs.size() < max_query_outputs) {
      const JqValue output(jq_next(state_.get()));
      if (!output.valid()) {
        if (const std::string complaint = watch.complaint(); !complaint.empty()) {
          throw QueryInvalid(complaint);
        }
        if (jv_invalid_has_msg(output.copy()) != 0) {
          throw std::runtime_error(JqValue(jv_invalid_get_msg(output.copy())).text());
        }
        return outputs;
      }
      outputs.push_back(output.json());
    }
    throw QueryInvalid(past_query_limit(claim, std::to_string(max_query_outputs) + " outputs"));
  }

 private:
  struct Teardown {
    void operator()(jq_state* state) const { jq_teardown(&state); }
  };

  static void note_fault(void* faults, jv message) {
    auto& text = *static_cast<std::string*>(faults);
    const std::string line = JqValue(message).text();
    text = text.empty() ? line.substr(0, line.find(" at <top-level>")) : text;
  }

  std::unique_ptr<jq_state, Teardown> state_;
};

/// A program that no other thread is using. It is kept for the next borrower when it is let go.
std::shared_ptr<Program> borrow_program(const std::string& query) {
  struct Shelves {
    std::mutex mutex;
    std::map<std::string, std::vector<std::unique_ptr<Program>>> idle;
  };
  static Shelves shelves;
  std::unique_lock lock(shelves.mutex);
  auto& shelf = shelves.idle[query];
  std::unique_ptr<Program> program;
  if (!shelf.empty()) {
    program = std::move(shelf.back());
    shelf.pop_back();
  }
  lock.unlock();
  return {program ? program.release() : new Program(query), [&shelf](Program* finished) {
            const std::scoped_lock returning(shelves.mutex);
            shelf.emplace_back(finished);
          }};
}

bool find_path(const fixture::Node& from, const fixture::Node& target, Json& path) {
  if (&from == &target) {
    return true;
  }
  for (std::size_t index = 0; index < from.children.size(); ++index) {
    const fixture::Node& child = from.children[index];
    if (find_path(child, target, path)) {
      path.insert(path.begin(), from.is_map() ? Json(child.key) : Json(index));
      return true;
    }
  }
  return false;
}

}  // namespace

struct Queries::Values {
  std::map<const void*, JqValue> converted;

  jv of(const Json& value) {
    if (!converted.contains(&value)) {
      converted.try_emplace(&value, to_jq(value));
    }
    return converted.at(&value).copy();
  }

  /// For a query, even a block of one action has `actions`.
  jv of_block(const Json& block) {
    if (!converted.contains(&block) && !block.contains("actions")) {
      const jv action = to_jq(block);
      const jv listed = jv_array_append(jv_array(), jv_copy(action));
      converted.try_emplace(&block, jv_object_set(action, jq_string("actions"), listed));
    }
    return of(block);
  }
};

Queries::Queries(const fixture::Node& source)
    : source_(source), values_(std::make_unique<Values>()) {}

Queries::~Queries() = default;

Json Queries::outputs(const spec::Claim& claim, const Reading& reading) {
  const Texts* const neighbours = claim.neighbours.get();
  const auto program = borrow_program(neighbours ? choice_among(*neighbours) : claim.query);
  const auto choice =
      neighbours ? std::ranges::find(*neighbours, claim.query) - neighbours->begin() : 0;
  Words used;
  std::string definitions;
  add_definitions(claim.query, used, definitions);
  Json within = Json::array();
  if (used.contains("$within")) {
    find_path(source_, reading.holder, within);
  }
  const std::string& name = reading.written.key;
  const std::string& entry = reading.written.row->key;
  const std::size_t suffix = entry.size() - (entry.find('>') + 1);
  jv input = jv_array();
  for (const jv value :
       {values_->of_block(reading.block),
        used.contains("$evidence") ? values_->of(reading.evidence) : jv_null(),
        used.contains("$case") ? to_jq(source_.peek_json()) : jv_null(),
        used.contains("$plan") ? values_->of(reading.plan) : jv_null(),
        used.contains("$mocks") ? values_->of(reading.mocks) : jv_null(),
        to_jq(reading.written.peek_json()), to_jq(within),
        used.contains("$here") ? values_->of(reading.observed) : jv_null(),
        jq_string(name.substr(0, name.size() - suffix)), jv_number(static_cast<double>(choice))}) {
    input = jv_array_append(input, value);
  }
  return program->run(input, name);
}

std::string with_definitions(const std::string& query) {
  Words defined;
  std::string text;
  add_definitions(query, defined, text);
  return text + "(" + query + "\n)";
}

void require_valid_query(const std::string& query) {
  borrow_program(query);
}

}  // namespace conform::judge
