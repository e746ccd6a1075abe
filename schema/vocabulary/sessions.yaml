# Sessions: state that lasts from one invocation to the next.

case:
  session_store: {type: enum(in_memory) | session_store, needs: sessions.store, backend: true, doc: Registers a session store.}
  auto_save: {type: bool, doc: Whether the engine saves the session when the graph ends.}
  session_state: {type: session_projection, doc: The part of the state that a session keeps.}
  session_migrations: {type: list<migration>, doc: State migrations for sessions.}
  seeded_session: {type: seeded_session, doc: A record that the store holds from the start.}

call_arguments:
  session_id: {type: string | null, doc: The session that the call is bound to.}

body:
  explicit_save_session: {type: bool, doc: "Saves the session now, with the node's update so far."}

session_store:
  $doc: A session store with settings.
  type: {type: enum(in_memory), required: true, backend: true, doc: The backend.}
  behavior: {type: session_store_failures, doc: Operations that fail.}

session_store_failures:
  $doc: The operations of a store that always fail.
  load_raises: {type: enum(session_load_failed), doc: Loading.}
  save_raises: {type: enum(session_save_failed), doc: Saving.}

session_projection:
  $doc: A session's own state type.
  fields: {type: list<string>, required: true, doc: The graph's fields that it has.}

seeded_session:
  $doc: A session record, as an earlier invocation would have left it.
  session_id: {type: string, doc: Its session. The default is the first that a call names.}
  schema_version: {type: string, doc: The version of its state. The default is the graph's.}
  state: {type: map<any>, required: true, doc: Its state.}

invocation:
  expected_final_state: {type: state, reads: state, doc: As `final_state` in `expected`.}
  loaded_session_state: &loaded
    {type: state, reads: query(loaded_session_state), doc: The whole state that the call loaded. Null says that the store had no record.}
  saved_session_assertions: &saved
    {type: session_record, reads: query(saved_session), doc: The record that the store holds for the call's session afterwards.}
  loaded_invoke_state_for_scratch: {type: state, reads: 'query(entry_state(. == "@root").scratch)', doc: The field `scratch` of `entry_state`.}

expected:
  loaded_session_state: *loaded
  saved_session_assertions: *saved
  entry_state: {type: state, reads: 'query(entry_state(. == "@root"))', doc: "The whole state after the session was loaded, before the first node."}
  inner_pre_state: {type: state, reads: 'query(entry_state(. != "@root"))', doc: The whole state with which the first subgraph started.}
  instance_pre_states: {type: list<state>, reads: query(instance_entry_states), doc: "The whole state with which each fan-out instance started, by index."}
  store_after:
    - {type: session_lookup, reads: ., doc: What the store holds for one session after the call.}
    - {type: map<session_record | null>, reads: sessions, doc: What the store holds for each of these sessions after the call. Null is no record.}
  session_store_load_calls: {type: int, reads: 'query(session_records("load") | length)', refuted_by: &load {session_calls: [{operation: load, session_id: s}]}, doc: How many loads the store received.}
  session_store_save_calls: {type: int, reads: 'query(session_records("save") | length)', refuted_by: &save {session_calls: [{operation: save, session_id: s}]}, doc: How many saves the store received.}
  no_session_load: {type: bool, reads: 'query(session_records("load") == [])', refuted_by: *load, doc: No store received a load.}
  no_session_save: {type: bool, reads: 'query(session_records("save") == [])', refuted_by: *save, doc: No store received a save.}
  store_untouched: {type: bool, reads: is_empty(session_calls), refuted_by: *load, doc: No store received any call.}
  no_auto_save_on_end: {type: bool, reads: query(only_explicit_saves), refuted_by: *save, doc: The store received no saves but those that nodes asked for.}

session_record:
  $doc: A session's record in the store.
  state: {type: state, doc: Its whole state.}
  schema_version: {type: string, doc: The version of that state.}
  excludes_fields: {type: list<string>, reads: state, match: absent, doc: Fields that its state does not have.}

session_lookup:
  $doc: One load from the store.
  load_returns_none_for_session_id: {type: string, reads: sessions, match: absent, excludes: [load_returns_for_session_id], doc: This session has no record.}
  load_returns_for_session_id: {type: string, reads: sessions, match: present, doc: This session has a record.}
  loaded_state: {type: state, reads: 'query(looked_up_session("state"))', doc: That record's whole state.}
  loaded_schema_version: {type: string, reads: 'query(looked_up_session("schema_version"))', doc: That record's version.}
