"""Talks to a model through each vendor's own SDK, and prints as JSON what the SDK made of it.

Its argument is a JSON list of conversations, each a list of `stream`, `tools` and `schema`. Every
client has them all, and each goes on until the model answers.
The SDKs that can validate replies strictly do so.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

TOOL = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer", "minimum": 3}},
    "required": ["city", "days"],
}

# One call: it adds the model's turn and any tool results to the history, and says what came.
Call = Callable[..., dict[str, Any]]


def turn(id: Any, text: Any, calls: Any, finish: Any, *usage: Any) -> dict[str, Any]:
    """`usage` is the input with the cache, the output with the reasoning, and the cached input."""
    return {"id": id, "text": text or "", "calls": calls, "finish": finish, "usage": usage}


def openai_client(azure: bool = False) -> Any:
    import openai

    kind = openai.AzureOpenAI if azure else openai.OpenAI
    return kind(max_retries=0, _strict_response_validation=not azure)


def chat(client: Any) -> Call:
    def call(history: list[Any], stream: bool, tools: bool, schema: bool) -> dict[str, Any]:
        request: dict[str, Any] = {"model": "small", "messages": history}
        if tools:
            function = {"name": "weather", "parameters": TOOL}
            request["tools"] = [{"type": "function", "function": function}]
        if schema:
            wanted = {"name": "trip", "schema": TOOL}
            request["response_format"] = {"type": "json_schema", "json_schema": wanted}
        if stream:
            options = {"include_usage": True}
            with client.chat.completions.stream(**request, stream_options=options) as events:
                reply = events.until_done().current_completion_snapshot
        else:
            reply = client.chat.completions.create(**request)
        [choice], usage = reply.choices, reply.usage
        made = choice.message.tool_calls or []
        history.append(choice.message.model_dump(exclude_none=True))
        history += [{"role": "tool", "tool_call_id": c.id, "content": "rain"} for c in made]
        calls = [[c.function.name, json.loads(c.function.arguments)] for c in made]
        cached = usage.prompt_tokens_details.cached_tokens
        counts = usage.prompt_tokens, usage.completion_tokens, cached
        return turn(reply.id, choice.message.content, calls, choice.finish_reason, *counts)

    return call


def responses(client: Any) -> Call:
    def call(history: list[Any], stream: bool, tools: bool, schema: bool) -> dict[str, Any]:
        request: dict[str, Any] = {"model": "small", "input": history}
        if tools:
            request["tools"] = [{"type": "function", "name": "weather", "parameters": TOOL}]
        if schema:
            request["text"] = {"format": {"type": "json_schema", "name": "trip", "schema": TOOL}}
        if stream:
            with client.responses.stream(**request) as events:
                seen = list(events)
            reply = seen[-1].response
            deltas = [e.delta for e in seen if e.type == "response.output_text.delta"]
            assert "".join(deltas) == reply.output_text
        else:
            reply = client.responses.create(**request)
        made = [item for item in reply.output if item.type == "function_call"]
        history += [item.model_dump(exclude_none=True) for item in reply.output]
        history += [
            {"type": "function_call_output", "call_id": c.call_id, "output": "rain"} for c in made
        ]
        calls, usage = [[c.name, json.loads(c.arguments)] for c in made], reply.usage
        counts = usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens
        return turn(reply.id, reply.output_text, calls, reply.status, *counts)

    return call


def anthropic_client(bedrock: bool = False) -> Any:
    import anthropic

    kind = anthropic.AnthropicBedrock if bedrock else anthropic.Anthropic
    return kind(max_retries=0, _strict_response_validation=True)


def messages(client: Any) -> Call:
    def call(history: list[Any], stream: bool, tools: bool, schema: bool) -> dict[str, Any]:
        request: dict[str, Any] = {"model": "small", "messages": history, "max_tokens": 99}
        if tools:
            request["tools"] = [{"name": "weather", "input_schema": TOOL}]
        if schema:
            request["output_config"] = {"format": {"type": "json_schema", "schema": TOOL}}
        if stream:
            with client.messages.stream(**request) as events:
                assert next(iter(events)).message.usage.output_tokens > 0
                reply = events.get_final_message()
        else:
            reply = client.messages.create(**request)
        made = [block for block in reply.content if block.type == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": "rain"} for c in made]
        history.append({"role": "assistant", "content": reply.content})
        history.append({"role": "user", "content": results})
        text = "".join(block.text for block in reply.content if block.type == "text")
        usage, cached = reply.usage, reply.usage.cache_read_input_tokens
        whole = usage.input_tokens + cached + usage.cache_creation_input_tokens
        calls = [[c.name, c.input] for c in made]
        return turn(reply.id, text, calls, reply.stop_reason, whole, usage.output_tokens, cached)

    return call


def gemini_client() -> Any:
    from google import genai

    return genai.Client()


def gemini(client: Any) -> Call:
    def call(history: list[Any], stream: bool, tools: bool, schema: bool) -> dict[str, Any]:
        history[0] = {"role": "user", "parts": [{"text": "Weather?"}]}
        config: dict[str, Any] = {}
        if tools:
            config["tools"] = [{"function_declarations": [{"name": "weather", "parameters": TOOL}]}]
        if schema:
            config |= {"response_mime_type": "application/json", "response_schema": TOOL}
        request = {"model": "small", "contents": history, "config": config}
        models = client.models
        chunks = (
            list(models.generate_content_stream(**request))
            if stream
            else [models.generate_content(**request)]
        )
        parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
        calls = [[p.function_call.name, p.function_call.args] for p in parts if p.function_call]
        results = [{"function_response": {"name": name, "response": {}}} for name, _ in calls]
        history += [{"role": "model", "parts": parts}, {"role": "user", "parts": results}]
        last, usage = chunks[-1], chunks[-1].usage_metadata
        output = usage.candidates_token_count + (usage.thoughts_token_count or 0)
        counts = usage.prompt_token_count, output, usage.cached_content_token_count or 0
        text = "".join(part.text or "" for part in parts)
        return turn(last.response_id, text, calls, last.candidates[0].finish_reason, *counts)

    return call


def bedrock_client() -> Any:
    import boto3
    from botocore.config import Config

    return boto3.client("bedrock-runtime", config=Config(retries={"total_max_attempts": 1}))


def gathered(events: Any) -> dict[str, Any]:
    """The Converse reply that a stream adds up to."""
    reply: dict[str, Any] = {}
    blocks: dict[int, Any] = {}
    for event in events:
        [(kind, data)] = event.items()
        if kind == "contentBlockStart":
            blocks[data["contentBlockIndex"]] = {
                "toolUse": {**data["start"]["toolUse"], "input": ""}
            }
        elif kind == "contentBlockDelta" and "text" in data["delta"]:
            block = blocks.setdefault(data["contentBlockIndex"], {"text": ""})
            block["text"] += data["delta"]["text"]
        elif kind == "contentBlockDelta":
            blocks[data["contentBlockIndex"]]["toolUse"]["input"] += data["delta"]["toolUse"][
                "input"
            ]
        elif kind != "contentBlockStop":
            reply |= data
        elif tool := blocks[data["contentBlockIndex"]].get("toolUse"):
            tool["input"] = json.loads(tool["input"])
    return reply | {"output": {"message": {"role": reply["role"], "content": [*blocks.values()]}}}


def converse(client: Any) -> Call:
    def call(history: list[Any], stream: bool, tools: bool, schema: bool) -> dict[str, Any]:
        history[0] = {"role": "user", "content": [{"text": "Weather?"}]}
        request: dict[str, Any] = {"modelId": "us.small-v1:0", "messages": history}
        if tools:
            spec = {"name": "weather", "inputSchema": {"json": TOOL}}
            request["toolConfig"] = {"tools": [{"toolSpec": spec}]}
        if schema:
            structure = {"jsonSchema": {"schema": json.dumps(TOOL)}}
            request["outputConfig"] = {
                "textFormat": {"type": "json_schema", "structure": structure}
            }
        sent = client.converse_stream(**request) if stream else client.converse(**request)
        reply = gathered(sent["stream"]) if stream else sent
        message, usage = reply["output"]["message"], reply["usage"]
        made = [block["toolUse"] for block in message["content"] if "toolUse" in block]
        results = [{"toolResult": {"toolUseId": c["toolUseId"], "content": []}} for c in made]
        history += [message, {"role": "user", "content": results}]
        text = "".join(block.get("text", "") for block in message["content"])
        cached = usage.get("cacheReadInputTokens", 0)
        whole = usage["inputTokens"] + cached + usage.get("cacheWriteInputTokens", 0)
        id, calls = sent["ResponseMetadata"]["RequestId"], [[c["name"], c["input"]] for c in made]
        return turn(id, text, calls, reply["stopReason"], whole, usage["outputTokens"], cached)

    return call


def side_endpoints() -> dict[str, Any]:
    openai, azure = openai_client(), openai_client(azure=True)
    anthropic, google = anthropic_client(), gemini_client()
    said = [{"role": "user", "content": "Weather?"}]
    blocks = {"converse": {"messages": [{"role": "user", "content": [{"text": "Weather?"}]}]}}
    two = {"model": "small", "input": ["a", "b"], "dimensions": 4}
    embedded = google.models.embed_content(
        model="small", contents=["a", "b"], config={"output_dimensionality": 4}
    )
    return {
        "embeddings": [
            [item.embedding for item in azure.embeddings.create(**two).data],
            [i.embedding for i in openai.embeddings.create(**two, encoding_format="float").data],
            [item.values for item in embedded.embeddings],
        ],
        "lists": [len(list(client.models.list())) for client in (openai, anthropic, google)],
        "models": [
            openai.models.retrieve("small").id,
            anthropic.models.retrieve("small").id,
            google.models.get(model="small").display_name,
        ],
        "counts": [
            openai.responses.input_tokens.count(model="small", input=said).input_tokens,
            anthropic.messages.count_tokens(model="small", messages=said).input_tokens,
            google.models.count_tokens(model="small", contents="Weather?").total_tokens,
            bedrock_client().count_tokens(modelId="small", input=blocks)["inputTokens"],
        ],
    }


CLIENTS: dict[str, Callable[[], Call]] = {
    "chat": lambda: chat(openai_client()),
    "azure": lambda: chat(openai_client(azure=True)),
    "responses": lambda: responses(openai_client()),
    "anthropic": lambda: messages(anthropic_client()),
    "anthropic on bedrock": lambda: messages(anthropic_client(bedrock=True)),
    "gemini": lambda: gemini(gemini_client()),
    "bedrock": lambda: converse(bedrock_client()),
}


def conversation(call: Call, step: list[str]) -> list[dict[str, Any]]:
    history = [{"role": "user", "content": "Weather?"}]
    turns: list[dict[str, Any]] = []
    try:
        while len(turns) < 5 and (not turns or turns[-1]["calls"]):
            turns.append(call(history, *(key in step for key in ("stream", "tools", "schema"))))
    except Exception as error:
        turns.append({"raised": f"{type(error).__name__}: {error}"})
    return turns


def main() -> None:
    found: dict[str, Any] = {}
    for name, make in CLIENTS.items():
        call = make()
        found[name] = [conversation(call, step) for step in json.loads(sys.argv[1])]
    print(json.dumps(found | {"side": side_endpoints()}))


main()
