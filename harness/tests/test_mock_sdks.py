"""What the vendors' own SDKs make of the mock's replies."""

import json
import math

import pytest
import test_check_sdks

pytestmark = pytest.mark.adapters
sdks = test_check_sdks.sdks

# Each client's words for an answer, for calls and for a cut answer, and its error for a 429.
CLIENTS = {
    "chat": ("stop", "tool_calls", "length", "RateLimitError"),
    "azure": ("stop", "tool_calls", "length", "RateLimitError"),
    "responses": ("completed", "completed", "incomplete", "RateLimitError"),
    "anthropic": ("end_turn", "tool_use", "max_tokens", "RateLimitError"),
    "anthropic on bedrock": ("end_turn", "tool_use", "max_tokens", "RateLimitError"),
    "gemini": ("STOP", "STOP", "MAX_TOKENS", "RESOURCE_EXHAUSTED"),
    "bedrock": ("end_turn", "tool_use", "max_tokens", "ThrottlingException"),
}
FITTING = {"city": "example", "days": 3}


def seen_by_sdks(conform, sdks, conversations, *options):
    done = conform("check", *options, *sdks.command("vendor_clients.py"), json.dumps(conversations))
    assert done.stdout.startswith("{"), done.stderr
    assert "no reply" not in done.stdout
    assert "No request took" not in done.stdout
    return json.loads(done.stdout.splitlines()[0])


def test_each_sdk_gets_a_round_of_calls_an_answer_and_an_instance(conform, sdks):
    kinds = [["tools"], ["tools", "stream"], ["schema"], ["schema", "stream"]]
    seen = seen_by_sdks(conform, sdks, kinds)
    for client, (answers, calls, _, _) in CLIENTS.items():
        turns = [turn for conversation in seen[client] for turn in conversation]
        assert [turn.get("finish", turn) for turn in turns] == [calls, answers] * 2 + [answers] * 2
        for asking, answering in seen[client][:2]:
            assert asking["calls"] == [["weather", FITTING]]
            assert answering["text"] == "This is the mock's answer."
        assert [json.loads(turn["text"]) for turn in turns[4:]] == [FITTING] * 2
        assert len({turn["id"] for turn in turns}) == len({str(t["usage"]) for t in turns}) == 6

    packed, plain, google = seen["side"]["embeddings"]
    assert packed == plain
    for first, second in plain, google:
        assert first != second
        assert (len(first), math.hypot(*first)) == (4, pytest.approx(1))
    assert seen["side"]["lists"] == [1, 1, 1]
    assert seen["side"]["models"] == ["small"] * 3
    assert min(seen["side"]["counts"]) > 0


def test_one_script_reads_the_same_through_each_sdk(conform, sdks):
    text = 'Snø på "Øya"\n☃☃☃'
    usage = {"input": 50, "output": 9, "cached": 30, "cache_written": 5, "reasoning": 4}
    two_calls = [{"name": "weather", "arguments": {"city": "Ås"}}, "weather"]
    replies = [
        {"text": "Let me see.", "tool_calls": two_calls},
        {"text": text, "usage": usage, "truncated": True},
        {"error": {"status": 429, "message": "slow down"}},
    ]
    broken = {"text": "Half", "error": {"mid_stream": True, "message": "it broke"}}
    script = conform.write("script.json", json.dumps([*replies * 2, broken] * len(CLIENTS)))
    kinds = [["tools"], [], ["tools", "stream"], ["stream"], ["stream"]]
    seen = seen_by_sdks(conform, sdks, kinds, "--mock", script)
    for client, (_, _, cut, too_many) in CLIENTS.items():
        for (asking, answering), [refused] in seen[client][:2], seen[client][2:4]:
            assert asking["text"] == "Let me see."
            assert asking["calls"] == [["weather", {"city": "Ås"}], ["weather", FITTING]]
            found = [answering.get(key, answering) for key in ("text", "usage", "finish")]
            assert found == [text, [50, 9, 30], cut], client
            assert too_many in refused["raised"]
            assert "slow down" in refused["raised"]
        assert "it broke" in seen[client][4][0]["raised"]
