"""Real frameworks against a mock model, with no header: each task is one whole round."""

import asyncio
from collections import Counter
from pathlib import Path

import httpx2
import pytest
import yaml

import aufnahme
from analyse.laeufe.lader import Lader
from tests.agentenmodell import (
    AUFTAKTE,
    WELLEN,
    Agentenmodell,
    aufgabe,
    get_order,
    refund,
    stelle_aufgaben,
)
from tests.saetze import DATEN

AUFGABEN = Counter(aufgabe(nummer) for welle in WELLEN for nummer in welle)
# A sub-agent's call stands behind the call that it runs under.
UNTERAGENT = ["get_order", "ask_billing", "ask_billing/refund"]
PARALLEL = ["ask_stock", "ask_billing", "ask_stock/get_order", "ask_billing/refund"]
UEBERGABE, ALLEIN = ["get_order", "transfer_to_billing", "refund"], ["get_order", "refund"]
IM_SDK = {
    "unteragent": UNTERAGENT,
    "parallel": PARALLEL,
    "uebergabe": UEBERGABE,
    "uebergabe-ohne-werkzeuge": UEBERGABE,
    "uebergabe-verschachtelt": UEBERGABE,
    "waechter": ALLEIN,
}
AUFNAHMEN = {
    **{f"sdk-{api}-{name}": IM_SDK[name] for api in ("chat", "responses") for name in IM_SDK},
    "langgraph-unteragent": UNTERAGENT,
    "langgraph-supervisor": UEBERGABE,
    "langgraph-schwarm": UEBERGABE,
    "langgraph-verdichtung": ALLEIN,
}


def aufrufe_in(runde):
    for schritt in runde.schritte:
        oben = schritt.agent and runde.eigene[schritt.zug].versuche[schritt.agent[2]].name
        for versuch in schritt.versuche:
            assert str(versuch.arguments.get("order", "")) in runde.fragen[0]
            yield f"{oben}/{versuch.name}" if oben else versuch.name


def pruefe_runden(datei, aufrufe):
    with Lader() as lader:
        lauf = lader.lauf(str(datei))
        runden = list(lauf.runden_zu(lauf.runden, mit_texten=True))
    assert Counter(" / ".join(runde.fragen) for runde in runden) == AUFGABEN
    assert len({runde.fall for runde in runden}) == len(AUFGABEN)
    assert [list(aufrufe_in(runde)) for runde in runden] == len(runden) * [aufrufe]
    assert not lauf.antworten["unklar"].any()


@pytest.mark.parametrize("name", AUFNAHMEN)
def test_a_recorded_frameworks_tasks_are_rounds_that_meet_their_own_cases(analyse, bericht, name):
    pruefe_runden(datei := DATEN / "agenten" / f"{name}.jsonl.gz", AUFNAHMEN[name])
    analyse("faelle", datei, "-o", "f.yaml")
    faelle = yaml.safe_load(Path("f.yaml").read_text())
    assert {f["frage"]: len(f["soll_gesamt"]) for f in faelle} == dict.fromkeys(
        AUFGABEN, len(AUFNAHMEN[name])
    )
    assert bericht(datei, "--faelle", "f.yaml")["befunde"] == {"gelungen": AUFGABEN.total()}


@pytest.mark.parametrize(("erster", "aufrufe"), [("desk", UNTERAGENT), ("dispatcher", PARALLEL)])
def test_pydantic_ais_delegation_as_a_recording_and_as_its_trace(modell, erster, aufrufe):
    from opentelemetry.exporter.otlp.json.file import FileSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    modell.sonst, spur = Agentenmodell(max_warten_s=0.01), TracerProvider()
    spur.add_span_processor(BatchSpanProcessor(FileSpanExporter("spur")))
    client = httpx2.AsyncClient(transport=aufnahme.transport("p"))
    anbieter = OpenAIProvider(base_url=modell.url, api_key="x", http_client=client)

    def agent(name, *werkzeuge):
        neuer = Agent(
            OpenAIChatModel("m", provider=anbieter), instructions=AUFTAKTE[name], tools=werkzeuge
        )
        neuer.instrument = InstrumentationSettings(tracer_provider=spur)
        return neuer

    async def ask_billing(input: str) -> str:
        return (await agent("billing", refund).run(input)).output

    async def ask_stock(input: str) -> str:
        return (await agent("stock", get_order).run(input)).output

    async def arbeite():
        async with client:
            oberster = agent(erster, get_order if erster == "desk" else ask_stock, ask_billing)
            await stelle_aufgaben(oberster.run)

    asyncio.run(arbeite())
    spur.shutdown()
    pruefe_runden("p", aufrufe)
    pruefe_runden("spur", aufrufe)
