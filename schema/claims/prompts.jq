# The active prompt of a provider call.

def prompted_events: events | map(select(.type | IN("LlmCompletionEvent", "EmbeddingEvent", "RerankEvent")));
# Those from the nodes that make a prompt active, or that do not.
def prompted_events($active):
  prompted_events
  | from_places(planned_calls("complete", "embed", "rerank"); any(.steps[]?; .do == "use_prompt") == $active;
                "a call \(if $active then "with" else "without" end) an active prompt");
def names_stored_prompt:
  .active_prompt as $active
  | ($active.rendered_hash | type == "string" and . != "")
    and ([$plan.prompt_backends[].prompts[]] | any({name, version, label: .label, template_hash} == ($active | {name, version, label: .label, template_hash})));
