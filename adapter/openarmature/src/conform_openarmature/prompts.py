"""A prompt backend around the engine's own, and the steps that use the engine's prompt manager."""

import json
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from openarmature import prompts as engine
from pydantic import ValidationError

from conform_kit import Json, pick

from .case import Case, Frame
from .llm import make_messages


class _LangfusePrompt(str):
    """A prompt entity's name, with what the Langfuse SDK reads of an entity when it links one."""

    name = property(str)
    version = 1
    is_fallback = False


def _block(planned: Json) -> Any:
    if planned["type"] == "text":
        return engine.TextBlockTemplate.model_construct(**planned)
    source = planned["source"]
    kind = engine.ImageURLBlockTemplate if "url" in source else engine.ImageInlineBlockTemplate
    return kind.model_construct(**pick(planned | source, *kind.model_fields.keys() - {"type"}))


def _segment(planned: Json) -> Any:
    """Leaves the checks to the prompt's constructor."""
    if "placeholder" in planned:
        return engine.PlaceholderSegment.model_construct(**planned)
    content = planned["content"]
    if isinstance(content, list):
        content = [_block(block) for block in content]
    return engine.ContentSegment.model_construct(role=planned["role"], content=content)


def _settings(stored: Json) -> Json:
    return pick(stored, "token_budget") | (stored.get("sampling") or {})


def _fits_langfuse(stored: Json) -> bool:
    """Whether the prompt has an entity there, and none of the blocks that Langfuse lacks."""
    blocks = any(isinstance(each.get("content"), list) for each in stored.get("chat_template", []))
    return "langfuse_prompt" in (stored.get("observability_entities") or {}) and not blocks


async def _from_langfuse(stored: Json) -> engine.Prompt:
    """Has the engine's Langfuse backend read the prompt from one of the SDK's own records."""
    from langfuse import api, model
    from openarmature.prompts.backends.langfuse import LangfusePromptBackend

    fields = {"name": stored["name"], "version": 1, "labels": [stored["label"]], "tags": []}
    fields["config"] = _settings(stored)
    record: object
    if "chat_template" in stored:
        entries: list[Any] = [
            {"type": "placeholder", "name": each["placeholder"]} if "placeholder" in each else each
            for each in stored["chat_template"]
        ]
        record = model.ChatPromptClient(api.Prompt_Chat(prompt=entries, **fields))
    else:
        record = model.TextPromptClient(api.Prompt_Text(prompt=stored["template"], **fields))
    client: Any = SimpleNamespace(get_prompt=lambda *_, **__: record)
    return await LangfusePromptBackend(client).fetch(stored["name"], stored["label"])


async def _from_files(name: str, label: str, stored: Json | None) -> engine.Prompt:
    """Has the engine's filesystem backend read a prompt's template and settings, or miss them."""
    sources: Json = {
        f"{part}_source": "per-prompt-sidecar"
        for part in ("sampling", "token_budget")
        if (stored or {}).get(part) is not None
    }
    name, label = quote(name, safe=""), quote(label, safe="")
    with tempfile.TemporaryDirectory() as root:
        if stored:
            (folder := Path(root, label)).mkdir(exist_ok=True)
            (folder / f"{name}.j2").write_text(stored.get("template", ""), encoding="utf-8")
            (folder / f"{name}.config.json").write_text(json.dumps(_settings(stored)))
        return await engine.FilesystemPromptBackend(Path(root), **sources).fetch(name, label)


