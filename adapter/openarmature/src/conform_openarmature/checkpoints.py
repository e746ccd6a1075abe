"""The engine's own checkpointers, behind a wrapper that watches, amends and crashes them."""

import contextlib
import dataclasses
import functools
import sqlite3
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any

from openarmature import checkpoint as engine
from openarmature.graph import GraphBuilder, NextCall
from pydantic import TypeAdapter

from conform_kit import Json, evaluate, pick

from .case import Case, Crash, Frame
from .records import make_error, plain


def _described(record: engine.CheckpointRecord) -> Json:
    described: Json = plain(record)
    return described | {"last_saved_at": plain(datetime.fromtimestamp(record.last_saved_at, UTC))}


def _shows(record: engine.CheckpointRecord, point: Json) -> bool:
    """Whether this is the record after which the plan crashes."""
    if "index" not in point:
        instances = (each for fan_out in record.fan_out_progress for each in fan_out.instances)
        runs = [record.completed_positions, *(each.completed_inner_positions for each in instances)]
        return any(run and run[-1].node_name == point["node"] for run in runs)
    return any(
        instance.state == "completed"
        for fan_out in record.fan_out_progress
        if fan_out.fan_out_node_name == point["node"]
        for instance in fan_out.instances[point["index"] : point["index"] + 1]
    )


def _seeded(seed: Json) -> engine.CheckpointRecord:
    fields = {"parent_states": [], **seed, "last_saved_at": 0}
    fields["completed_positions"] = [
        {"namespace": [], "step": step} | position
        for step, position in enumerate(seed["completed_positions"])
    ]
    fields["fan_out_progress"] = [
        {"namespace": []} | progress for progress in seed.get("fan_out_progress", [])
    ]
    return TypeAdapter(engine.CheckpointRecord).validate_python(fields)


def _backend(planned: Json, case: Case) -> Any:
    """The SQLite store, unless the plan batches saves, which only the in-memory one does."""
    if "flush_every" in planned and not planned.get("plain_data"):
        batching = engine.FanOutInternalSaveBatching(planned["flush_every"])
        return engine.InMemoryCheckpointer(fan_out_internal_save_batching=batching)
    file = Path(case.cleanup.enter_context(tempfile.TemporaryDirectory())) / "checkpoints.db"
    # The store connects for each save, and closing the last connection would wait for the disk.
    idle = case.cleanup.enter_context(contextlib.closing(sqlite3.connect(file)))
    idle.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA user_version")
    if planned.get("plain_data"):
        return engine.SQLiteCheckpointer(file, serialization="json")
    return engine.SQLiteCheckpointer(file)


class Checkpoints:
    """A checkpointer that has exactly the methods of the backend that it wraps."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._planned: Json = case.plan["checkpointer"]
        self._backend = _backend(self._planned, case)
        self._action: Json = {}
        self._crashed = False

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._backend, name)
        return functools.partial(self._save, member) if name.startswith("save") else member

    async def _save(self, save: Any, invocation_id: str, record: engine.CheckpointRecord) -> None:
        if self._crashed:
            raise Crash
        if self._planned.get("saves_fail"):
            raise OSError("the store is full, as planned")
        if self._planned.get("log_saves"):
            self._case.record("checkpoint_saves", _described(record))
        await save(invocation_id, record)
        if "crash" in self._action and _shows(record, self._action["crash"]):
            self._crashed = True
            raise Crash

    async def load(self, invocation_id: str) -> engine.CheckpointRecord | None:
        record: engine.CheckpointRecord | None = await self._backend.load(invocation_id)
        if record is None or "amend_state" not in self._action:
            return record
        states = [*record.parent_states, record.state]
        states[0] = dict(states[0]) | self._action["amend_state"]
        return dataclasses.replace(record, state=states[-1], parent_states=tuple(states[:-1]))

    def register(self, builder: GraphBuilder[Any]) -> None:
        """Gives the outermost graph this checkpointer and the plan's migrations."""
        checkpointer: Any = self
        builder.with_checkpointer(checkpointer)
        builder.add_middleware(self._raise_for_crash)
        for planned in self._planned.get("migrations", []):
            migrate = functools.partial(self._migrate, planned)
            builder.with_state_migration(planned["from_version"], planned["to_version"], migrate)

    def _migrate(self, planned: Json, state: Json) -> Json:
        self._case.probe("migration", f"{planned['from_version']}->{planned['to_version']}")
        if "raises" in planned:
            raise make_error(planned["raises"])
        return {**state, **evaluate(planned.get("fields", {}), Frame(self._case, state))}

    async def _raise_for_crash(self, state: Any, rest: NextCall) -> Mapping[str, Any]:
        try:
            return await rest(state)
        except Crash:
            if self._action["crash"].get("raises"):
                raise RuntimeError("the fan-out was aborted, as planned") from None
            raise

    async def before_invoke(self, action: Json) -> None:
        self._action, self._crashed = action, False
        if "seed" in self._planned and self._case.run == 0:
            record = _seeded(self._planned["seed"])
            await self._backend.save(record.invocation_id, record)

    async def after_invoke(self) -> None:
        result = self._case.result
        if self._crashed and not self._action["crash"].get("raises"):
            result["outcome"] = "crashed"  # A fan-out wraps even a `Crash` in an error of its own.
            result.pop("error", None)
        if record := await self._backend.load(result.get("invocation_id", "")):
            result.update(checkpoint=_described(record), record_type="checkpoint")


async def list_checkpoints(step: Json, frame: Frame) -> list[Json]:
    summaries = map(vars, await frame.case.checkpoints.list())
    fields = ("invocation_id", "correlation_id", "completed_node_count")
    return sorted((pick(each, *fields) for each in summaries), key=itemgetter("invocation_id"))


async def delete_checkpoint(step: Json, frame: Frame) -> None:
    await frame.case.checkpoints.delete(step["invocation_id"])
