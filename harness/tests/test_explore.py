"""`conform explore`, on the reference engine with and without defects, and on a real one."""

import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from test_openarmature import baseline, install

FAULTS = ("drain-time-parent", "scalar-span-key")
ORPHAN_FAULT = ("--fault", FAULTS[0])
ORPHAN = "middleware-call-span-moved"


def tampering(conform, defect, *options):
    script = Path(__file__).with_name("tampering_adapter.py")
    return "--adapter", shlex.join(
        map(str, [sys.executable, script, conform.binary, defect, *options])
    )


def written(conform, folder="findings"):
    return {file.name: file.read_text() for file in sorted((conform.folder / folder).glob("*"))}


def symptoms(conform):
    """The files' names, without the digest that ends each."""
    return {name.rsplit("-", 1)[0] for name in written(conform)}


def mismatches(cases):
    return {
        name: [(each["path"], each["observed"]) for each in case["mismatches"]]
        for name, case in cases.items()
        if case["verdict"] == "fail"
    }


@pytest.mark.parametrize("observer", ["queue", "inline"])
def test_the_reference_engine_agrees_with_the_oracle(conform, observer):
    done = conform("explore", "--count", 200, "--observer", observer, "--rules", "structure,timing")
    assert done.returncode == 0, done.stdout + done.stderr
    assert ": 200 pass\n" in done.stdout
    assert "Not explored" not in done.stdout
    assert not written(conform)


@pytest.mark.parametrize("observer", ["queue", "inline"])
@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_becomes_a_small_fixture_that_fails_alike_when_run(conform, fault, observer):
    engine = ("--fault", fault, "--observer", observer)
    found = mismatches(conform.cases("explore", "--count", 100, *engine))
    assert 1 <= len(found) <= 3
    assert mismatches(conform.cases("run", "findings", *engine)) == found
    for name, text in written(conform).items():
        graphs = conform("lint", "--plan", f"findings/{name}").stdout
        assert 2 <= graphs.count('"from"') <= 5, "each node has one edge"
        assert len(text.splitlines()) < 60
        assert re.search(r"^# See observability §", text, re.MULTILINE)
    assert conform("audit", "findings").returncode == 0, "they pass without the fault"


def test_the_seed_alone_decides_a_run(conform):
    def outcome(folder, *options):
        done = conform("explore", "--count", 30, *ORPHAN_FAULT, "--out", folder, *options)
        assert done.returncode == 1
        return re.sub(rf"in \S+ s|seed \d+|{folder}/?", "", done.stdout), written(conform, folder)

    alone = outcome("alone", "--jobs", 1)
    assert outcome("together", "--jobs", 3) == alone
    other = outcome("reseeded", "--seed", 2**40)
    assert other[0] != alone[0]
    assert other[1].keys() == alone[1].keys(), "one cause shrinks to one fixture"


@pytest.mark.parametrize(
    ("defect", "symptom"),
    [
        ("ignore_metadata", "invocation-span-invocation-metadata"),
        ("reverse_chains", "node-event-fan-out-index-chain"),
        ("lose_langfuse", "observation"),
    ],
)
def test_metadata_event_chains_and_langfuse_are_checked(conform, defect, symptom):
    assert conform("explore", "--count", 20, *tampering(conform, defect)).returncode == 1
    assert any(symptom in name for name in symptoms(conform)), symptoms(conform)


@pytest.mark.parametrize(
    ("defect", "word", "clause"),
    [
        ("lose_parameters", "llm configured", "observability §5"),
        ("never_collect", "collects", "§"),
        ("never_detach", "detached", "observability §4"),
        ("resume_afresh", "killed|fails_first_run", "pipeline-utilities §10"),
    ],
)
def test_a_defect_in_other_behaviour_shrinks_to_what_it_needs(conform, defect, word, clause):
    assert conform("explore", "--count", 40, *tampering(conform, defect)).returncode == 1
    texts = written(conform).values()
    assert all(re.search(f"^# Shape: .*({word})", text, re.MULTILINE) for text in texts)
    assert any(clause in text and len(text.splitlines()) < 60 for text in texts)
    assert conform("audit", "findings").returncode == 0, "they pass without the defect"


def test_each_assertion_of_a_generated_case_can_fail(conform):
    for seed in range(3):
        (conform.folder / "crashed").unlink(missing_ok=True)
        conform("explore", "--count", 1, "--seed", seed, *tampering(conform, "crash_once"))
    assert len(written(conform)) == 3, "a failure that does not recur is written as generated"
    done = conform("audit", "findings")
    assert done.returncode == 0, done.stdout


