"""The reference engine, with a defect put into what it is told or what it says.

Usage: tampering_adapter.py CONFORM DEFECT [OPTION...]. The options go to `adapter serve`.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def objects(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


def has_step(message: Json, kind: str) -> bool:
    return any(each.get("do") == kind for each in objects(message))


class Defects:
    """Each method is a defect. It sees every request and every answer, and may change them."""

    def crash_on_rerank(self, message: Json) -> None:
        if has_step(message, "rerank"):
            sys.exit("no reranker")

    def crash_on_yield(self, message: Json) -> None:
        if has_step(message, "yield"):
            sys.exit("cannot yield")

    def crash_once(self, message: Json) -> None:
        if "plan" in message and not Path("crashed").exists():
            Path("crashed").touch()
            sys.exit("bad luck")

    def rename_tools_once(self, message: Json) -> None:
        before = json.dumps(message)
        if not Path("renamed").exists():
            self.rename_tools(message)
        if json.dumps(message) != before:
            Path("renamed").touch()

    def hang(self, message: Json) -> None:
        if "plan" in message:
            time.sleep(600)

    def ignore_metadata(self, message: Json) -> None:
        for each in objects(message):
            if each.get("do") == "set_metadata":
                each["entries"] = {}

    def reverse_chains(self, message: Json) -> None:
        for each in objects(message):
            each.get("fan_out_index_chain", []).reverse()

    def rename_tools(self, message: Json) -> None:
        for each in objects(message):
            if each.get("do") == "tool":
                each["name"] = "another"

    def lose_parameters(self, message: Json) -> None:
        for each in objects(message):
            if isinstance(each.get("config"), dict):
                each["config"].pop("top_p", None)

    def never_collect(self, message: Json) -> None:
        for each in objects(message.get("plan")):
            if each.get("error_policy") == "collect":
                each["error_policy"] = "fail_fast"

    def never_detach(self, message: Json) -> None:
        for each in objects(message.get("plan")):
            for key in [key for key in each if key.startswith("detached")]:
                del each[key]

    def resume_afresh(self, message: Json) -> None:
        for each in objects(message.get("plan")):
            each.pop("resume", None)

    def lose_langfuse(self, message: Json) -> None:
        message.get("plan", {}).pop("langfuse", None)

    def drop_an_instance(self, message: Json) -> None:
        for each in objects(message):
            if each.get("default") == [0, 1]:
                each["default"] = [0]

    def declare_narrow(self, message: Json) -> None:
        if "features" in message:
            narrow = ["graph.core", "fan_out.core", "tracing", "llm.text", "ensemble.core"]
            message.update(features=narrow, capabilities={})

    def declare_no_node_spans(self, message: Json) -> None:
        if "span_names" in message:
            message["span_names"]["node"] = None

    def declare_little(self, message: Json) -> None:
        if "features" in message:
            message.update(features=["graph", "fan_out"], capabilities={})


def main(binary: str, defect: str, *options: str) -> None:
    tamper = getattr(Defects(), defect)
    command = [binary, "adapter", "serve", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        assert engine.stdin is not None
        assert engine.stdout is not None
        for line in sys.stdin:
            request = json.loads(line)
            tamper(request)
            engine.stdin.write(json.dumps(request).encode() + b"\n")
            engine.stdin.flush()
            answer = json.loads(engine.stdout.readline())
            tamper(answer)
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
