from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from scenarios import INSTRUMENTATION, TOO_HOT, instrument, play, weather

config = {}
if INSTRUMENTATION == "langfuse":
    from langfuse.langchain import CallbackHandler

    config["callbacks"] = [CallbackHandler()]
else:
    instrument(openinference="openinference.instrumentation.langchain:LangChainInstrumentor")
model = ChatOpenAI(model="gpt-4o", stream_usage=True)
talker = create_agent(model)
forecaster = create_agent(model, tools=[weather])
rambler = create_agent(ChatOpenAI(model="gpt-4o", **TOO_HOT))

play(
    lambda text: talker.invoke({"messages": [text]}, config),
    lambda text: talker.stream({"messages": [text]}, config, stream_mode="messages"),
    lambda text: forecaster.invoke({"messages": [text]}, config),
    lambda text: rambler.invoke({"messages": [text]}, config),
)
