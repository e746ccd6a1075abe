def collected: [$block.deliveries[]? | select(.observer == $case.typed_observers[0].name)];

def collected($type): collected | map(select(.type == $type));

def completions: collected("LlmCompletionEvent");

def provider_successes: collected | map(select(.type | IN("LlmCompletionEvent", "EmbeddingEvent", "RerankEvent")));

def tokens: collected("LlmTokenEvent");

def only_event($type): collected($type) | select(length == 1)[0];

def none_but($absent; $present): (collected($absent) | length == 0) and (collected($present) | length == 1);

def is_identifier: type == "string" and . != "";

def position_of(f): collected | map(.node_name == (completions[0].node_name) and f) | index(true) | values;

def completion_position: position_of(.type == "LlmCompletionEvent");

def tokens_of($completion): tokens | map(select(.node_name == $completion.node_name));

def tokens_share_call_id: . as $completion | tokens_of($completion) | every(.call_id == $completion.call_id) and ($completion.call_id | is_identifier);

def counts_from_zero: length > 0 and map(.chunk_index) == [range(length)];

def tokens_mirror_stream:
  (tokens | map([.delta_kind, .delta]))
  == [stream_chunks | chunk_deltas[]
      | (["reasoning", .reasoning_content // .reasoning], ["content", .content]) | select(.[1] // "" | . != "")]
  and (tokens | length > 0);

def reasoning_tokens_from(field):
  (stream_chunks | delta_text(field)) as $reasoning
  | $reasoning != "" and (tokens | map(select(.delta_kind == "reasoning").delta) | join("")) == $reasoning;