async def _prompt(name: str, label: str, stored: Json | None) -> engine.Prompt:
    """The prompt as a backend of the engine's reads it, with the plan's values for the rest."""
    if stored and _fits_langfuse(stored):
        read = await _from_langfuse(stored)
    else:
        read = await _from_files(name, label, stored)
    if not stored:
        return read
    fields = pick(stored, "name", "label", "version", "template_hash", "metadata")
    if entities := stored.get("observability_entities"):
        if _fits_langfuse(stored) and "langfuse_prompt" not in (read.observability_entities or {}):
            # The plan's name stands in for the entity, so only if the backend gave one.
            entities = {key: value for key, value in entities.items() if key != "langfuse_prompt"}
        fields["observability_entities"] = {
            key: _LangfusePrompt(value) if key == "langfuse_prompt" else value
            for key, value in entities.items()
        }
    if "chat_template" not in stored or _fits_langfuse(stored):
        return read.model_copy(update=fields)
    fields["chat_template"] = [_segment(each) for each in stored["chat_template"]]
    fields |= pick(vars(read), "fetched_at", "sampling", "token_budget")
    try:
        return engine.ChatPrompt(**fields)
    except ValidationError:  # A stored prompt may be invalid until it is rendered.
        return engine.ChatPrompt.model_construct(**fields)


class _Backend:
    def __init__(self, name: str, case: Case) -> None:
        self.clock = 0
        self._name = name
        self._case = case
        self._planned = case.plan["prompt_backends"][name]
        self._cache: dict[tuple[str, str], tuple[int, engine.Prompt]] = {}

    async def fetch(
        self, name: str, label: str = "production", *, cache_ttl_seconds: int | None = None
    ) -> engine.Prompt:
        self._case.probe("prompt_fetch", self._name)
        if (name, label) in self._cache:
            stored_at, prompt = self._cache[name, label]
            if cache_ttl_seconds is None or self.clock - stored_at < cache_ttl_seconds:
                return prompt
        prompt = await self._read(name, label)
        if self._planned.get("caching"):
            self._cache[name, label] = self.clock, prompt
        return prompt

    async def _read(self, name: str, label: str) -> engine.Prompt:
        self._case.probe("prompt_source_read", self._name)
        if self._planned.get("unavailable"):
            raise engine.PromptStoreUnavailable(f"{self._name} is down", name=name, label=label)
        prompts = {(each["name"], each["label"]): each for each in self._planned["prompts"]}
        return await _prompt(name, label, prompts.get((name, label)))


def _backend(name: str, case: Case) -> _Backend:
    return case.once(("prompt backend", name), lambda: _Backend(name, case))


def _manager(name: str, case: Case) -> engine.PromptManager:
    def make() -> engine.PromptManager:
        planned = case.plan["prompt_managers"][name]
        options = pick(planned, "default_cache_ttl_seconds")
        if "labels" in planned:
            options["label_resolver"] = engine.MappingLabelResolver(planned["labels"])
        backends = [_backend(each, case) for each in planned["backends"]]
        return engine.PromptManager(*backends, **options)

    return case.once(("prompt manager", name), make)


async def fetch_prompt(step: Json, frame: Frame) -> engine.Prompt:
    arguments = pick(step, "name", "label", "cache_ttl_seconds")
    if "backend" in step:
        return await _backend(step["backend"], frame.case).fetch(**arguments)
    return await _manager(step["manager"], frame.case).fetch(**arguments)


def render_prompt(step: Json, frame: Frame) -> engine.PromptResult:
    arguments = pick(step, "variables")
    if "placeholders" in step:
        lists = step["placeholders"].items()
        arguments["placeholders"] = {name: make_messages(each) for name, each in lists}
    return _manager(step["manager"], frame.case).render(
        frame.variables[step["prompt"]], **arguments
    )


async def get_prompt(step: Json, frame: Frame) -> engine.PromptResult:
    arguments = pick(step, "name", "label", "variables", "cache_ttl_seconds")
    return await _manager(step["manager"], frame.case).get(**arguments)


def group_prompts(step: Json, frame: Frame) -> engine.PromptGroup:
    members = [frame.variables[member] for member in step["members"]]
    return engine.PromptGroup(group_name=step["group_name"], members=members)


def use_prompt(step: Json, frame: Frame) -> None:
    frame.contexts.enter_context(engine.with_active_prompt(frame.variables[step["prompt"]]))
    if "group" in step:
        frame.contexts.enter_context(
            engine.with_active_prompt_group(frame.variables[step["group"]])
        )


def advance_clock(step: Json, frame: Frame) -> None:
    _backend(step["backend"], frame.case).clock += step["seconds"]
