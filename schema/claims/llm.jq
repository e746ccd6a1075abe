def llm_calls: [$block.probes[]? | select(.name == "llm_call") | .value];

def llm_reply: llm_calls | last | .response | values;

def llm_step:
  planned_calls("complete") | map(.step | del(.as)) | unique | assume(length == 1; "one LLM call, or several that are alike")[0];

def one_llm_call: one_call("complete");

def on_openai_wire: assume(all($plan.providers[] | select(.kind == "llm"); .vendor | IN("openai", "atomic_stub")); "the `openai` mapping");

def llm_error: first($block.error | recurse(.cause; . != null) | select(.category? // "node_exception" | . != "node_exception"));

def llm_text: if type == "array" then map(select(.type == "text").text) | join("") else . // "" end;

def llm_thinking: [arrays[] | select(.type == "thinking").text] | join("");

def sent_bodies: exchanges("llm") | map(.body);

# Each body where the case may send several, and otherwise the only one.
def sent_body: sent_bodies | if plans_one_call("complete") and llm_step.retry == null then select(length == 1)[0] else .[] end;

def mock_answers: exchanges("llm") | map(.response.body);

def rejected_before_sending:
  one_llm_call | exchanges("llm") == [] and ([llm_error.category] == ["provider_invalid_request"]);

def stream_chunks: mock_answers | last | arrays | map(objects);

def chunk_deltas: on_openai_wire | [.[].choices[0]?.delta | values];

def delta_text(field): chunk_deltas | map(field | strings) | join("");

def streamed_tool_calls:
  [chunk_deltas[].tool_calls[]?] | group_by(.index)
  | map({id: first(.[].id | values), name: (map(.function.name | strings) | join("")),
         arguments: (map(.function.arguments | strings) | join("") | fromjson)});

def streamed_finish_reason: on_openai_wire | [.[].choices[0]?.finish_reason | values] | last;

def streamed_usage: on_openai_wire | [.[].usage | values] | last;

def usage_counters: {prompt_tokens, completion_tokens, total_tokens};

def sound_counters:
  usage_counters | map_values(sound_count);

def tool_call_records: map({id, name, arguments});

def assembled_from_stream:
  stream_chunks as $chunks | llm_reply
  | (.message.content | llm_text) == ($chunks | delta_text(.content))
    and (.message.content | llm_thinking) == ($chunks | delta_text(.reasoning_content // .reasoning))
    and (.message.tool_calls // [] | tool_call_records) == ($chunks | streamed_tool_calls)
    and .finish_reason == ($chunks | streamed_finish_reason)
    and (.usage | usage_counters) == ($chunks | streamed_usage | sound_counters);

def attempt_spans:
  spans("openarmature.llm.complete") | sort_by(attr("openarmature.llm.attempt_index"));

def failed_outputs:
  on_openai_wire | one_llm_call | [mock_answers[:-1][] | .choices[0]?.message.content | strings];

def appended_turns: on_openai_wire | (llm_step.messages | length) as $own | .messages[$own:];

def overrides_applied:
  on_openai_wire | one_llm_call | llm_step as $step | sent_bodies | to_entries[] | .key as $attempt | .value as $body
  | ($step.config // {}) + if $attempt == 0 then {} else $step.retry.overrides | .[$attempt - 1] // last end
  | del(.extras, .stop_sequences) | to_entries | every($body[.key] == .value);

def reask_transcripts:
  one_llm_call | mock_answers as $answers | sent_bodies | to_entries[1:][]
  | (.value | appended_turns | map(if .role == "assistant" then .content else .role end))
    == [$answers[:.key][] | .choices[0]?.message.content | strings | ., "user"];

def sent_stops: sent_body | .stop // .stop_sequences // .generationConfig.stopSequences;

def declared_stops: llm_step.config.stop_sequences;

def extra_stops: llm_step.config.extras | .stop // .stop_sequences // .stopSequences;

def stops_merged:
  sent_stops == reduce (declared_stops[], (extra_stops | (arrays[], strings))) as $stop
                       ([]; if index([$stop]) then . else . + [$stop] end);

def extra_on_wire($key): sent_body[$key] as $sent | $sent != null and $sent == llm_step.config.extras[$key];
