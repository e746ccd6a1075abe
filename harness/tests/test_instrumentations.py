"""The default rules on small apps with real SDKs and instrumentations, with no expectation.

docs/wire-rules.md has the same findings as a table.
"""

import json

import pytest
from conftest import Conform
from test_check_sdks import PROGRAMS, REFUSAL, Sdks, sdks  # noqa: F401

pytestmark = pytest.mark.adapters

TWICE = {"traced_twice": "has 2 spans: anthropic.messages.create, "}
NESTED = TWICE | {"recorded_twice": "around it"}
BESIDE = TWICE | {"recorded_side_by_side": "beside it"}
UNMARKED = {"call_failure": "streamed) failed with an error in mid-stream"}
ONE_TOO_MANY = {"token_counts": "output tokens, and the span anthropic.chat says"}

# Each broken rule with a part of its message: without a script, and when the provider fails.
FINDINGS: dict[str, tuple[dict[str, str], dict[str, str]]] = {
    "openai_app.py openinference": ({}, {}),
    "openai_app.py openllmetry": ({}, UNMARKED),
    "openai_app.py otel": ({"untraced_call": "(POST /v1/responses) has no model span"}, {}),
    "openai_app.py langfuse": ({}, UNMARKED),
    "anthropic_app.py own": ({}, {}),
    "anthropic_app.py openinference": (NESTED, NESTED),
    "anthropic_app.py openllmetry": (BESIDE | ONE_TOO_MANY, BESIDE),
    "gemini_app.py openinference": ({}, {}),
    "bedrock_app.py openinference": ({}, {}),
    "langgraph_app.py openinference": ({}, {}),
    "langgraph_app.py langfuse": ({}, {}),
    "openai_agents_app.py openinference": ({}, {}),
    "pydantic_ai_app.py own": ({}, {}),
    "vercel_app.cjs genai": ({}, {}),
    "vercel_app.cjs legacy": ({}, {}),
}


@pytest.mark.parametrize("faults", [False, True], ids=["unscripted", "faults"])
@pytest.mark.parametrize("app", FINDINGS)
def test_an_app_breaks_just_the_rules_that_its_instrumentation_does(
    conform: Conform,
    sdks: Sdks,  # noqa: F811
    app: str,
    faults: bool,
) -> None:
    program, instrumentation = app.split()
    command = [*sdks.command(f"apps/{program}"), instrumentation]
    if faults:
        command = ["--mock", PROGRAMS / "apps/faults.yaml", *command, "faults"]
    done = conform("check", "--json", "results.json", *command)
    assert faults or REFUSAL in done.stdout, done.stdout + done.stderr
    (case,) = json.loads((conform.folder / "results.json").read_text())["cases"]
    wanted = FINDINGS[app][faults]
    assert case["verdict"] == ("fail" if wanted else "pass"), case
    found = {m["path"].split("/")[2]: m["message"] for m in case.get("mismatches", [])}
    assert found.keys() == wanted.keys(), found
    assert all(part in found[rule] for rule, part in wanted.items()), found


@pytest.mark.parametrize("way", ["aiohttp", "before the last event"])
def test_a_stream_that_is_left_after_a_pause_owes_no_usage(conform, sdks, way):  # noqa: F811
    done = conform("check", *sdks.command("apps/leaving_app.py"), "openinference", way)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_second_run_satisfies_a_pinned_recording(conform: Conform, sdks: Sdks) -> None:  # noqa: F811
    command = [*sdks.command("apps/pydantic_ai_app.py"), "own"]
    recorded = conform("record", *command).stdout
    assert "gen_ai.response.id: chatcmpl-" in recorded
    done = conform("check", "--expect", conform.write("e.yaml", recorded), *command)
    assert done.returncode == 0, recorded + done.stdout
