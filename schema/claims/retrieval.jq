# The block's one `embed` or `rerank` call. Each definition below gives nothing, and so fails its
# claim, when the evidence lacks what it names.
def one_retrieval_call: one_call("embed", "rerank");
def retrieval_call: only_call("embed", "rerank").step;
def planned_top_k: retrieval_call.top_k | assume(. != null; "a call with `top_k`");
def retrieval_provider: $plan.providers[retrieval_call.provider];
def retrieval_items: retrieval_call | .input // .documents | assume(. != null; "a call that writes its input");
def retrieval_extras: retrieval_call.config.extras | objects;
def retrieval_params: retrieval_call.config // {} | del(.extras);

# The requests to the embedding and rerank mocks, in the order of their replies.
def retrieval_requests: exchanges("embedding", "rerank") | sort_by(.reply_index);
def retrieval_answers: one_retrieval_call | retrieval_requests | select(length > 0) | map(.response.body);
def retrieval_answer: retrieval_answers | select(length == 1)[0];
# Holds for the body of every request, of which there is one or more.
def retrieval_sends(f): retrieval_requests | every(.repeated_member == null and (.body | f));
def retrieval_omits(names): retrieval_sends(type == "object" and ([has(names)] | any | not));
def chunk_of_body: .inputs // .input // .texts // .documents;
def retrieval_chunks: retrieval_requests | map(.body | chunk_of_body);
def chunked_as($sizes): retrieval_chunks | map(length) == $sizes and add == retrieval_items;
def sends_items_in($key): retrieval_sends(has($key)) and (retrieval_requests | map(.body[$key]) | add) == retrieval_items;
def forwards_extra($name): retrieval_sends(has($name) and .[$name] == retrieval_extras[$name]);
def sends_prefixed($prefix): retrieval_chunks | add == (retrieval_items | map(($prefix | strings) + .));
def merged_embedding_types:
  reduce retrieval_extras.embedding_types[] as $type (["float"]; if index($type) then . else . + [$type] end);

def stored_responses:
  [$block.state | .. | objects | select(.["$record"] | IN("EmbeddingResponse", "RerankResponse"))];
def stored_response: assume(retrieval_call.as; "a call with `stores_response_in`") | stored_responses | select(length == 1)[0];
def retrieval_succeeded: $block.outcome == "completed" and (stored_responses | length > 0);
def keeps_raw: stored_response.raw == (retrieval_answers | if length == 1 then .[0] else . end);

# The call raised this category out of its node, and stored nothing.
def retrieval_raised($category):
  one_retrieval_call | $block.outcome == "errored"
  and first($block.error | recurse(.cause | objects) | .category | strings | select(startswith("provider_"))) == $category
  and stored_responses == [];
def retrieval_raised: retrieval_raised(first($block.error | .. | objects | .category | strings | select(startswith("provider_"))));
def refused_before_sending: retrieval_raised("provider_invalid_request") and retrieval_requests == [];
def refused_by_provider:
  retrieval_raised("provider_invalid_request") and retrieval_requests[-1].response.status >= 400;
def refused_answer: retrieval_raised("provider_invalid_response") and retrieval_answer != null;

# What the provider answered, in every vendor's shape.
def answered_embeddings:
  [retrieval_answers[] | if type == "array" then .[] elif .data then .data | sort_by(.index)[].embedding else .embeddings.float[] end];
def answered_tokens: [retrieval_answers[] | .usage.prompt_tokens // .usage.total_tokens // .meta.billed_units.input_tokens];
def sums_tokens: answered_tokens | every(type == "number") and add == stored_response.usage.input_tokens;
# The results of all chunks with absolute indexes, best first.
def answered_results:
  retrieval_chunks as $chunks
  | [retrieval_answers | to_entries[]
     | ($chunks[:.key] | map(length) | add // 0) as $first
     | .value | (arrays // .results)[]
     | {index: (.index + $first), relevance_score: (.relevance_score // .score), echo: (.document // .text)}]
  | sort_by(-.relevance_score);
# Each stored result beside the provider's `echo` for it.
def results_with_echoes:
  answered_results as $answered
  | stored_response.results | map(.index as $index | .echo = first($answered[] | select(.index == $index)).echo);
def echoed_as(selected; text): results_with_echoes | map(select(.echo | selected)) | every(.document == (.echo | text));
def ranks_as_answered:
  stored_response.results
  | length > 0
    and map([.index, .relevance_score]) == (answered_results[:retrieval_call.top_k] | map([.index, .relevance_score]));

# Base64 of little-endian float32 values, as a list of numbers.
def unpacked_floats:
  [explode[] | select(. != 61)
   | if . == 43 then 62 elif . == 47 then 63 elif . < 65 then . + 4 elif . < 97 then . - 65 else . - 71 end]
  | . as $sextets
  | [range(length * 3 / 4 | floor)
     | (. * 4 / 3 | floor) as $at | (4 - . % 3 * 2) as $spare
     | ($sextets[$at] * 64 + $sextets[$at + 1]) / pow(2; $spare) | floor % 256]
  | [range(0; length; 4) as $at | .[$at:$at + 4]
     | (.[3] % 128 * 2 + (.[2] / 128 | floor)) as $exponent
     | (.[2] % 128 * 65536 + .[1] * 256 + .[0] + (if $exponent > 0 then 8388608 else 0 end))
       * pow(2; ([$exponent, 1] | max) - 150) * (if .[3] < 128 then 1 else -1 end)];

def retrieval_event: one_retrieval_call | events("EmbeddingEvent") + events("RerankEvent") | select(length == 1)[0];
def retrieval_failures: events("EmbeddingFailedEvent") + events("RerankFailedEvent");
