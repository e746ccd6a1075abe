# Claims about failure isolation, degraded fan-out instances and callable branches.

# What the engine sees of an isolated failure.
engine_does_not_see_exception: &absorbed
  query: .outcome == "completed" and .error == null and (isolations | length > 0)
degrade_path_does_not_raise: *absorbed
fan_in_does_not_raise: *absorbed
matching_exception_caught:
  query: >-
    .outcome == "completed" and (isolations[].caught_exception.category | IN($case | .. | .matches_category?
    | values))
engine_sees_degraded_return: &merged
  query: .state as $state | isolations[].post_state | to_entries | every($state[.key] == .value)
degraded_return_reaches_engine_with_on_caught: *merged
callable_return_merges_via_reducer: *merged
callable_receives_pre_merge_state:
  implied_by: [expected_failure_isolation_event.pre_state, expected_failure_isolation_event.post_state]
non_matching_exception_propagates: &propagates
  query: .outcome == "errored" and node_events != [] and isolations == []
  raises: true
catch_non_matching_propagates: *propagates
no_event_when_predicate_does_not_match: &silent
  query: node_events != [] and isolations == []
no_event_when_catch_does_not_match: *silent

# The event.
event_is_distinct_from_node_event:
  query: isolations[] | .phase == null
event_name_is_caller_supplied:
  query: isolations[].event_name | IN(isolation_settings[].event_name)
framework_event_still_emits_with_on_caught:
  query: isolations != []
on_caught_fires_exactly_once:
  query: '[.probes[]? | select(.name == "on_caught_calls")] | length == 1'
on_caught_receives_original_exception:
  query: >-
    (.probes[]? | select(.name == "on_caught_calls").value.message)
    | IN($plan.graphs | .. | objects | select(.do? == "raise").error.message)

# Retry inside isolation.
retry_exhausts_before_isolation_catches: &exhausted
  query: >-
    no_dispatch("instance", "branch") | assume(planned_middleware("retry") | length == 1; "one retried
    node") | ($plan.graphs | .. | objects | select(.kind? == "retry").max_attempts) as $attempts | (.events
    | map(.type) | index("FailureIsolatedEvent")) as $caught | select($caught) | [.events[:$caught][]
    | select(.phase == "completed" and .error).attempt_index] == [range($attempts)]
outer_to_inner_ordering_load_bearing: *exhausted

# The caught error's category, message and chain.
default_predicate_catches_bare_exception:
  query: >-
    .outcome == "completed"
    and (isolations | every(.caught_exception | .category == null and .message != null))
caught_exception_category_null_for_non_categorized: &uncategorised
  query: isolations[].caught_exception | .category == null and .message != null
uncategorized_cause_yields_null_derived_category: *uncategorised
caught_exception_message_captures_str_exc:
  implied_by: [expected_failure_isolation_event.caught_exception.message]
category_resolves_through_node_exception_wrapper: &resolved
  query: >-
    isolations[].caught_exception.category
    | IN($plan.graphs | .. | objects | select(.do? == "raise").error.category | values)
category_not_masked_as_node_exception: *resolved
catch_matches_through_node_exception_carrier:
  query: >-
    isolations[].caught_exception
    | .chain[0].carrier and (.category | IN(isolation_settings[].catch[]?))
derived_category_is_outermost_non_carrier_with_category:
  query: >-
    isolations[].caught_exception
    | .category == first(.chain[] | select(.carrier | not).category | values)
chain_includes_carrier_and_originating:
  query: isolations[].caught_exception.chain | first.carrier and last.carrier == false
node_level_chain_is_single_non_carrier_link:
  query: isolations[].caught_exception.chain | map(.carrier) == [false]
chain_has_two_non_carrier_links:
  query: isolations[].caught_exception.chain | map(select(.carrier == false)) | length == 2

# What a degraded instance or branch contributes.
contribution_is_the_degraded_update:
  query: 'collected_slots | every(.slot == [.update[.field]])'
omitted_collect_field_yields_null_slot: &null_slot
  query: 'collected_slots | map(select(is_supplied | not)) | every(.slot == [null])'
absent_collect_field_yields_null_slot: *null_slot
extra_outputs_read_by_subgraph_field_name:
  query: 'extra_slots | map(select(is_supplied)) | every(.slot == [.update[.field]])'
extra_outputs_omission_is_null_slot:
  query: 'extra_slots | map(select(is_supplied | not)) | every(.slot == [null])'
uncovered_projected_field_skipped: &kept
  query: >-
    [$plan.graphs["@root"].nodes[] | {node: .name, branch: .parallel_branches.branches[]?}] as $all
    | assume(any($all[]; .branch.outputs); "outermost branches with `outputs`")
    | isolations[] as $isolation | $all[] | select(.branch.name == $isolation.branch_name) | .node as $node
    | .branch.outputs // {} | to_entries[] | . as {$key, $value}
    | select(($isolation.post_state | has($value) | not) and ([$all[].branch.outputs[$key] | values] | length == 1))
    | $block.state[$key] == first($block.visits[] | select(.graph == "@root" and .node == $node)).state[$key]
parent_keeps_prior_value: *kept
strict_reducer_null_slot_raises:
  implied_by: [expected_error.category, expected_error.raised_from]
degrade_does_not_suppress_reducer_error:
  query: (isolations | length > 0) and any(.error | recurse(.cause | values); .category == "reducer_error")

# Callable and conditional branches.
callable_branches_run_without_subgraph:
  query: >-
    no_dispatch("instance") | assume(planned_middleware("retry") == []; "no retries")
    | (planned_branches | select(.steps)) as $branch | watched_branch($branch.name) | select(. != [] or $branch.when == null)
    | map([.node_name, .phase]) == [[$branch.name, "started"], [$branch.name, "completed"]]
contributions_merge_via_parent_reducer:
  implied_by: [final_state]
when_false_branch_skipped: &skipped
  query: 'conditional_branches[] | select(.holds | not) | watched != [] and watched_branch(.name) == []'
skipped_branch_emits_no_event: *skipped
skipped_branch_no_contribution:
  implied_by: [final_state]
when_true_branch_dispatches:
  query: 'conditional_branches[] | select(.holds) | watched_branch(.name) | any(.phase == "completed")'
callable_branch_failure_isolated_and_degraded:
  implied_by: [expected_failure_isolation_event.post_state, final_state]
sibling_branch_completed:
  query: >-
    planned_branches | select(.middleware == null) as $branch | watched_branch($branch.name)
    | select(. != [] or $branch.when == null) | last | .phase == "completed" and .error == null
