# The active prompt and its token budget.

def prompted_events: events | map(select(.type | IN("LlmCompletionEvent", "EmbeddingEvent", "RerankEvent")));
def names_stored_prompt:
  .active_prompt as $active
  | ($active.rendered_hash | type == "string" and . != "")
    and ([$plan.prompt_backends[].prompts[]] | any({name, version, label: .label, template_hash} == ($active | {name, version, label: .label, template_hash})));

# The recordings of the two budget instruments, and the bounds that they are for.
def budget_recordings: $block.metrics // [] | map(select(.instrument | contains(".token_budget.")));
def budget_kinds(instrument):
  budget_recordings | map(select(.instrument | endswith(instrument)) | .dimensions["openarmature.gen_ai.token_budget.kind"]);
# Metrics were recorded, so that the absence of some means something.
def records_metrics: $block.metrics // [] | any(.instrument | endswith(".operation.duration"));
def records_no_input_tokens:
  records_metrics and ($block.metrics | all(.dimensions["openarmature.gen_ai.token.type"] != "input"));
def llm_span_lacks(names): spans("openarmature.llm.complete") | every(.attributes | [has(names)] | any | not);
def lacks_budget_signal: llm_span_lacks("openarmature.llm.token_budget.exceeded");
def lacks_input_usage: llm_span_lacks("gen_ai.usage.input_tokens", "openarmature.llm.usage.prompt_tokens");
