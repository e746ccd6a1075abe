# Claims about Langfuse traces and the shape of their trees.

# Ids and attribution.
trace_id_equals_invocation_id_dashes_stripped:
  query: >-
    no_detached_traces | .actions[] | holds(.traces[].id == (.invocation_id | ascii_downcase | gsub("-";
    "")); "a trace whose id is not the invocation's")
  attach: [langfuse]
langfuse_trace_id_is_uuid_hex_dashes_stripped:
  query: >-
    no_detached_traces | .traces[].id == (planned_argument("invocation_id") | ascii_downcase | gsub("-";
    ""))
  attach: [langfuse]
langfuse_trace_id_is_sha256_first16_hex:
  implied_by: [langfuse_trace.id]
  doc: The case writes the digest of its own invocation id.
raw_invocation_id_in_trace_metadata:
  query: >-
    no_detached_traces | .traces[].metadata.invocation_id | . != null and . ==
    planned_argument("invocation_id")
  attach: [langfuse]
caller_invocation_id_verbatim_on_attribute:
  query: >-
    spans("openarmature.invocation")[] | attr("openarmature.invocation_id") | . != null and . ==
    planned_argument("invocation_id")
  attach: [otel]
implementation_name_present_on_trace:
  query: '.traces[].metadata.implementation_name | is_filled_text'
  attach: [langfuse]
implementation_version_present_on_trace:
  query: '.traces[].metadata.implementation_version | is_filled_text'
  attach: [langfuse]
rows_emit_with_default_privacy_config:
  query: '.traces[] | names_implementation and $plan.langfuse.disable_state_payload != false'
  attach: [langfuse]
rows_emit_with_state_payload_enabled:
  query: '.traces[] | names_implementation and $plan.langfuse.disable_state_payload == false'
  attach: [langfuse]
always_emit_invariant_inherited_from_spec_5_1:
  query: '.traces[] | names_implementation'
  attach: [langfuse]

# Sessions and users.
trace_session_id_equals_supplied_session_id:
  query: '.traces[].sessionId | . != null and . == planned_argument("session_id")'
  attach: [langfuse]
trace_session_id_unset:
  query: '.traces[].sessionId | holds(. == null; "the session \(.)")'
  attach: [langfuse]
all_traces_share_session_id:
  query: '.traces[].sessionId'
  attach: [langfuse]
  takes_value: true
traces_group_into_one_langfuse_session:
  query: '.traces | length > 1 and (map(.sessionId) | same)'
  attach: [langfuse]
each_invocation_distinct_trace_id:
  query: 'no_detached_traces | (.actions | every(.traces | length == 1)) and (.traces | map(.id) | distinct)'
  attach: [langfuse]
trace_user_id_equals_metadata_userid:
  query: '.traces[].userId | . != null and . == planned_argument("metadata").userId'
  attach: [langfuse]
user_id_promotion_is_additive:
  query: '.traces[] | [.userId, .metadata.userId] | same'
  attach: [langfuse]
trace_user_id_unset:
  query: '.traces[].userId | holds(. == null; "the user \(.)")'
  attach: [langfuse]
other_metadata_unaffected:
  query: '.traces[] | has_caller_metadata'
  attach: [langfuse]

# Resuming.
first_trace_unchanged:
  query: >-
    $evidence.actions[0].traces[] as $first
    | .traces != [] and (.traces | all(.id != $first.id or . == $first))
      and (.observations | all(.trace_id != $first.id))
  attach: [langfuse]