def shape_entry(conform, shape, rest):
    conform.write(
        "known.yaml", f"format: 1\nentries: [{{shape: '{shape}', reason: Known., {rest}}}]"
    )
    return "--baseline", "known.yaml"


def test_an_unchecked_shape_hides_its_own_defect_and_no_other(conform):
    known = shape_entry(conform, "<re:.*/(pre|post) call.*>", "unchecked: [spans, observations]")
    done = conform("explore", "--count", 40, *known, *ORPHAN_FAULT)
    assert done.returncode == 0, done.stdout
    assert "leaves 1 shape partly or wholly unchecked" in done.stdout
    assert conform("explore", "--count", 60, *known, "--fault", FAULTS[1]).returncode == 1


def test_a_part_whose_place_is_unchecked_is_still_judged_by_its_fields(conform):
    places = "unchecked: [span_place, observation_place]"
    options = ("explore", "--count", 40, *shape_entry(conform, "<re:.* call.*>", places))
    assert conform(*options, *ORPHAN_FAULT).returncode == 0
    assert conform(*options, *tampering(conform, "rename_tools", *ORPHAN_FAULT)).returncode == 1
    assert {"call-span-name", "call-observation-openarmature-tool-name"} <= symptoms(conform)
    assert ORPHAN not in symptoms(conform)
    assert conform("audit", "findings").returncode == 0


def test_the_place_of_every_other_part_is_still_judged(conform):
    known = shape_entry(conform, "<re:.*/body call.*>", "unchecked: [span_place]")
    assert conform("explore", "--count", 40, *known, *ORPHAN_FAULT).returncode == 1
    assert symptoms(conform) == {ORPHAN}


def test_the_mismatches_of_a_shape_are_excused_only_in_generated_cases_of_that_shape(conform):
    excuse = "mismatches: [{path: '<re:.*tool.name>', observed: another}]"
    adapter = tampering(conform, "rename_tools")
    known = shape_entry(conform, "<re:.* tool plain>", excuse)
    assert conform("explore", "--count", 20, *known, *adapter).returncode == 1
    assert not any(" tool plain\n" in text for text in written(conform).values())
    known = shape_entry(conform, "<re:.* tool .*>", excuse)
    assert conform("explore", "--count", 20, *known, *adapter).returncode == 0
    assert conform("run", "findings", *known, *adapter).returncode == 1


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("unchecked: [case]", "leave no case to generate"),
        ("unchecked: [span]", "lists some of spans"),
        ("unchecked: []", "either `mismatches` or `unchecked`"),
    ],
)
def test_a_shape_that_is_wrong_or_leaves_nothing_is_refused(conform, rest, message):
    done = conform("explore", *shape_entry(conform, "<re:.*>", rest))
    assert done.returncode == 2
    assert message in done.stderr


def test_a_deviation_of_every_tool_call_hides_no_other(conform):
    conform("explore", "--count", 20, *tampering(conform, "rename_tools", *ORPHAN_FAULT))
    renamed = {"call-span-name", "call-event-tool-name", "call-observation-openarmature-tool-name"}
    assert symptoms(conform) == renamed | {ORPHAN}


def test_what_the_baseline_excuses_everywhere_is_left_out(conform):
    excuse = "{path: '<re:.*tool.name>', observed: another}"
    conform.write("known.yaml", f"format: 1\nentries: [{{every_case: [{excuse}], reason: Known.}}]")
    options = ("explore", "--count", 20, "--baseline", "known.yaml")
    assert conform(*options, *tampering(conform, "rename_tools")).returncode == 0
    assert conform(*options, *tampering(conform, "rename_tools", *ORPHAN_FAULT)).returncode == 1
    assert symptoms(conform) == {ORPHAN}


def test_a_finding_that_is_put_in_the_baseline_is_not_found_again(conform):
    conform("explore", "--count", 20, *ORPHAN_FAULT)
    gate = (*ORPHAN_FAULT, "--baseline", "known.yaml")
    assert conform("run", "findings", *gate, "--update-baseline").returncode == 0
    done = conform("explore", "--count", 20, "--seed", 2, *gate)
    assert done.returncode == 0, done.stdout
    assert "The baseline excuses the fixtures of 1 cause" in done.stdout


