# Checkpoints: saving, crashing, resuming and migrating.

case:
  checkpointer: {type: "enum(in_memory, sqlite) | checkpointer", needs: checkpoint, backend: true, doc: "Registers a checkpointer. `sqlite` is one that stores plain data, which migrations need."}
  migrations: {type: list<migration>, needs: checkpoint.migrations, doc: State migrations for checkpoints.}
  seeded_record: {type: seeded_record, doc: A record that the checkpointer holds from the start.}
  populate_checkpointer_via_runs: {type: int, range: [0, 1000], doc: Runs the graph this many times before the call that is judged.}
  crash_injection: {type: crash_injection, doc: Abandons the first run right after a save.}
  resume: {type: resume, excludes: [invocations, sequential_invocations, run_count], doc: Resumes from a checkpoint.}
  first_run_expected: {type: expected, reads: ., doc: Assertions on the run before the resume.}
  first_run_expected_error: {type: raised_error, reads: raised_error(), raises: true, doc: The run before the resume raised this error.}
  saved_record_assertions: {type: checkpoint_record, reads: checkpoint, doc: The record that the checkpointer holds once the first run has ended.}
  every_save_assertions: {type: checkpoint_record, reads: query(every_save), match: every_item, attach: [checkpoint_saves], doc: "Every record that was saved, of which there is at least one."}
  expected_chain_ambiguity_error: &ambiguity
    {type: string, reads: raised_error(category), raises: true, doc: "An error of this category was raised, at registration or on resuming."}

call_arguments:
  resume_invocation: {type: string, means: {first: " initial "}, doc: "The invocation to resume: an id, or `<from NAME outcome>` for an earlier entry of `invocations`. Another placeholder is the first entry if it says `initial`, else the one before."}
  runtime_state_subclass: {type: state_subclass, needs: checkpoint.state_subclass, doc: Passes the state as an instance of a subtype.}

body:
  lists_checkpoints_into: {type: string, needs: checkpoint.operations, doc: "Writes the `invocation_id`, `correlation_id` and `completed_node_count` of each summary that the checkpointer lists into this field, in the order of the ids."}
  deletes_checkpoint: {type: string, needs: checkpoint.operations, doc: Has the checkpointer delete this invocation.}

fan_out:
  abort_after_instance: {type: int, doc: "In the first run, the node raises once this instance's completion is saved."}

checkpointer:
  $doc: A checkpointer with settings.
  kind: {type: "enum(in_memory, in_memory_batched, sqlite)", required: true, backend: true, doc: The backend.}
  fan_out_internal_save_batching: {type: save_batching, needs: checkpoint.batching, doc: Buffers the saves made inside fan-outs.}
  saves_fail: {type: bool, needs: checkpoint.operations, doc: Every save raises.}

save_batching:
  $doc: When buffered saves become durable.
  flush_every: {type: int, required: true, range: [1], becomes: flush_every, doc: After this many.}

state_subclass:
  $doc: A subtype of the graph's state.
  schema_version: {type: string, required: true, doc: The version that it declares.}

migration:
  $doc: A function from one version of the state to another.
  from_version: {type: string, required: true, doc: The version that it takes.}
  to_version: {type: string, required: true, doc: The version that it gives.}
  migrate:
    type: "enum(add_new_field_default, add_v2_field, add_v3_field, add_ten_to_value, multiply_value_by_two, identity_passthrough, irrelevant, should_not_run, raises_keyerror, raises_during_migration) | migration_update"
    required: true
    means:
      add_new_field_default: {fields: {new_field: v2_default}}
      add_v2_field: {fields: {v2_field: v2_default}}
      add_v3_field: {fields: {v3_field: v3_default}}
      add_ten_to_value: {fields: {value: ["+", [get, [state], value], 10]}}
      multiply_value_by_two: {fields: {value: ["*", [get, [state], value], 2]}}
      identity_passthrough: {fields: {}}
      irrelevant: {fields: {}}
      should_not_run: {raises: {message: the migration raised, mock: should_not_run}}
      raises_keyerror: {raises: {message: the migration raised, mock: raises_keyerror, type: KeyError}}
      raises_during_migration: {raises: {message: the migration raised, mock: raises_during_migration}}
    doc: One of the spec's mocks, or the fields to set.

migration_update:
  $doc: A migration that sets fields.
  update: {type: map<any>, required: true, doc: Laid over the old state.}

