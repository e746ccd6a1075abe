"""Input past each limit of docs/limits.md is refused by name, under a cap on memory and time."""

import gzip
import json
import os
import shlex
from collections.abc import Callable
from dataclasses import replace

import pytest
from conftest import Conform
from scripted_cases import FAN_OUT, ONE_SPAN, adapter, case

MIB = 1 << 20
HUGE_TEXT = {"role": "user", "content_repeat": {"char": "x", "bytes": 8 * MIB}}


@pytest.fixture
def capped(conform: Conform) -> Conform:
    """The binary, and each process that it starts, with 3 GiB and a minute of processor time."""
    if "ASAN_OPTIONS" in os.environ:
        return conform  # A sanitizer reserves terabytes.
    script = conform.write(
        "capped",
        f"#!/bin/sh\nulimit -d {3 * MIB}\nulimit -t 60\n"
        f'exec {shlex.quote(str(conform.binary))} "$@"\n',
    )
    script.chmod(0o755)
    return replace(conform, binary=script)


def error_of(conform: Conform, text: str, *options: object) -> str:
    [result] = conform.cases("run", conform.write("case.yaml", text), *options).values()
    assert result["verdict"] == "error"
    return result["message"]


def with_keys(**keys: object) -> str:
    return json.dumps(case(**keys))


def billion_laughs() -> str:
    levels = (f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(10))
    return "a0: &a0 ha\n" + "".join(levels)


def nested_fan_outs() -> str:
    fan_out = FAN_OUT["nodes"]["only"]["fan_out"] | {"count": 90_000}
    middle = case(nodes={"only": {"fan_out": fan_out}})
    return with_keys(
        subgraph=FAN_OUT["subgraph"],
        subgraphs={"middle": {key: middle[key] for key in ("state", "entry", "nodes", "edges")}},
        nodes={"only": {"fan_out": fan_out | {"subgraph": "middle", "collect_field": "value"}}},
    )


FIXTURES: dict[str, Callable[[], str]] = {
    "limit of 16 MiB": lambda: "#" * (16 * MIB + 1),
    "limit of 450": lambda: "- " * MIB,
    "brackets than the limit of 2000000": lambda: "[" * (15 * MIB),
    "aliases expand past the limit of 1000000": billion_laughs,
    "keys than the limit of 20000": lambda: "".join(f"k{n}: 1\n" for n in range(20_001)),
    "copies pass the limit of 5000000": lambda: with_keys(
        description="x" * MIB, cases=[{"name": f"c{n}"} for n in range(2000)]
    ),
    "texts and calls pass the limit of 32 MiB": lambda: with_keys(
        nodes={"only": {"calls_llm": {"messages": [HUGE_TEXT] * 1000}}}
    ),
    "calls pass the limit of 32 MiB": lambda: with_keys(text="x" * MIB, run_count=10_000),
    "from 1 to 10000": lambda: with_keys(run_count=10**18),
    "limit of 10000000": lambda: with_keys(expected={"span_tree": [{"count": 10**18}]}),
    "limit of 100000 instances": nested_fan_outs,
}


@pytest.mark.parametrize("limit", FIXTURES)
def test_a_fixture_past_a_limit_is_an_error_that_names_it(capped: Conform, limit: str) -> None:
    assert limit in error_of(capped, FIXTURES[limit]())


def test_a_huge_unknown_key_gets_a_short_message(capped: Conform) -> None:
    text = with_keys(expected={"invariants": {"KEY": True}}).replace('"KEY"', "? " + "k" * MIB)
    message = error_of(capped, text)
    assert "is not known" in message
    assert len(message) < 3000


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["report"],
        ["run", "case.yaml", "--baseline"],
        ["run", "case.yaml", "--claims"],
        ["run", "case.yaml", "--config"],
    ],
    ids=lambda command: command[-1],
)
@pytest.mark.parametrize(
    ("file", "cause"), [("/dev/zero", "over the limit of"), ("pipe", "nothing writes to")]
)
def test_a_file_without_an_end_is_refused(
    capped: Conform, command: list[str], file: str, cause: str
) -> None:
    capped.write("case.yaml", with_keys())
    os.mkfifo(capped.folder / "pipe")
    done = capped(*command, file)
    assert done.returncode != 0
    assert cause in done.stdout + done.stderr


@pytest.mark.parametrize("command", ["lint", "run"])
@pytest.mark.parametrize(
    "use",
    [
        lambda name: {"subgraph": name},
        lambda name: {"fan_out": {"subgraph": name, "count": 1}},
        lambda name: {"parallel_branches": {"branches": {"only": {"subgraph": name}}}},
    ],
    ids=["subgraph", "fan_out", "branch"],
)
def test_subgraphs_that_double_at_each_level_are_refused(capped: Conform, command, use) -> None:
    def graph(node):
        edges = [{"from": "a", "to": "b"}, {"from": "b", "to": "END"}]
        return {"entry": "a", "nodes": {"a": node, "b": node}, "edges": edges}

    subgraphs = {f"g{n}": graph(use(f"g{n - 1}") if n else {}) for n in range(80)}
    text = with_keys(subgraphs=subgraphs, **graph(use("g79")))
    done = capped(command, capped.write("case.yaml", text))
    assert done.returncode != 0
    assert "limit of 50000 nodes" in done.stdout


