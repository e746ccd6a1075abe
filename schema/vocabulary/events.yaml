# Typed-event collectors, and the assertions on what they retained.

case:
  typed_observers: {type: list<collector>, doc: Observers that retain the events they receive.}

collector:
  $doc: A typed-event collector.
  name: {type: string, required: true, doc: Its key under `expected.observers`.}
  kind: {type: enum(typed_event_collector), doc: The only kind.}
  filter_event_type:
    type: &family enum(NodeEvent, LlmCompletionEvent, LlmFailedEvent, LlmTokenEvent, LlmTokenFailedEvent, EmbeddingEvent, EmbeddingFailedEvent, RerankEvent, RerankFailedEvent, ToolCallEvent, ToolCallFailedEvent, MetadataAugmentationEvent)
    doc: The one family to retain.
  include_caller_metadata: {type: bool, needs: caller_metadata_on_events, doc: Opts the case's events in to `caller_invocation_metadata`.}
  retains_arrival_order: {type: bool, doc: A collector always does.}

expected:
  observers: {type: map<collected>, reads: collectors(), doc: What each typed-event collector retained.}

collected:
  $doc: Assertions on the events that one collector retained.
  $claims: true
  contains_event: {type: typed_event, reads: events_to_search(), match: any_item, doc: Some event matches.}
  contains_events: {type: includes<event_fields>, reads: events, doc: "Each entry matches an event of its own, in any order."}
  contains_event_of_type: {type: *family, reads: event_types(), match: any_item, doc: Some event is of this family.}
  contains_exactly_one_event_of_type:
    type: *family
    reads: event_types_as_written()
    match: only_item
    doc: Exactly one event is of this family.
  event_count: {type: event_count, reads: event_counts(), doc: How many events are of one family.}
  event_counts: {type: list<event_count>, reads: event_counts(), doc: The same for several families.}
  contains_exactly_n_events_of_type: {type: event_count, reads: event_counts(), doc: The older spelling of `event_count`.}
  does_not_contain_event_of_type: {type: *family, reads: event_types(), match: no_item, doc: The older spelling of a count of 0.}
  contains_events_in_order: {type: events_in_order, reads: ., doc: "Every event of one family, in order."}
  every_captured_event_has: {type: event_fields, reads: events, match: every_item, doc: Every event matches.}
  captured_event_field_values_cover: {type: event_values, reads: ., doc: Values that a field takes.}
  relative_order_of_events_matching: {type: event_order, reads: ., doc: The order of some events.}

typed_event:
  $doc: An event to look for.
  event_type: {type: *family, required: true, doc: Its family.}
  fields: {type: event_fields, doc: Its fields.}
  fields_absent_keys:
    - {type: list<string>, reads: set_fields, match: absent, doc: Fields that are not set.}
    - {type: absent_members, reads: set_fields, doc: "The older spelling of `<field>_absent_keys`, by field."}

absent_members:
  $doc: Members that fields of an event lack.
  request_params: &lacks {type: list<string>, match: absent, doc: Members that this field lacks.}
  request_extras: *lacks
  caller_invocation_metadata: *lacks
  usage: *lacks
  active_prompt: *lacks
  active_prompt_group: *lacks
  token_budget: *lacks
  arguments: *lacks
  result: *lacks
  entries: *lacks

event_count:
  $doc: The number of events of a family.
  event_type: {type: *family, required: true, match: parameter, doc: The family.}
  count: {type: int, required: true, doc: How many events are of it.}

events_in_order:
  $doc: The events of a family, complete and in order.
  event_type: {type: *family, required: true, match: parameter, doc: The family.}
  events: {type: list<event_fields>, required: true, reads: events_of_family(), doc: Its events.}

event_values:
  $doc: Values that a field takes among the events.
  field: {type: string, required: true, match: parameter, doc: The field.}
  values: {type: some<any>, required: true, reads: event_field_values(), doc: Each is its value on some event.}

event_order:
  $doc: An order among some of the events.
  filter: {type: event_fields, match: parameter, doc: Keeps the events whose fields have these values.}
  expected_order:
    type: subsequence<event_fields>
    required: true
    reads: filtered_events()
    doc: "These occur among them in this order, with any others between."

event_fields:
  $doc: The fields of the typed events of graph-engine section 6.
  $extends: [node_event]
  event_type: {type: *family, reads: type, doc: The event's family.}
  model: {type: string, attach: [bound_model], doc: The model that the request named.}
  invocation_id: {type: string, doc: The invocation.}
  correlation_id: {type: string, doc: Its correlation id.}
  node_name: {type: string, doc: The node that made the call.}
  namespace: {type: list<string>, doc: That node's namespace.}
  attempt_index: {type: int, doc: The node's retry attempt.}
  fan_out_index: {type: int, doc: The innermost fan-out instance.}
  branch_name: {type: string, doc: The innermost parallel branch.}
  fan_out_index_chain: {type: list<int | null>, doc: The instance entered at each depth.}
  branch_name_chain: {type: list<string | null>, doc: The branch entered at each depth.}
  caller_invocation_metadata: {type: exact, doc: "The invocation metadata, for a collector that opted in."}
  call_id: {type: string, doc: The engine's id for the call.}
  latency_ms: {type: number, doc: How long the call took.}
  provider: {type: string, doc: The provider's identifier.}
  response_model: {type: string, doc: The model that the provider reported.}
  response_id: {type: string, doc: The provider's id for the response.}
  usage: {type: event_usage, doc: What the call consumed.}
  finish_reason: {type: string, doc: Why the model stopped.}
  input_messages: {type: list<llm_message>, doc: "The messages sent, with inline images redacted."}
  output_content: {type: string, doc: The reply's text.}
  output_tool_calls: {type: list<llm_tool_call>, doc: The tools that the reply calls.}
  structured_output_path: {type: string, doc: How a `response_schema` was asked for.}
  request_params: {type: exact, doc: The declared config fields that the caller set.}
  request_extras: {type: exact, doc: The config's extras.}
  active_prompt: {type: event_prompt, doc: The active prompt's identity.}
  active_prompt_group: {type: event_prompt_group, doc: The active prompt group.}
  token_budget: {type: event_token_budget, doc: The active prompt's token budget.}
  error_category: {type: string, doc: A provider failure's category.}
  error_type: {type: string, doc: "The vendor's code, or the error's type."}
  error_message: {type: string, doc: The error's message.}
  chunk_index: {type: int, doc: A token event's position in its call.}
  delta_kind: {type: string, doc: "`content` or `reasoning`."}
  delta: {type: string, doc: The streamed text.}
  input_strings: {type: list<string>, doc: The texts to embed.}
  input_count: {type: int, doc: How many there are.}
  dimensions: {type: int, doc: The length of each vector.}
  output_vectors: {type: list<list<number>>, doc: The embeddings.}
  query: {type: string, doc: The rerank query.}
  documents: {type: list<string>, doc: The documents to rerank.}
  document_count: {type: int, doc: How many there are.}
  top_k: {type: int, doc: How many results were asked for.}
  result_count: {type: int, doc: How many came back.}
  output_results: {type: list<event_scored_document>, doc: The scored documents.}
  tool_name: {type: string, doc: The tool that ran.}
  tool_call_id: {type: string, doc: The id of the model's request for it.}
  arguments: {type: exact, doc: What it was called with.}
  result: {type: exact, doc: What it returned.}
  entries: {type: exact, doc: The metadata that an augmentation added.}

event_usage:
  $doc: What an LLM, embedding or rerank call consumed.
  $extends: [llm_usage]
  input_tokens: {type: int, doc: The input tokens of an embedding or rerank call.}
  search_units: {type: int, doc: The billing units of a rerank call.}

event_prompt:
  $doc: The identity of a rendered prompt.
  name: {type: string, doc: The prompt's name.}
  version: {type: string, doc: Its version.}
  label: {type: string, doc: Its label.}
  template_hash: {type: string, doc: The hash of its template.}
  rendered_hash: {type: string, doc: The hash of its rendering.}

event_prompt_group:
  $doc: The identity of a prompt group.
  group_name: {type: string, doc: The group's name.}

event_token_budget:
  $doc: A prompt's token budget.
  input_max_tokens: {type: int, doc: The bound on input tokens.}
  total_max_tokens: {type: int, doc: The bound on all tokens.}

event_scored_document:
  $doc: One result of a rerank call.
  index: {type: int, doc: The document's position in the request.}
  relevance_score: {type: number, doc: Its score.}
  document: {type: string, doc: "Its text, if the provider echoed it."}
