# Checkpoints, resuming and migrations.

save_count: {query: '.checkpoint_saves // [] | length', attach: [checkpoint_saves], takes_value: true}
save_order_matches_completed_event_order:
  query: >-
    no_dispatch("instance", "branch", "subgraph")
    | [events_in_phase("completed")[] | select(.error == null).node_name] as $completed
    | $completed != [] and [.checkpoint_saves[].completed_positions[-1].node_name] == $completed
  attach: [checkpoint_saves]
invocation_id_is_uuidv4: {query: '.checkpoint.invocation_id == .invocation_id and (.invocation_id | is_random_uuid)'}
last_saved_at_monotonic_across_saves:
  query: '[.checkpoint_saves[].last_saved_at | rtrimstr("Z") | rtrimstr("+00:00")] | length > 1 and . == sort'
  attach: [checkpoint_saves]
completed_positions_step_monotonic:
  query: '[.checkpoint.completed_positions[].step | numbers] | length > 1 and . == sort and .[0] < .[-1]'

# Identity across a resume.
resumed_invocation_id_differs_from_original: &ids_differ
  query: 'resumes | [first_call, last_call | .invocation_id] | distinct'
first_and_resumed_invocation_ids_differ: *ids_differ
resumed_correlation_id_matches_original: &same_correlation
  query: 'resumes | [first_call, last_call | .correlation_id] | same'
resumed_run_correlation_id_matches_first: *same_correlation
no_new_correlation_id_generated_on_resume:
  query: >-
    resumes | [first_call.correlation_id, last_call.correlation_id, last_call.checkpoint.correlation_id]
    | same
correlation_id_uniform_across_both_runs:
  query: >-
    resumes | ($evidence.actions | every(.spans | length > 0)) and ([$evidence.actions[] | .correlation_id,
    (.spans[] | correlation_of)] | same)
  attach: [otel]
first_run_correlation_id: {query: first_call.correlation_id, takes_value: true}
resumed_run_correlation_id:
  query: 'resumes | last_call.correlation_id'
  takes_value: true
saved_record_correlation_id: {query: first_call.checkpoint.correlation_id, takes_value: true}
first_run_correlation_id_is_uuidv4: {query: first_call.correlation_id | is_random_uuid}
first_run_invocation_id: {query: first_call.invocation_id, takes_value: true}
resumed_run_invocation_id_is_fresh_uuidv4:
  query: 'resumes | last_call.invocation_id | is_random_uuid and . != first_call.invocation_id'
resumed_run_invocation_id_not_caller_supplied:
  query: '[last_call.invocation_id, $plan.actions[-1].invocation_id] | distinct'

# Where a resume continues.
attempt_index_reset_to_zero_on_resume:
  query: >-
    resumes | last_call | events_in_phase("started")[0].attempt_index == 0 and
    first_call.visits[-1].attempt_index > 0
after_node_crash_rolls_node_forward:
  query: >-
    assume(IN($plan.actions[0].crash.node; outermost_graph.nodes[].name); "a crash after an outermost node")
    | $plan.actions[0].crash.node as $node | first_call.outcome == "crashed" and
    loaded_record.completed_positions[-1].node_name == $node and (last_call | entered_nodes[0]) == ($node
    | successor_in("@root"))
subgraph_re_entry_uses_parent_states:
  query: 'loaded_record.parent_states[0] | . != null and . == last_call.visits[0].state'
inner_first_node_not_re_run:
  query: 'inner_visits | every(.node != $plan.graphs[.graph].entry)'

# Migrations.
single_migration_invocation: {query: migrations_applied | length == 1}
migration_count: &migration_count {query: migrations_applied | length, takes_value: true}
migration_invocation_count: *migration_count
migration_order_matches_chain:
  query: >-
    migrations_applied | map(split("->"))
    | length > 0 and [loaded_record.schema_version, .[][1]] == [.[][0], outermost_graph.schema_version]
migration_registry_not_consulted: {query: '.outcome == "completed" and migrations_applied == []'}
error_category_not:
  doc: The call raised, and no link of its error has one of these categories.
  query: 'if raised_categories | length > 0 and . - $written == . then $written else raised_categories end'
  absence: true
  takes_value: true

# Fan-outs.
no_duplicate_results: {query: collected_results | distinct}
results_list_length: {query: collected_results | arrays | length, takes_value: true}
no_duplicate_error_entries:
  query: >-
    (last_call.state[outermost_fan_out.errors_field] | length)
    == ([loaded_record.fan_out_progress[].instances[] | select(.result_is_error)] | length)
       + ([last_call.events[] | select(.fan_out_index != null and .error != null) | .fan_out_index] | unique | length)
# In these, the name is `instance_` and an index.
<name>_executes_step_a_on_resume: {query: 'visits_of_named_instance | any(.node == "step_a")'}
<name>_executes_step_b_on_resume: {query: 'visits_of_named_instance | any(.node == "step_b")'}
<name>_attempt_index_on_resume:
  query: 'visits_of_named_instance[0].attempt_index | values'
  takes_value: true
<name>_resume_attempt_count:
  query: 'visits_of_named_instance | map(.attempt_index) | unique | length'
  takes_value: true
batching_scoped_to_fan_out_internal_saves_only:
  doc: The save that ends the resumed call is durable at once, though the batch is not full.
  query: 'last_call | .checkpoint.state == .state and .state != null and (.checkpoint.completed_positions | length) > 0'
degrade_slot_rolled_forward_unchanged:
  query: >-
    loaded_record.fan_out_progress[0].instances | to_entries | map(select(.value.state == "completed"))
    | every(.value.result == collected_results[.key] and visits_of_instance(.key) == [])
inner_fan_out_progress_matched_per_enclosing_lineage:
  query: 'nested_instances_run | length > 0 and . == nested_instances_saved(. != "completed")'
each_outer_instance_skips_only_its_own_completed_inner_instances:
  query: '(every_nested_instance - nested_instances_run) == nested_instances_saved(. == "completed")'
no_inner_instance_skipped_across_enclosing_instances:
  query: 'nested_instances_saved(. != "completed") | length > 0 and . - nested_instances_run == []'
legacy_unlineaged_entry_not_applied_to_nested_fan_out: &all_run_again
  query: 'nested_instances_run | length > 0 and . == every_nested_instance'
all_inner_instances_re_run_in_every_outer_instance: *all_run_again
