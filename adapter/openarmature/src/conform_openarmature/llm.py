"""The steps that call the engine's LLM client, and that run a tool under its instrumentation."""

import copy
import functools
from typing import Any

from openarmature import llm as engine
from openarmature.graph import RetryConfig
from openarmature.observability import with_tool_call
from openarmature.prompts import current_prompt_result
from pydantic import TypeAdapter

from conform_kit import Json, Unsupported, evaluate, pick

from .case import Case, Frame
from .middleware import retry_options
from .providers import connect, make_config
from .records import make_error
from .steady import note_reply, steady_latency


def _provider(step: Json, case: Case) -> engine.OpenAIProvider:
    name, probe = step["provider"], step.get("probe")

    def make() -> Any:
        planned = case.plan["providers"][name]
        fallback = not planned.get("native_structured_output", True)
        return connect(
            engine.OpenAIProvider,
            planned,
            case,
            api_key="conform",
            readiness_probe="chat_completions" if probe == "request" else "models",
            force_prompt_augmentation_fallback=fallback,
        )

    provider: engine.OpenAIProvider = case.once(("provider", name, probe), make)
    return provider


@functools.cache
def _message_list() -> TypeAdapter[list[engine.Message]]:
    return TypeAdapter(list[engine.Message])


def make_messages(planned: list[Json]) -> list[engine.Message]:
    """The engine's messages. A null field is an unset one."""
    fields = [{key: value for key, value in each.items() if value is not None} for each in planned]
    return _message_list().validate_python(fields)


def _messages(step: Json, frame: Frame) -> list[engine.Message]:
    if "text" in step:
        return [engine.UserMessage(content=evaluate(step["text"], frame))]
    prompt = current_prompt_result()
    return prompt.messages if prompt and "messages" not in step else make_messages(step["messages"])


def _retry(planned: Json, call: Json, case: Case) -> RetryConfig:
    def backoff(attempt: int) -> float:
        call["backoffs"] += 1
        return float(planned["backoff_ms"]) / 1000

    options: Json = retry_options(planned, case) | {"backoff": backoff}
    if "overrides" in planned:
        overrides = [make_config(engine.RuntimeConfig, each) for each in planned["overrides"]]
        options["per_attempt_override"] = overrides
    if "reask" in planned:
        options["reask"] = lambda error: (
            planned["reask"]
            .replace("{error_message}", error.error_message)
            .replace("{output_content}", error.output_content)
        )
    adaptive = pick(planned, "overrides", "reask")
    return engine.LlmRetryConfig(**options) if adaptive else RetryConfig(**options)


def _options(step: Json, call: Json, case: Case) -> Json:
    options = pick(step, "tool_choice", "response_schema")
    if isinstance(options.get("tool_choice"), dict):
        options["tool_choice"] = engine.ForceTool(**step["tool_choice"])
    if "tools" in step:
        options["tools"] = [engine.Tool(**tool) for tool in step["tools"]]
    if "retry" in step:
        options["retry"] = _retry(step["retry"], call, case)
    return options


async def complete(step: Json, frame: Frame) -> str:
    if step.get("stream"):
        raise Unsupported("llm.stream", "complete() has no streaming form")
    provider = _provider(step, frame.case)
    messages = _messages(step, frame)
    config = make_config(engine.RuntimeConfig, step.get("config"))
    before = copy.deepcopy((messages, config))
    call: Json = {"backoffs": 0}
    try:
        with steady_latency():
            response = await provider.complete(
                messages, config=config, **_options(step, call, frame.case)
            )
        call["response"] = response
        return response.message.content
    finally:
        call.update(messages_unchanged=messages == before[0], config_unchanged=config == before[1])
        frame.case.probe("llm_call", call)


async def ready(step: Json, frame: Frame) -> None:
    await _provider(step, frame.case).ready()


def tool(step: Json, frame: Frame) -> Any:
    options = pick(step, "arguments", "tool_call_id")
    with steady_latency(), with_tool_call(step["name"], **options) as scope:
        note_reply()
        if "raises" in step:
            raise make_error(step["raises"])
        scope.set_result(step.get("returns"))
    return step.get("returns")
