# What the mock was asked and what it answered, whatever the vendor. The definitions up to
# `answered` are of one exchange.

def exchanges(providers): [$block.requests[]? | select(.provider | IN(providers))];
def was_served: .response.status == 200;
def reply_id:
  first((.response.body | arrays[], . | objects | (.message | objects | .id) // .id // .responseId
         | strings | select(. != "")), null);
def sound_count: if type == "number" and . >= 0 and . == floor then . else null end;
def reply_usage:
  [.response.body | .. | objects | .usage // .usageMetadata // .billed_units | objects] as $parts
  | .provider as $provider | $parts | add
  | {input: (.prompt_tokens // .input_tokens // .promptTokenCount // if $provider == "llm" then null else .total_tokens end),
     output: (.completion_tokens // .output_tokens // .candidatesTokenCount),
     total: (.total_tokens // .totalTokenCount),
     cached: ((.prompt_tokens_details | objects | .cached_tokens) // .cache_read_input_tokens // .cachedContentTokenCount),
     search_units}
  | map_values(sound_count);
def reply_tool_calls:
  [.response.body | .. | objects
   | (.tool_calls[]? | select(.id) | {id, name: .function.name}), (select(.type == "tool_use"), .functionCall | values | {id, name})];
def mentions($text): any(.body | .. | strings; . == $text);

def response_id_of:
  attr("gen_ai.response.id") // attr("response_id") // attr("openarmature_response_id") // .response_id;
def shows_response_ids:
  assume($plan.otel.observer.disable_genai_semconv != true; "that spans carry `gen_ai.response.id`, to tell its calls apart");

# Of a list of spans, observations or events: those whose exchange meets the condition. Where not
# every exchange does, they are told apart by the id of the response.
def answered(providers; condition; $what):
  [$evidence.actions[].requests[]? | select(.provider | IN(providers))] as $all
  | assume(any($all[]; condition) or ($all | length) < ([$mocks[providers].replies[]?] | length); $what)
  | [exchanges(providers)[] | select(condition) | reply_id] as $wanted
  | [exchanges(providers)[] | select(condition | not) | reply_id] as $others
  | if $others == [] then .
    else shows_response_ids
      | assume($wanted - $others == $wanted; "replies with different ids, to tell its calls apart")
      | map(select(response_id_of | IN($others[]) | not))
    end;

# Of such a list, for LLM calls: those that come from a planned call which meets the condition.
def from_calls(condition; $what):
  def texts(selected): [planned_calls("complete")[] | select(selected) | .step.messages[-1].content | llm_text];
  texts(condition) as $wanted | texts(condition | not) as $others
  | assume($wanted != []; $what)
  | if $others == [] then .
    else assume($wanted - $others - [""] == $wanted; "calls with different messages, to tell them apart")
      | answered("llm"; any(mentions($wanted[]); .); $what)
    end;

# Of a span, observation or event: the exchanges that may be its own.
def own_exchanges(providers):
  response_id_of as $id | exchanges(providers) | if length == 1 then . else map(select(reply_id == $id)) end;

# Of a list of spans or observations: those of the calls that failed, or did not. The test is not
# trusted where every call ended alike.
def call_events: events | map(select(.type | test("^(Llm(Completion|Failed)|(Embedding|Rerank|ToolCall)(Failed)?)Event$")));
def call_failures: call_events | map(select(.type | endswith("FailedEvent")));
def is_marked_failed: .status == "ERROR" or .level == "ERROR";
def of_failed_calls:
  if call_failures == call_events then .
  else map(select(is_marked_failed)) | if length < (call_failures | length) then [] else . end end;
def of_sound_calls: if call_failures == [] then . else map(select(is_marked_failed | not)) end;
