# Sessions.

second_invoke_loads_first_invoke_state: &loads_previous
  query: >-
    assume($plan.actions[:2] | length == 2 and (map(.session_id) | same); "two calls in one session")
    | (first_call | session_records("save")[-1].state) as $saved | ($evidence.actions[1]
    | session_records("load")[0].state) == $saved and ($saved | to_entries
    | every($evidence.actions[1].visits[0].state[.key] == .value))
projected_field_persists_across_invokes: *loads_previous
saved_record_overwrites_prior:
  query: >-
    $plan.actions[-1].session_id as $id
    | assume($id and $id == $plan.actions[0].session_id and $plan.sessions.fields == null;
             "first and last calls in one session, which saves every field")
    | last_call.sessions[$id].state | . == last_call.state and . != first_call.sessions[$id].state
scratch_field_never_persisted:
  query: '[$evidence.actions[] | session_records("save")[], .sessions[]] | every(.state | keys == ($plan.sessions.fields | sort))'
mid_invoke_save_survives_subsequent_crash:
  query: '.outcome == "errored" and (session_records("save") | length > 0 and [.[-1]] == [$block.sessions[]])'
migration_runs_before_projection_merge:
  query: >-
    migrations_applied != [] and .visits[0].state != null
    and (.visits[0].state as $entry | session_records("load")[0].state | to_entries | any($entry[.key] != .value))
node_never_invoked: {query: '.outcome == "errored" and entered_nodes == [] and node_events == []'}
no_invoke_attempted: {query: '.raised_at == "registration" and entered_nodes == [] and (.session_calls // []) == []'}

subgraph_state_fields_match_subgraph_schema: &own_fields {query: 'inner_visits | every(has_own_fields_only)'}
fan_out_instance_state_fields_match_subgraph_schema: *own_fields
subgraph_does_not_see_session_state_directly: &session_hidden
  query: >-
    (session_records("load")[0].state | keys) as $session | inner_visits | every(($session -
    ($plan.graphs[.graph].fields | keys)) as $private | .state | keys | . - $private == .)
fan_out_instances_do_not_see_session_state_directly: *session_hidden
no_inner_session_load_or_save: &only_at_ends {query: 'inner_visits != [] and store_called_only_at_ends'}
no_per_instance_session_load_or_save: *only_at_ends

session_id_uniform_across_span_tree: {query: 'spans[] | attr("openarmature.session_id")', attach: [otel], takes_value: true}
all_logs_carry_session_id: {query: '.logs[] | attr("openarmature.session_id")', attach: [otel, logs], takes_value: true}
node_event_does_not_carry_session_id_field: {query: 'node_events | every(has("session_id") | not)'}
