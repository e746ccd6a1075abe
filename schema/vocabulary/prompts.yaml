# Prompt backends, managers and calls, and the prompts that a graph's nodes render.

case:
  backends: {type: list<prompt_backend>, doc: Mock prompt backends.}
  manager: {type: prompt_manager, doc: A PromptManager.}
  secondary_manager: {type: prompt_manager, doc: A second PromptManager.}
  tertiary_manager: {type: prompt_manager, doc: A third PromptManager.}
  label_resolver: {type: label_resolver, doc: A LabelResolver for a manager to refer to.}
  secondary_label_resolver: {type: label_resolver, doc: A second LabelResolver.}
  tertiary_label_resolver: {type: label_resolver, doc: A third LabelResolver.}
  calls: {type: list<prompt_call>, doc: "Prompt operations, made in order."}
  secondary_calls: {type: list<prompt_call>, doc: Prompt operations made after `calls`.}
  tertiary_calls: {type: list<prompt_call>, doc: Prompt operations made after `secondary_calls`.}
  prompt_backend: {type: graph_prompt_backend, doc: The prompts that nodes render.}
  render_variables: {type: map<any>, doc: The variables that nodes render prompts with.}
  expected_backend_state:
    type: map<prompt_backend_state>
    reads: backend_states()
    doc: Each named backend's counters after all the calls.
  expected_shared_prefix:
    type: shared_prefix
    reads: .
    doc: One message of several results starts with the same text.
  expected_message_equal:
    type: equal_messages
    reads: .
    doc: Some messages are the same in several results.

body:
  renders_prompt:
    type: string
    doc: Renders this prompt of `prompt_backend`, and makes it the active one for the calls after it.
  renders_prompt_group:
    type: rendered_prompt_group
    doc: Renders a group of prompts, and makes the group and one member active.

expected:
  $other:
    type: prompt_record
    reads: captured_prompt()
    named_by: capture_as
    doc: What the call with this `capture_as` label returned.
  result_equivalence: {type: result_equivalence, reads: ., doc: Captured results agree on some fields.}
  prompt_group: {type: prompt_group, reads: prompt_group(), doc: A captured PromptGroup.}
  rendered_hash_equal:
    type: list<list<string>>
    reads: .
    match: equal_hashes
    doc: Lists of labels whose results have the same `rendered_hash`.
  rendered_hash_different:
    type: list<list<string>>
    reads: .
    match: different_hashes
    doc: Lists of labels whose results each have another `rendered_hash`.

prompt_backend:
  $doc: A mock PromptBackend.
  name: {type: string, required: true, doc: What managers and calls refer to it by.}
  prompts: {type: list<stored_prompt>, doc: The prompts that it holds.}
  simulate_unavailable: {type: bool, doc: Every fetch raises `prompt_store_unavailable`.}
  caching: {type: bool, needs: prompts.cache_ttl, doc: "It caches by name and label, on a clock that `advance_clock` moves."}

graph_prompt_backend:
  $doc: The mock PromptBackend of a graph.
  type: {type: string, match: prose, doc: What the mock stands for. Only its prompts affect the run.}
  prompts: {type: map<stored_prompt>, required: true, doc: "Its prompts, by the key that nodes use."}

stored_prompt:
  $doc: A prompt that a mock backend returns.
  name: {type: string, required: true, doc: Its name.}
  label: {type: string, required: true, doc: The label that it is fetched under.}
  version: {type: string, required: true, doc: Its version.}
  template_hash: {type: string, required: true, doc: The hash that the backend reports.}
  template: {type: string, excludes: [chat_template], doc: The template of a text prompt.}
  chat_template: {type: list<chat_segment | chat_placeholder>, needs: prompts.chat, doc: The segments of a chat prompt.}
  sampling: {type: prompt_sampling, doc: Its sampling configuration.}
  token_budget: {type: any, needs: prompts.token_budget, doc: "The budget as the backend sources it, stray keys included."}
  observability_entities: {type: map<any>, doc: References to its entities in tracing backends.}
  langfuse_prompt_reference: {type: string, doc: Short for `observability_entities.langfuse_prompt`.}
  metadata: {type: map<any>, doc: Whatever else the backend knows of it.}