def test_a_fixture_may_come_through_a_pipe(conform: Conform) -> None:
    assert conform("run", "/dev/stdin", stdin=with_keys()).returncode == 0


def claim_arguments(conform: Conform, query: str) -> tuple[str, str, object]:
    claims = conform.write("claims.yml", json.dumps({"mine": {"query": query, "absence": True}}))
    return with_keys(expected={"invariants": {"mine": True}}), "--claims", claims


@pytest.mark.optimised
@pytest.mark.parametrize(
    ("query", "limit"),
    [
        ("repeat(true)", "1000000 outputs"),
        ("last(range(1e18)) | empty", "10 s of processor time"),
        ("[range(1e9) | tostring * 2000] | length", "1024 MiB of memory"),
    ],
)
def test_a_runaway_query_is_stopped(capped: Conform, query: str, limit: str) -> None:
    message = error_of(capped, *claim_arguments(capped, query))
    assert message == f"the query of `mine` passed the limit of {limit}"


DOUBLED = "reduce range(60) as $n (1; [., .])"


@pytest.mark.parametrize(
    ("query", "limit"),
    [
        (f"({DOUBLED}) == ({DOUBLED})", "10 s of processor time"),
        ('"x" * (.state | length + 2e9)', "1024 MiB of memory"),
    ],
    ids=["time", "memory"],
)
def test_a_query_that_is_stuck_in_a_builtin_costs_one_case(
    capped: Conform, query: str, limit: str
) -> None:
    text, *claims = claim_arguments(capped, query)
    files = capped.write("stuck.yaml", text), capped.write("sound.yaml", with_keys())
    cases = capped.cases("run", *files, *claims)
    assert cases["sound"]["verdict"] == "pass"
    assert cases["stuck"]["message"] == f"the query of `mine` passed the limit of {limit}"


def test_a_query_that_halts_has_not_shown_an_absence(conform: Conform) -> None:
    text, *claims = claim_arguments(conform, "halt")
    assert conform.verdicts("run", conform.write("case.yaml", text), *claims) == {"case": "fail"}


@pytest.mark.optimised
def test_tokens_that_no_values_fit_end_the_search(capped: Conform) -> None:
    """A cycle of thirteen edges cannot be laid on a graph whose cycles are all even."""
    edges = [
        {"name": "edge", "attributes": {"from": f"<id_{n}>", "to": f"<id_{(n + 1) % 13}>"}}
        for n in range(13)
    ]
    text = with_keys(act="export_edges", expected={"span_tree": [{"children_include": edges}]})
    assert "limit of 100000000 comparisons" in error_of(capped, text, *adapter())


@pytest.mark.optimised
@pytest.mark.parametrize("act", ["flood_with_bytes", "flood_with_resources"])
def test_a_flood_of_telemetry_is_cut_off(capped: Conform, act: str) -> None:
    text = with_keys(act=act, expected=ONE_SPAN)
    message = error_of(capped, text, *adapter(), "--timeout", 500)
    assert "more than the limit of 1073741824 bytes" in message


def test_the_receiver_listens_on_loopback_only(conform: Conform) -> None:
    text = with_keys(act="list_listeners", expected=ONE_SPAN)
    conform("run", conform.write("case.yaml", text), *adapter())
    assert (conform.folder / "listeners").read_text().split() == ["127.0.0.1"]


def delimited(number: int, content: bytes) -> bytes:
    """A protobuf field, with its length spread over five bytes."""
    length = [len(content) >> 7 * n & 0x7F | (0x80 if n < 4 else 0) for n in range(5)]
    return bytes([number << 3 | 2, *length]) + content


def export_of(spans: bytes) -> bytes:
    return delimited(1, delimited(2, spans))


def deep_attribute() -> bytes:
    value = b""
    for _ in range(5000):
        value = delimited(5, delimited(1, value))
    return export_of(delimited(2, delimited(9, delimited(2, value))))


TRACES: dict[str, Callable[[], bytes]] = {
    "limit of 2147483648 bytes": lambda: gzip.compress(b" " * MIB) * 4000,
    "nest past the limit of 200": deep_attribute,
    "limit of 3000000": lambda: export_of(b"\x12\x00" * (30 * MIB)),
}


@pytest.mark.parametrize("limit", TRACES)
def test_a_trace_file_past_a_limit_is_refused(capped: Conform, limit: str) -> None:
    (capped.folder / "trace").write_bytes(TRACES[limit]())
    done = capped("check", "trace")
    assert done.returncode == 2
    assert limit in done.stderr
