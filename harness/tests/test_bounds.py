"""Bounds on numbers and on `count`."""

import itertools
import json
import random

import pytest


def traces(children):
    """A root, and a child for each (name, number)."""
    spans = [
        {
            "traceId": "1" * 32,
            "spanId": f"{index + 1:016x}",
            "parentSpanId": f"{1:016x}" if index else "",
            "name": name,
            "startTimeUnixNano": 10,
            "endTimeUnixNano": 20,
            "attributes": [{"key": "n", "value": value}],
        }
        for index, (name, number) in enumerate([("root", 0), *children])
        for value in [{"stringValue" if isinstance(number, str) else "doubleValue": number}]
    ]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


def check(conform, expected, children):
    conform.write("e.yaml", json.dumps({"expected": expected}))
    return conform("check", "--expect", "e.yaml", "-", stdin=traces(children))


def tree(*entries, key="children"):
    return {"span_tree": [{"name": "root", key: entries}]}


@pytest.mark.parametrize(
    ("bounds", "inside", "outside", "words"),
    [
        ({"min": 1}, 1, 0.5, "at least 1"),
        ({"max": 1}, 1, 1.5, "at most 1"),
        ({"above": 0}, 1e-9, 0, "above 0"),
        ({"below": 0, "min": -2}, -1, 0, "below 0 and at least -2"),
        ({"min": 1}, 7, "7", "at least 1"),
    ],
)
def test_a_number_is_held_to_its_bounds(conform, bounds, inside, outside, words):
    expected = tree({"name": "a", "attributes": {"n": bounds}})
    assert check(conform, expected, [("a", inside)]).returncode == 0
    failed = check(conform, expected, [("a", outside)])
    assert failed.returncode == 1
    assert f"expected: {words}\n" in failed.stdout


def test_a_missing_number_is_within_no_bounds(conform):
    expected = tree({"name": "a", "attributes": {"other": {"max": 5}}})
    assert check(conform, expected, [("a", 1)]).returncode == 1


def test_state_is_never_read_as_bounds(conform):
    conform.write(
        "f.yaml",
        """
state: {fields: {n: {type: int, default: 0}}}
entry: a
nodes: {a: {update: {n: 3}}}
edges: [{from: a, to: END}]
expected: {final_state: {n: {min: 1, max: 5}}}
""",
    )
    assert conform.verdicts("run", "f.yaml") == {"f": "fail"}


def test_a_count_anywhere_names_the_bound_that_it_breaks(conform):
    expected = {"spans_anywhere": [{"name": "a", "count": {"min": 2, "max": 3}}]}
    reports = [check(conform, expected, [("a", 1)] * count) for count in range(1, 5)]
    assert [report.returncode for report in reports] == [1, 0, 0, 1]
    assert "at least 2 matching" in reports[0].stdout
    assert "at most 3 matching" in reports[3].stdout


@pytest.mark.parametrize(
    ("count", "key", "words"),
    [
        ({"max": 2}, "children_include", "cannot hold `count` to a `max`"),
        ({"min": 0}, "children_include", "at least 0"),
        ({"min": 3, "max": 2}, "children", "above its `max`"),
        ({"above": 1}, "children", "are `min` and `max`"),
    ],
)
def test_a_count_that_cannot_be_checked_is_refused(conform, count, key, words):
    refused = check(conform, tree({"name": "a", "count": count}, key=key), [("a", 1)])
    assert refused.returncode == 1
    assert words in refused.stdout


def test_children_with_bounded_counts_hold_just_when_some_pairing_exists(conform):
    chance = random.Random(7)
    verdicts = set()
    for _ in range(60):
        numbers = [chance.randint(0, 2) for _ in range(chance.randint(1, 5))]
        entries = []
        for _ in range(3):
            low, least = chance.choice([0, 0, 1, 2]), chance.choice([0, 0, 1])
            entries.append((low, low + chance.randint(0, 2), least, least + chance.randint(1, 2)))
        exists = any(
            all(entries[e][0] <= n <= entries[e][1] for e, n in zip(choice, numbers, strict=True))
            and all(row[2] <= choice.count(e) <= row[3] for e, row in enumerate(entries))
            for choice in itertools.product(range(3), repeat=len(numbers))
        )
        written = [
            {"name": "a", "attributes": {"n": {"min": a, "max": b}}, "count": {"min": c, "max": d}}
            for a, b, c, d in entries
        ]
        done = check(conform, tree(*written), [("a", number) for number in numbers])
        assert done.returncode == (0 if exists else 1), (entries, numbers, done.stdout)
        verdicts.add(exists)
    assert verdicts == {True, False}
