"""Fixtures for `scripted_adapter.py`, which by default ends in the state that it began with."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

Case = dict[str, Any]

# Markup and commands for every place that a report goes.
HOSTILE = (
    "</script><script>window.broken=1</script><img src=x onerror=window.broken=1><!-- ]]> & \"'"
    "\n::warning::forged\r##[error]forged %0A ``` | [link](x) @name {0} \x1b[2J\x07\x9b\u202e\uffff"
)
ONE_SPAN = {"span_tree": [{"name": "only"}]}
FAN_OUT: Case = {
    "subgraph": {
        "name": "inner",
        "state": {"fields": {"item": {"type": "int", "default": 0}}},
        "entry": "step",
        "nodes": {"step": {"update": {"item": 1}}},
        "edges": [{"from": "step", "to": "END"}],
    },
    "nodes": {
        "only": {
            "fan_out": {
                "subgraph": "inner",
                "count": 1,
                "collect_field": "item",
                "target_field": "items",
            }
        }
    },
}


def adapter(*options: str) -> list[str]:
    """The arguments that run cases on the scripted adapter."""
    script = Path(__file__).with_name("scripted_adapter.py")
    return ["--adapter", shlex.join([sys.executable, "-S", str(script), *options])]


def final_state(act: str = "behave", text: str = "") -> Case:
    return {"final_state": {"act": act, "value": 1, "text": text, "items": []}}


def case(act: str = "behave", value: int = 1, text: str = "", **keys: object) -> Case:
    """A case that expects `value` to be 1, and so fails with any other."""
    fields = {
        "act": {"type": "string", "default": ""},
        "text": {"type": "string", "default": ""},
        "value": {"type": "int", "default": 0},
        "items": {"type": "list<int>", "default": [], "reducer": "append"},
    }
    return {
        "state": {"fields": fields},
        "entry": "only",
        "nodes": {"only": {"update": {"value": value}}},
        "edges": [{"from": "only", "to": "END"}],
        "initial_state": {"act": act, "value": value, "text": text, "items": []},
        "expected": final_state(act, text),
        **keys,
    }


def fixture(cases: dict[str, Case]) -> str:
    """The text of a file whose first case is on line 2, its second on line 3, and so on."""
    lines = (json.dumps({"name": name, **keys}) for name, keys in cases.items())
    return "cases:\n" + "".join(f"  - {line}\n" for line in lines)