def test_a_crash_is_shrunk_like_any_other_failure(conform):
    adapter = tampering(conform, "crash_on_rerank")
    done = conform("explore", "--count", 10, *adapter)
    assert done.returncode == 1
    assert "no reranker" in done.stdout
    assert ": 1 node;" in done.stdout
    rerun = conform.cases("run", "findings", *adapter).values()
    assert {case["category"] for case in rerun} == {"adapter_crash"}


def test_a_failure_that_does_not_recur_still_fails_the_run(conform):
    done = conform("explore", "--count", 1, *tampering(conform, "crash_once"))
    assert done.returncode == 1
    assert "did not happen again" in done.stdout
    assert "bad luck" in done.stdout
    assert symptoms(conform) == {"adapter-crash"}


def test_a_failure_that_does_not_recur_shows_what_its_file_would_have(conform):
    adapter = tampering(conform, "rename_tools_once")
    seen = conform.cases("explore", "--count", 10, "--jobs", 1, *adapter)
    again = conform.cases("run", "findings", *tampering(conform, "rename_tools"))
    ((name, written_case),) = again.items()
    assert "did not happen again" in seen[name]["message"]
    assert seen[name]["trees"] == written_case["trees"]
    assert seen[name]["mismatches"] == written_case["mismatches"]
    assert len(seen[name]["spans"]) == len(written_case["spans"]) > 0


def test_a_baseline_excuses_a_failure_that_does_not_recur_by_its_name(conform):
    explore = ("explore", "--count", 10, "--jobs", 1, *tampering(conform, "rename_tools_once"))
    assert conform(*explore).returncode == 1
    baseline = ("--baseline", "known.yaml")
    conform("run", "findings", *tampering(conform, "rename_tools"), *baseline, "--update-baseline")
    (conform.folder / "renamed").unlink()
    done = conform(*explore, *baseline)
    assert done.returncode == 0, done.stdout
    assert "The baseline excuses the fixtures of 1 cause" in done.stdout


def test_an_adapter_that_hangs_ends_the_search(conform):
    done = conform("explore", "--count", 10_000, "--timeout", 0.05, *tampering(conform, "hang"))
    assert done.returncode == 1
    assert "Too many cases timed out" in done.stdout
    assert symptoms(conform) == {"adapter-timeout"}


def test_only_declared_features_are_used_and_the_rest_are_named(conform):
    done = conform("explore", "--count", 50, *tampering(conform, "declare_little"))
    assert done.returncode == 0, done.stdout
    assert ": 50 pass\n" in done.stdout
    assert re.search(r"Not explored.*otel, langfuse, parallel_branches", done.stdout)


def test_a_signal_never_leaves_a_pass(conform):
    adapter = f"touch started; exec {shlex.quote(str(conform.binary))} adapter serve"
    command = [conform.binary, "explore", "--count", "1000000000", "--adapter", adapter]
    with subprocess.Popen(
        command, cwd=conform.folder, stdout=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (conform.folder / "started").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert "A signal cut the run short" in process.communicate()[0]
    assert process.returncode == 1


@pytest.mark.parametrize(
    "options", [("--count", 0), ("--seed", -1), ("--out", "file"), ("--adapter", "false")]
)
def test_nothing_is_judged_with_bad_options(conform, options):
    conform.write("file", "")
    assert conform("explore", *options).returncode == 2


@pytest.mark.adapters
def test_openarmature_0_17_passes_with_its_baseline(conform):
    gate = ("--adapter", install("0.17.0"), "--baseline", baseline("0.17.0"))
    done = conform("explore", "--count", 300, *gate)
    assert done.returncode == 0, done.stdout


@pytest.mark.adapters
def test_it_finds_the_parenting_defects_of_openarmature_0_16(conform):
    gate = ("--adapter", install("0.16.0"), "--baseline", baseline("0.16.0"))
    only_spans = shape_entry(conform, "<re:.*>", "unchecked: [observations, events]")
    assert conform("explore", "--count", 60, *gate, *only_spans).returncode == 1
    parenting = {ORPHAN, "call-span-moved", "node-span-moved", "dispatch-span-moved"}
    short = {
        name.rsplit("-", 1)[0]: f"findings/{name}"
        for name, text in written(conform).items()
        if len(text.splitlines()) < 60
    }
    assert parenting <= short.keys()
    files = [short[symptom] for symptom in parenting]
    assert set(conform.verdicts("run", *files, *gate).values()) == {"fail"}
    assert conform("run", "findings").returncode == 0
