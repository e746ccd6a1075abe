"""The protocol's JSON Schemas describe what the harness and the reference engine exchange."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from conftest import REPOSITORY, Conform
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry, Resource

SCHEMAS = {
    file.name: json.loads(file.read_bytes())
    for file in (REPOSITORY / "schema" / "protocol").glob("*.schema.json")
}
REGISTRY: Registry[Any] = Registry().with_resources(
    (name, Resource.from_contents(schema)) for name, schema in SCHEMAS.items()
)


def problem(document: object, schema: str) -> str | None:
    validator = Draft202012Validator({"$ref": f"{schema}.schema.json"}, registry=REGISTRY)
    error = best_match(validator.iter_errors(document))
    return error and f"{error.json_path}: {error.message[:200]}"


def exchanges(conform: Conform, fixtures: Path) -> Iterator[dict[str, Any]]:
    conform("run", fixtures, "--evidence", "evidence")
    files = sorted(conform.folder.glob("evidence/*/*.json"))
    assert files
    return (json.loads(file.read_bytes()) for file in files)


def forms(value: object, owner: str) -> Iterator[tuple[str, str, type]]:
    """Each key in the value, with what holds it and the type of its own value."""
    if isinstance(value, list):
        for item in value:
            yield from forms(item, owner)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield str(value.get("do", owner)), key, type(member)
            if not key.endswith("state") and key not in ("fields", "default"):
                yield from forms(member, key)


def departures(conform: Conform, fixtures: Path) -> list[str]:
    """Validating is slow, so it skips a document that has only forms seen before."""
    seen: set[tuple[str, str, type]] = set()
    found = []
    for exchange in exchanges(conform, fixtures):
        results = [("result", action["result"]) for action in exchange.get("actions", [])]
        for schema, document in [("plan", exchange["plan"]), *results]:
            new = set(forms(document, schema)) - seen
            seen |= new
            if new and (fault := problem(document, schema)):
                found.append(f"{exchange['case']}: {schema} {fault}")
    return found


@pytest.mark.parametrize("name", sorted(SCHEMAS))
def test_each_file_is_a_json_schema(name: str) -> None:
    Draft202012Validator.check_schema(SCHEMAS[name])


def test_own_fixtures_keep_to_the_schemas(conform: Conform, repository: Path) -> None:
    assert departures(conform, repository / "fixtures") == []


def test_upstream_fixtures_keep_to_the_schemas(conform: Conform, shared: Path) -> None:
    assert departures(conform, shared / "corpus" / "openarmature" / "spec") == []


@pytest.mark.parametrize(
    "step",
    [
        {"do": "nap", "ms": 1},
        {"do": "sleep"},
        {"do": "sleep", "ms": 1, "seconds": 1},
        {"do": "yield", "when": ["no such operator"]},
    ],
)
def test_a_malformed_step_is_refused(step: dict[str, Any]) -> None:
    def plan(only_step: dict[str, Any]) -> dict[str, Any]:
        return {"features": [], "actions": [{"do": "steps", "steps": [only_step]}]}

    assert problem(plan({"do": "sleep", "ms": 1, "when": ["run"]}), "plan") is None
    assert problem(plan(step), "plan") is not None
