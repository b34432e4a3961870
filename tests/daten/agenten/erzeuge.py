"""Records real agent frameworks against a mock model, through `aufnahme proxy`, without headers.

Needs openai-agents, langchain, langchain-openai, langgraph-supervisor and langgraph-swarm, which
the project does not depend on. From the repository's root, with the path of the `aufnahme` command:

    python -m tests.daten.agenten.erzeuge .venv/bin/aufnahme [SCENARIO...]
"""

import asyncio
import gzip
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}

import agents
import openai
from agents.extensions.handoff_filters import remove_all_tools
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor
from langgraph_swarm import create_handoff_tool, create_swarm

from tests.agentenmodell import AUFTAKTE, Agentenmodell, get_order, refund, stelle_aufgaben
from tests.attrappe import Attrappe

KEY = "none"


def sdk(szenario, modellart, url):
    modell = modellart("m", openai.AsyncOpenAI(base_url=url, api_key=KEY))

    def agent(name, *werkzeuge, **mehr):
        return agents.Agent(
            name, instructions=AUFTAKTE[name], model=modell, tools=list(werkzeuge), **mehr
        )

    lies, erstatte = agents.function_tool(get_order), agents.function_tool(refund)
    billing = agent("billing", erstatte)
    als_werkzeug = billing.as_tool("ask_billing", "Ask billing.")

    @agents.input_guardrail
    async def waechter(_kontext, _agent, eingabe):
        urteil = await agents.Runner.run(agent("guard"), eingabe)
        return agents.GuardrailFunctionOutput(urteil.final_output, tripwire_triggered=False)

    def uebergabe(**wie):
        return agent("triage", lies, handoffs=[agents.handoff(billing, **wie)])

    lager = agent("stock", lies).as_tool("ask_stock", "Ask the warehouse.")
    erster = {
        "unteragent": agent("desk", lies, als_werkzeug),
        "parallel": agent("dispatcher", lager, als_werkzeug),
        "uebergabe": uebergabe(),
        "uebergabe-ohne-werkzeuge": uebergabe(input_filter=remove_all_tools),
        "uebergabe-verschachtelt": uebergabe(nest_handoff_history=True),
        "waechter": agent("clerk", lies, erstatte, input_guardrails=[waechter]),
    }[szenario]
    return partial(agents.Runner.run, erster)


def langgraph(szenario, url):
    modell = ChatOpenAI(model="m", base_url=url, api_key=KEY)

    def agent(name, *werkzeuge, **mehr):
        return create_agent(modell, werkzeuge, system_prompt=AUFTAKTE[name], name=name, **mehr)

    def frage(graph, text):
        return graph.ainvoke({"messages": [{"role": "user", "content": text}]})

    billing = agent("billing", refund)

    async def ask_billing(input: str) -> str:
        """Ask billing."""
        return (await frage(billing, input))["messages"][-1].text

    triage = agent("triage", get_order, create_handoff_tool(agent_name="billing"))
    chef = create_supervisor([billing], model=modell, tools=[get_order], prompt=AUFTAKTE["triage"])
    verdichtung = SummarizationMiddleware(
        modell,
        trigger=("messages", 3),
        keep=("messages", 2),
        summary_prompt="Sum this up:\n{messages}",
    )
    graph = {
        "unteragent": agent("desk", get_order, ask_billing),
        "supervisor": chef.compile(),
        "schwarm": create_swarm([triage, billing], default_active_agent="triage").compile(),
        "verdichtung": agent("clerk", get_order, refund, middleware=[verdichtung]),
    }[szenario]
    return partial(frage, graph)


_MODELLARTEN = {"chat": agents.OpenAIChatCompletionsModel, "responses": agents.OpenAIResponsesModel}
_UEBERGABEN = ("uebergabe", "uebergabe-ohne-werkzeuge", "uebergabe-verschachtelt")
SZENARIEN = {
    f"sdk-{schnittstelle}-{name}": partial(sdk, name, modellart)
    for schnittstelle, modellart in _MODELLARTEN.items()
    for name in ("unteragent", "parallel", *_UEBERGABEN, "waechter")
} | {
    f"langgraph-{name}": partial(langgraph, name)
    for name in ("unteragent", "supervisor", "schwarm", "verdichtung")
}


async def nimm_auf(aufnahme, name):
    with Attrappe() as modell, tempfile.TemporaryDirectory() as ordner:
        modell.sonst, datei = Agentenmodell(), Path(ordner, f"{name}.jsonl")
        befehl = [aufnahme, "proxy", "--url", modell.url, "--port", "0", "-o", datei]
        with subprocess.Popen(befehl, stderr=subprocess.PIPE, text=True) as proxy:
            meldung = next(zeile for zeile in proxy.stderr if "Listening" in zeile)
            try:
                url = re.search(r"http://[\d.]+:\d+", meldung)[0]
                await stelle_aufgaben(SZENARIEN[name](f"{url}/v1"))
            finally:
                proxy.terminate()
                proxy.communicate()
        gepackt = gzip.compress(datei.read_bytes(), mtime=0)
        Path(__file__).with_name(f"{name}.jsonl.gz").write_bytes(gepackt)


async def alle(aufnahme, *namen):
    for name in namen or SZENARIEN:
        await nimm_auf(aufnahme, name)


if __name__ == "__main__":
    asyncio.run(alle(*sys.argv[1:]))