hooks_refire_on_resumed_trace:
  query: >-
    $evidence.actions[1:][]
    | [.traces[] | .input, .output]
      == [($plan.langfuse.trace_input_from_state.returns // .visits[0].state),
          ($plan.langfuse.trace_output_from_state.returns // .state)]
  attach: [langfuse]

# Detached traces.
dispatch_detached_child_trace_id_count:
  query: >-
    .observations[] | select(attr("detached") == true)
    | .trace_id as $own | attr("detached_child_trace_ids")
    | if sort == ([$block.traces[].id] - [$own] | sort) then length else "ids that are not those of the other traces" end
  attach: [langfuse]
  takes_value: true
all_instance_traces_carry_detached_from_invocation_id:
  query: >-
    (.observations[] | select(attr("detached") == true) | attr("detached_child_trace_ids")[]) as $id
    | [.traces[] | select(.id == $id) | .metadata.detached_from_invocation_id]
    | if . == [$block.invocation_id] then .[0] else null end
  attach: [langfuse]
  takes_value: true

# Caller metadata, and how far an augmentation reaches.
caller_metadata_top_level_on_trace:
  query: '.traces[] | has_caller_metadata'
  attach: [langfuse]
caller_metadata_top_level_on_every_observation:
  query: '.observations[] | has_caller_metadata'
  attach: [langfuse]
baseline_caller_metadata_universal:
  query: 'select(.traces != [] and .observations != []) | .traces[], .observations[] | has_caller_metadata'
  attach: [langfuse]
open_span_update_reaches_invocation_and_node_spans:
  query: >-
    no_detached_traces | generations[] | [parent, $block.traces[] | augmentation] | length == 2 and same and
    .[0] != {}
  attach: [langfuse]
fan_out_per_instance_metadata_isolation: &instances_isolated
  query: 'outer_instance_observations | keep_own_augmentations'
  attach: [langfuse]
outer_dispatch_spans_isolated: *instances_isolated
sibling_outer_instances_isolated: *instances_isolated
sibling_fan_out_instances_isolated: *instances_isolated
parallel_branches_per_branch_metadata_isolation:
  query: 'branch_observations | keep_own_augmentations'
  attach: [langfuse]
per_branch_oa_emitted_branch_name_isolation:
  query: 'branch_observations[] | [.name, (., descendants[] | attr("branch_name"))] | same'
  attach: [langfuse]
outer_dispatch_span_carries_inner_augmentation: &outer_instances_reached
  query: 'outer_instance_observations[] | has_inner_augmentation'
  attach: [langfuse]
outer_fan_out_instance_carries_branch_augmentation: *outer_instances_reached
sibling_branch_isolated_from_probe_augmentation:
  query: >-
    branch_observations[] | select(augmentation != {}) | siblings[]
    | ., descendants[] | is_not_augmented
  attach: [langfuse]
serial_subgraph_wrapper_carries_inner_augmentation:
  query: >-
    .observations[] | select(attr("subgraph_name") != null and (children | any(is_fan_out_observation)))
    | has_inner_augmentation
  attach: [langfuse]
shared_parent_spans_not_augmented:
  query: >-
    (.observations | map(select(is_shared_observation))) as $shared
    | select(.traces != [] and $shared != []) | .traces[], $shared[] | is_not_augmented
  attach: [langfuse]
fan_out_node_shared_parent_not_augmented:
  query: '.observations[] | select(is_fan_out_observation) | is_not_augmented'
  attach: [langfuse]
invocation_span_not_augmented:
  query: '.traces[] | is_not_augmented'
  attach: [langfuse]

# Parents under nested fan-outs. A generation is joined to its call by the response's id.
generation_count:
  query: 'generations | length'
  attach: [langfuse]
  takes_value: true
no_inner_observations_dropped_under_concurrent_nesting:
  query: >-
    .observations[] | select(is_fan_out_observation)
    | [range(attr("fan_out_item_count"))] == (children | map(attr("fan_out_index")) | sort)
      and (children | every(children | any(.type == "span")))
  attach: [langfuse]
generation_parents_under_own_lineage_calling_node_observation:
  query: >-
    generations | from_calls((.wrapper | not) and .node != null and is_inside("instance"); "an LLM call in a node inside a fan-out")[]
    | is_in_own_instance,
      holds(IN(parent.name; events_of_call[].node_name) and (parent | is_instance_observation | not);
            "a call of \(events_of_call[0].node_name) under \(parent.name // "the trace")")
  attach: [langfuse]
langfuse_parent_matches_otel_parent:
  query: >-
    no_call_retry | shows_response_ids | generations[] | response_id_of as $id
    | def path_of: ancestors | path_through(select(is_instance_observation) | attr("fan_out_index"));
      path_of as $langfuse
    | [llm_call_spans[] | select(response_id_of == $id) | ancestors[:-1]
       | path_through(select(is_instance_span) | attr("openarmature.node.fan_out_index"))] as $otel
    | holds(($otel | sort) == ([generations[] | select(response_id_of == $id) | path_of] | sort);
            "a call under /\($langfuse) in Langfuse, and under \($otel | map("/" + .)) in OpenTelemetry")
  attach: [langfuse, otel]
orphan_generation_parents_under_inner_fan_out_instance_observation:
  query: >-
    generations | orphans(.around | .[-1] == "instance" and (.[:-1] | index("instance")); "directly inside a nested fan-out")[]
    | is_in_own_instance,
      holds((parent | is_instance_observation) and (instance_chain | length > 1);
            "a generation under \(parent.name // "the trace"), which is no inner instance")
  attach: [langfuse]
orphan_generation_not_under_coincidentally_indexed_sibling:
  query: >-
    generations | orphans(is_inside("instance"); "inside a fan-out") | (.[] | is_in_own_instance),
    holds(every(.parent != null); "generations that lack a parent")
  attach: [langfuse]
orphan_generation_not_under_fan_out_node_or_trace:
  query: 'generations | dispatched_orphans[] | parent != null and (parent | is_fan_out_observation | not)'
  attach: [langfuse]
orphan_generation_sibling_of_calling_node_observation:
  query: >-
    generations | orphans_of_nodes[] | [events_of_call[].node_name] as $nodes
    | siblings | any(.type == "span" and IN(.name; $nodes[]))
  attach: [langfuse]
