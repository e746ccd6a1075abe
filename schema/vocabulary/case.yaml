case:
  $doc: One scenario. Keys beside `cases` serve every case of the file that does not write them.
  name: {type: string | int, match: prose, doc: The case's name in reports and baselines.}
  description: {type: string, match: prose, doc: What the case is for.}
  conformance_version: {type: string, doc: The oldest release of the spec that can run the case.}
  requires_capability:
    type: capabilities
    doc: The case is skipped unless the adapter's capabilities have these values.
  expected: {type: expected, reads: ., doc: What the case's calls must produce.}
  invariants: {type: invariants, reads: ., doc: Named claims about the case's calls.}

capabilities:
  $doc: What the spec leaves to each engine. One that an adapter does not declare is false.
  $other: {type: bool, doc: A capability of your own.}
  anthropic_fallback_tool_coercion: {type: bool, doc: "Without native structured output, Anthropic is made to call a tool."}
  boundary_middleware_lineage: {type: bool, doc: The spans of calls from instance and branch middleware lie under the instance or branch.}
  langfuse_bound_provider_detection: {type: bool, doc: The engine can tell which tracer provider a Langfuse client is bound to.}
  langfuse_token_budget_warning_level: {type: bool, doc: A generation over its token budget has the level WARNING.}
  llm_prompt_augmentation_fallback: {type: bool, doc: "Without native structured output, the schema goes into the prompt."}
  llm_strict_native_schema: {type: bool, doc: Native structured output is requested as strict.}
  metadata_augmentation_event: {type: bool, doc: Setting metadata in mid-invocation dispatches an event.}
  metrics_advised_buckets: {type: bool, doc: Histograms have the bucket boundaries that the spec advises.}
  session_save_at_suspend: {type: bool, doc: A session is saved when its invocation suspends.}
  wrapper_lineage_reaches_dispatch_middleware: {type: bool, doc: The events of calls from instance and branch middleware name the instance or branch.}

expected:
  $doc: Assertions on what one call, or all of a case's calls, produced.
  $claims: true
  invariants: {type: invariants, reads: ., doc: Named claims.}

invariants:
  $doc: Named claims from the catalogue.
  $claims: true
