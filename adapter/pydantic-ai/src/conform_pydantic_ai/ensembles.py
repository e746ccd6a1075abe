"""Runs an ensemble as Pydantic AI agents: a task is one run, and delegation is a tool."""

import asyncio

from conform_kit import Case, Engine, otlp, plans, timed
from openai import AsyncOpenAI
from pydantic_ai import Agent, AgentRunError, InstrumentationSettings, Tool, UsageLimits
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


def _model(name: str, case: Case) -> OpenAIChatModel:
    planned = case.plan["providers"][name]
    url = case.url(f"providers/{planned['endpoint']}/v1")
    client = AsyncOpenAI(base_url=url, api_key="conform", max_retries=0)
    case.cleanup.push_async_callback(client.close)
    return OpenAIChatModel(planned["model"], provider=OpenAIProvider(openai_client=client))


def _tool(name: str, planned: plans.EnsembleTool) -> Tool[None]:
    async def call(input: str) -> str:
        await asyncio.sleep(planned["duration_ms"] / 1000)
        if planned["outcome"] == "ERROR":
            raise ToolFailed(f"{name} malfunctioned")
        return "Done." if planned["outcome"] == "SUCCESS" else "Nothing was found."

    return Tool(call, name=name)


class _Ensemble:
    def __init__(self, action: plans.RunEnsembleAction, case: Case) -> None:
        model = _model(action["provider"], case)
        self._action = action
        self._agents = {
            role: Agent(model, name=role, tools=self._tools(planned))
            for role, planned in action["agents"].items()
        }

    def _tools(self, agent: plans.EnsembleAgent) -> list[Tool[None]]:
        async def delegate(agentRole: str, taskDescription: str) -> str:
            try:
                return await self._work(agentRole, taskDescription)
            except AgentRunError as error:
                raise ToolFailed(str(error)) from error

        tools = [_tool(name, self._action["tools"][name]) for name in agent["tools"]]
        return [*tools, Tool(delegate)] if agent["allow_delegation"] else tools

    async def _work(self, role: str, description: str) -> str:
        unlimited = UsageLimits(request_limit=None)
        done = await self._agents[role].run(f"## Task\n{description}\n", usage_limits=unlimited)
        return done.output

    async def run(self) -> None:
        tasks = [(task["agent"], task["description"]) for task in self._action["tasks"]]
        if self._action["workflow"] == "sequential":
            for task in tasks:
                await self._work(*task)
            return
        for ended in await asyncio.gather(*(self._work(*t) for t in tasks), return_exceptions=True):
            if isinstance(ended, BaseException):
                raise ended


async def _run_ensemble(action: plans.RunEnsembleAction, case: Case) -> None:
    ensemble = _Ensemble(action, case)
    # The engine has no ensemble, so the application's own span holds the tasks in one trace.
    tracer = otlp.tracer_provider().get_tracer("application")
    with timed(case), tracer.start_as_current_span("the ensemble"):
        await ensemble.run()


Agent.instrument_all(InstrumentationSettings(tracer_provider=otlp.tracer_provider()))

ENGINE = Engine("conform_pydantic_ai", {"run_ensemble": _run_ensemble}, set_up=otlp.export_spans)
