"""The handshake: the installed release, and the plan features that it offers."""

import re
from pathlib import Path

import openarmature

from conform_kit import Json

# Features of every release from 0.16.0 on.
_ALWAYS = """
    graph graph.drain_events graph.nested_invoke
    fan_out parallel_branches parallel_branches.callable
    middleware middleware.retry middleware.timing middleware.failure_isolation
    checkpoint checkpoint.batching checkpoint.migrations checkpoint.state_subclass
    checkpoint.operations retrieval.ready ready.probe retry.callback
    metadata otel otel.detached otel.global otel.logs otel.metrics otel.checkpoint_spans
    langfuse langfuse.in_memory
    llm.openai llm.text llm.ready llm.retry llm.structured_output
    tools caller_metadata_on_events
    embedding.openai embedding.tei embedding.jina embedding.cohere
    rerank.tei rerank.jina rerank.cohere rerank.stand_in
    prompts prompts.chat prompts.cache_ttl
"""

# Later features: the engine's file, and the public name in it that the feature needs.
_WHEN_NAMED = {
    "retrieval.chunk_override": ("retrieval/providers/openai.py", "chunk_size: int"),
    "graph.declared_projection": ("graph/__init__.py", "DeclaredSameName"),
    "langfuse.client": ("observability/langfuse/observer.py", "from_credentials"),
    "langfuse.unknown_binding": ("observability/langfuse/observer.py", "from_credentials"),
    "llm.adaptive_retry": ("llm/__init__.py", "LlmRetryConfig"),
    "prompts.default_cache_ttl": ("prompts/manager.py", "default_cache_ttl_seconds"),
    "prompts.token_budget": ("prompts/__init__.py", "TokenBudget"),
}


def _names(file: str, name: str) -> bool:
    """Searches the source, since importing all of the engine would delay every handshake."""
    source = Path(openarmature.__file__).parent / file
    return source.is_file() and bool(re.search(rf"{name}\b", source.read_text(encoding="utf-8")))


def greeting() -> Json:
    features = _ALWAYS.split()
    features += [feature for feature, place in _WHEN_NAMED.items() if _names(*place)]
    return {
        "engine": {"name": "openarmature", "version": openarmature.__version__},
        "features": features,
        "capabilities": {
            "langfuse_bound_provider_detection": "langfuse.client" in features,
            "langfuse_token_budget_warning_level": "prompts.token_budget" in features,
            "llm_prompt_augmentation_fallback": True,
            "llm_strict_native_schema": True,
            "metadata_augmentation_event": True,
            "metrics_advised_buckets": True,
        },
    }
