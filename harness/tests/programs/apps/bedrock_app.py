import boto3
from scenarios import CITY, TOO_HOT, instrument, play, weather

instrument(openinference="openinference.instrumentation.bedrock:BedrockInstrumentor")
client = boto3.client("bedrock-runtime")


def request(text, *more):
    messages = [{"role": "user", "content": [{"text": text}]}, *more]
    return {"modelId": "us.amazon.nova-lite-v1:0", "messages": messages}


def use_tool(text):
    tools = {"tools": [{"toolSpec": {"name": "weather", "inputSchema": {"json": CITY}}}]}
    message = client.converse(**request(text), toolConfig=tools)["output"]["message"]
    call = message["content"][-1]["toolUse"]
    result = {"toolUseId": call["toolUseId"], "content": [{"text": weather(**call["input"])}]}
    answer = {"role": "user", "content": [{"toolResult": result}]}
    client.converse(**request(text, message, answer), toolConfig=tools)


play(
    lambda text: client.converse(**request(text)),
    lambda text: client.converse_stream(**request(text))["stream"],
    use_tool,
    lambda text: client.converse(**request(text), inferenceConfig=TOO_HOT),
)