chat_segment:
  $doc: A segment of a chat template that renders to one message.
  role: {type: "enum(system, user, assistant)", required: true, doc: The message's role.}
  content: {type: string | list<text_template | image_template>, required: true, doc: A template or a list of block templates.}

chat_placeholder:
  $doc: A segment of a chat template that the caller fills with messages.
  placeholder: {type: string, required: true, doc: The slot's name.}

text_template:
  $doc: The template of a text block.
  type: {type: enum(text), required: true, doc: The kind of block.}
  text: {type: string, required: true, doc: A template.}

image_template:
  $doc: The template of an image block.
  type: {type: enum(image), required: true, doc: The kind of block.}
  source: {type: image_template_source, required: true, doc: Where the image is.}
  media_type: {type: string, doc: "The media type, which is a template for an inline image."}
  detail: {type: string, doc: The level of detail to ask for.}

image_template_source:
  $doc: The source of an image block's template.
  type: {type: "enum(url, inline)", required: true, doc: The kind of source.}
  url: {type: string, excludes: [base64_data], doc: The template of the URL.}
  base64_data: {type: string, doc: The template of the inline bytes.}

prompt_sampling:
  $doc: A prompt's sampling configuration.
  temperature: {type: number, doc: The temperature.}
  max_tokens: {type: int, doc: The most tokens to generate.}
  top_p: {type: number, doc: The nucleus of tokens to sample from.}
  seed: {type: int, doc: The seed.}
  frequency_penalty: {type: number, doc: The frequency penalty.}
  presence_penalty: {type: number, doc: The presence penalty.}
  stop_sequences: {type: list<string>, doc: The texts that end a reply.}
  extras: {type: exact, doc: Fields of a single vendor.}

prompt_manager:
  $doc: A PromptManager.
  backends: {type: list<string>, doc: "Its backends, in the order of fallback. The default is all."}
  label_resolver_ref:
    type: enum(label_resolver, secondary_label_resolver, tertiary_label_resolver)
    doc: The key of the case that holds its LabelResolver.
  default_cache_ttl_seconds: {type: int, needs: prompts.default_cache_ttl, becomes: default_cache_ttl_seconds, doc: The cache TTL of a fetch that gives none.}

label_resolver:
  $doc: A LabelResolver over a mapping.
  mapping: {type: map<string>, required: true, doc: "Labels by prompt name, and the `default` one."}

rendered_prompt_group:
  $doc: A PromptGroup that a node renders.
  group_name: {type: string, required: true, doc: The group's name.}
  members: {type: list<string>, required: true, doc: Keys of `prompt_backend.prompts`.}
  active_prompt: {type: string, required: true, doc: The member that the node's calls use.}

prompt_call:
  $doc: One operation of a prompt backend or manager, or the construction of a group.
  target:
    type: enum(manager, secondary_manager, tertiary_manager, construct_prompt_group) | prompt_target
    required: true
    doc: What is called.
  operation: {type: "enum(fetch, render, get, advance_clock)", doc: What it is asked to do.}
  name: {type: string, doc: The prompt to `fetch` or `get`.}
  label: {type: string | null, doc: Its label. Without one a manager resolves it.}
  cache_ttl_seconds: {type: int | null, needs: prompts.cache_ttl, doc: The oldest cached copy to accept; 0 accepts none.}
  fetched_prompt:
    type: prompt_query
    excludes: [fetched_prompt_ref]
    doc: The prompt to `render`, which the manager fetches first.
  fetched_prompt_ref: {type: string, doc: The label of a captured prompt to `render`.}
  variables: {type: map<any>, doc: The variables to render with.}
  placeholders: {type: map<list<llm_message>>, doc: The messages for each placeholder of a chat prompt.}
  seconds: {type: int, doc: How far to advance the clock.}
  group_name: {type: string, doc: The name of the group to construct.}
  members_refs: {type: list<string>, doc: The labels of its members.}
  capture_as: {type: string, doc: A label for what the call returns.}
  expected: {type: prompt_call_expected, reads: ., doc: What this call returns or raises.}

prompt_target:
  $doc: The backend or manager that a call goes to.
  backend: {type: string, excludes: [manager], doc: The backend of this name.}
  manager: {type: bool, doc: The case's `manager`.}

prompt_query:
  $doc: A prompt to fetch.
  name: {type: string, required: true, doc: Its name.}
  label: {type: string, doc: Its label.}

prompt_call_expected:
  $doc: Assertions on one prompt operation.
  $extends: [expected]
  prompt: {type: prompt_record, reads: returned_prompt(), doc: The Prompt that it returned.}
  prompt_result: {type: prompt_record, reads: returned_prompt(), doc: The PromptResult that it returned.}
  backend_call_counts:
    type: map<int>
    reads: backend_fetches()
    refuted_by: {probes: [{name: prompt_fetch, value: <key>}]}
    doc: How many fetches each named backend received during the call.
  secondary_backend_call_count:
    type: int
    reads: backend_fetches(secondary)
    refuted_by: {probes: [{name: prompt_fetch, value: secondary}]}
    doc: How many fetches the backend called `secondary` received during the call.

prompt_record:
  $doc: A Prompt or a PromptResult.
  name: {type: string, doc: The prompt's name.}
  label: {type: string, doc: The label that it was fetched under.}
  version: {type: string, doc: Its version.}
  template: {type: string, doc: The source text of a text prompt.}
  chat_template: {type: list<named>, doc: The segments of a chat prompt.}
  template_hash: {type: string, doc: The hash of the template.}
  rendered_hash: {type: string, doc: The hash of the rendered messages.}
  rendered_hash_present: {type: bool, reads: rendered_hash, match: is_set, doc: Whether there is one.}
  rendered_hash_non_empty_string:
    type: bool
    reads: has_rendered_hash()
    doc: Whether it is a string that is not empty.
  messages: {type: list<llm_message>, doc: The rendered messages.}
  variables: {type: named, doc: The variables that it was rendered with.}
  fetched_at: {type: string, doc: When it was read from its source.}
  rendered_at: {type: string, doc: When it was rendered.}
  sampling: {type: prompt_sampling, doc: Its sampling configuration.}
  sampling_absent: {type: bool, reads: is_unset(sampling), doc: Whether it has none.}
  token_budget:
    type: prompt_token_budget
    reads: parsed_token_budget()
    doc: Its token budget, which must not keep a stray key of the backend's configuration.
  token_budget_absent: {type: bool, reads: is_unset(token_budget), doc: Whether it has none.}
  observability_entities: {type: named, doc: References to its entities in tracing backends.}
  observability_entities_absent: {type: bool, reads: is_unset(observability_entities), doc: Whether it has none.}
  metadata: {type: named, doc: Whatever else the backend said of it.}

prompt_token_budget:
  $doc: A prompt's advisory bounds on a call's tokens.
  input_max_tokens: {type: int, doc: The bound on input tokens.}
  total_max_tokens: {type: int, doc: The bound on input and output tokens together.}

prompt_backend_state:
  $doc: A mock backend's counters.
  source_read_count: {type: int, doc: How many fetches its cache did not serve.}

prompt_group:
  $doc: A PromptGroup.
  of: {type: string, required: true, match: parameter, doc: The label that captured it.}
  group_name: {type: string, doc: Its name.}
  member_names: {type: list<string>, doc: The names of its members' prompts.}
  member_count: {type: int, reads: members, match: length, doc: How many members it has.}
  member_order_preserved: {type: bool, doc: "Whether they are the results given, in that order."}

result_equivalence:
  $doc: Fields on which captured results agree.
  of: {type: list<string>, required: true, match: parameter, doc: The labels of the results.}
  fields_must_match:
    type: list<enum(name, version, label, template, chat_template, template_hash, rendered_hash, messages, variables, fetched_at, rendered_at, sampling, token_budget, observability_entities)>
    required: true
    reads: .
    match: result_fields
    doc: The fields that are equal in all of them.
  fields_may_differ: {type: list<string>, match: parameter, doc: Fields that are not compared.}

shared_prefix:
  $doc: The text with which one message of several results starts.
  between: {type: list<string>, required: true, match: parameter, doc: The labels of the results.}
  message_index: {type: int, required: true, match: parameter, doc: The message's position.}
  prefix: {type: string, required: true, reads: ., match: shared_prefix, doc: The text.}

equal_messages:
  $doc: Messages that several results have in common.
  between: {type: list<string>, required: true, match: parameter, doc: The labels of the results.}
  message_indices:
    type: list<int>
    required: true
    reads: .
    match: equal_messages
    doc: The positions of the messages.