crash_injection:
  $doc: The save after which the first run is abandoned.
  after_node: {type: string, excludes: [after_fan_out_instance], doc: That of this node.}
  after_fan_out_instance: {type: fan_out_instance, doc: That of this instance's completion.}

fan_out_instance:
  $doc: One instance of a fan-out.
  node: {type: string, required: true, doc: The fan-out node.}
  index: {type: int, required: true, doc: The instance.}

resume:
  $doc: A call that resumes from a checkpoint, with the assertions that read it.
  $extends: [call_arguments]
  from_first_run: {type: bool, doc: "Runs the case's call first, and resumes that."}
  from_seeded_record: {type: bool, doc: Resumes from `seeded_record`.}
  resume_with_modified_items: {type: map<any>, doc: Replaces these fields in the state that is loaded.}
  expected: {type: expected, reads: ., doc: Assertions on the resumed call.}
  expected_error: {type: raised_error, reads: raised_error(), raises: true, doc: The resumed call raised this error.}
  expected_chain_ambiguity_error: *ambiguity
  invariants: {type: invariants, reads: ., doc: Claims about the resumed call.}

seeded_record:
  $doc: A checkpoint record, as an earlier run would have left it.
  invocation_id: {type: string, doc: The id that it is held under.}
  correlation_id: {type: string, doc: Its correlation id.}
  schema_version: {type: string, doc: The version of its states. The default is the graph's.}
  state: {type: map<any>, required: true, doc: The state of the innermost graph.}
  parent_states: {type: list<map<any>>, doc: "The states of the graphs around that, outermost first."}
  completed_positions: {type: list<node_position>, doc: The nodes that have completed.}
  fan_out_progress: {type: list<seeded_fan_out>, doc: The fan-outs in flight.}

fan_out_place:
  $doc: Where a fan-out node is.
  namespace: {type: list<string>, doc: The nodes that lead to its graph.}
  fan_out_node_name: {type: string, required: true, doc: The node.}

seeded_fan_out:
  $doc: A fan-out in flight.
  $extends: [fan_out_place]
  enclosing_fan_out_lineage: {type: list<enclosing_instance>, doc: "The instances that it runs in, outermost first."}
  instance_count: {type: int, required: true, doc: How many instances it has.}
  instances: {type: list<seeded_instance>, required: true, doc: Each instance's progress.}

enclosing_instance:
  $doc: An instance of an outer fan-out.
  $extends: [fan_out_place]
  fan_out_index: {type: int, required: true, doc: The instance.}

seeded_instance:
  $doc: How far one instance got.
  state: &instance_state {type: "enum(completed, in_flight, not_started)", required: true, doc: Its progress.}
  result: {type: any, doc: What it contributes.}
  result_is_error: {type: bool, doc: Whether that is a collected error.}
  completed_inner_positions: {type: list<node_position>, doc: Its nodes that have completed.}

node_position:
  $doc: A node that has completed.
  namespace: {type: list<string>, doc: The nodes that lead to its graph.}
  node_name: {type: string, required: true, doc: The node.}
  step: {type: int, doc: Its step.}
  attempt_index: {type: int, doc: The attempt that succeeded.}
  fan_out_index: {type: int, doc: The instance that it ran in.}

checkpoint_record:
  $doc: A checkpoint record that the engine saved.
  invocation_id: {type: string, doc: The invocation.}
  correlation_id: {type: string, doc: Its correlation id.}
  schema_version: {type: string, doc: The version of its states.}
  last_saved_at: {type: string, doc: When it was saved.}
  state: {type: state, doc: The whole state.}
  parent_states: {type: list<state>, doc: "The states of the graphs around it, outermost first."}
  completed_positions: {type: list<node_position>, doc: "The nodes that have completed, in order."}
  fan_out_progress: {type: map<fan_out_progress>, reads: query(fan_outs_in_flight), doc: The outermost fan-outs in flight by node. Null says that there is none.}
  fan_outs_include: {type: includes<placed_fan_out>, reads: fan_out_progress, doc: "Fan-outs in flight at any depth, among others."}
  after_node: {type: string, reads: 'query(.completed_positions[-1].node_name)', doc: The last node that has completed.}
  fan_out_node_in_completed_positions: {type: bool, reads: query(has_completed_fan_out), doc: Whether a fan-out node has completed.}
  parent_states_present: {type: bool, reads: has_items(parent_states), doc: Whether it was saved inside a subgraph.}
  parent_states_outermost_first: {type: bool, reads: query(parent_states_follow_nesting), doc: "Each parent state has the fields of the graph at its depth."}

fan_out_progress:
  $doc: A fan-out in flight.
  instance_count: {type: int, doc: How many instances it has.}
  instances: {type: list<instance_progress>, doc: "Each instance's progress, by index."}

placed_fan_out:
  $doc: A fan-out in flight, and where it is.
  $extends: [fan_out_place, fan_out_progress]

instance_progress:
  $doc: How far one instance got.
  $extends: [seeded_instance]
  state: {<<: *instance_state, required: false}
  state_one_of: {type: "list<enum(completed, in_flight, not_started)>", reads: state, match: one_of, doc: Its progress is one of these.}
  result: {type: state, doc: What it contributes.}
  result_present: {type: bool, reads: result, match: is_set, doc: Whether it contributes anything.}

expected:
  checkpoint_saves: {type: list<checkpoint_record>, attach: [checkpoint_saves], doc: "The records that the call saved, in order."}
  latest_record_assertions: {type: checkpoint_record, reads: 'query(.checkpoint_saves[-1])', attach: [checkpoint_saves], doc: The record of the call's last save.}
  checkpointer_assertions: {type: held_record, reads: ., doc: What is held for the invocation after the call.}
  migrations_run: {type: list<string>, reads: query(migrations_run), refuted_by: {probes: [{name: migration, value: a->b}]}, doc: "Each application of a migration, as `from->to`. The states of one record may be migrated in any interleaving."}
  nodes_executed_during_resume: {type: list<string>, reads: query(function_nodes_executed), refuted_by: {visits: [{graph: "@root", node: <key>, attempt_index: 0}]}, doc: "The function nodes at any depth that the call ran, in order, with retries counted once."}
  nodes_skipped_during_resume: {type: unordered<string>, reads: query(function_nodes_skipped), doc: The function nodes that the loaded record had completed and the call did not run.}
  instances_executed_during_resume: {type: unordered<int>, reads: query(instances_executed), doc: The instances of the outermost fan-out that the call ran.}
  instances_skipped_during_resume: {type: unordered<int>, reads: query(instances_skipped), doc: The instances that the loaded record had completed and the call did not run.}
  successful_attempt_index_during_resume: {type: int, reads: query(successful_attempt_index), doc: The attempt at which the case's one retried node succeeded.}

held_record:
  $doc: The record that is held for an invocation.
  record_type: {type: "enum(checkpoint, suspended)", doc: Its kind.}
  paused_invocation_record_exists: {type: bool, reads: equals(record_type=suspended), doc: Whether it is a paused invocation.}
