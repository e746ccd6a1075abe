# The active prompt of a provider call.

def prompted_events: events | map(select(.type | IN("LlmCompletionEvent", "EmbeddingEvent", "RerankEvent")));
def names_stored_prompt:
  .active_prompt as $active
  | ($active.rendered_hash | type == "string" and . != "")
    and ([$plan.prompt_backends[].prompts[]] | any({name, version, label: .label, template_hash} == ($active | {name, version, label: .label, template_hash})));
