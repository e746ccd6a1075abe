"""The steps that call the engine's embedding and rerank clients."""

import inspect
from typing import Any

from openarmature import retrieval as engine
from openarmature.prompts import current_prompt_result

from conform_kit import Json, Unsupported, pick

from .case import Case, Frame
from .providers import connect, make_config
from .steady import steady_latency

_CLIENTS = {
    ("embedding", "openai"): engine.OpenAIEmbeddingProvider,
    ("embedding", "tei"): engine.TeiEmbeddingProvider,
    ("embedding", "jina"): engine.JinaEmbeddingProvider,
    ("embedding", "cohere"): engine.CohereEmbeddingProvider,
    ("rerank", "tei"): engine.TeiRerankProvider,
    ("rerank", "jina"): engine.JinaRerankProvider,
    ("rerank", "cohere"): engine.CohereRerankProvider,
    ("rerank", "stand_in"): engine.CohereRerankProvider,
}


def _provider(step: Json, case: Case) -> Any:
    name, probe = step["provider"], step.get("probe")
    planned = case.plan["providers"][name]
    options = pick(planned, "api_key", "chunk_size", "query_prefix", "document_prefix")
    if "prompt_names" in planned:
        options["input_type_prompt_map"] = planned["prompt_names"]
    if probe and planned["vendor"] == "openai":
        options["readiness_probe"] = "embed" if probe == "request" else "models"
    client = _CLIENTS[planned["kind"], planned["vendor"]]
    if "chunk_size" in options and "chunk_size" not in inspect.signature(client).parameters:
        raise Unsupported("retrieval.chunk_override", f"{client.__name__} has a fixed cap")
    return case.once(("provider", name, probe), lambda: connect(client, planned, case, **options))


def _prompt_text() -> str:
    prompt = current_prompt_result()
    return "\n".join(str(message.content) for message in prompt.messages) if prompt else ""


async def embed(step: Json, frame: Frame) -> Any:
    with steady_latency():
        return await _provider(step, frame.case).embed(
            step["input"] if "input" in step else [_prompt_text()],
            config=make_config(engine.EmbeddingRuntimeConfig, step.get("config")),
        )


async def rerank(step: Json, frame: Frame) -> Any:
    with steady_latency():
        return await _provider(step, frame.case).rerank(
            step["query"] if "query" in step else _prompt_text(),
            step["documents"],
            top_k=step.get("top_k"),
            config=make_config(engine.RerankRuntimeConfig, step.get("config")),
        )


async def retrieval_ready(step: Json, frame: Frame) -> None:
    await _provider(step, frame.case).ready()
