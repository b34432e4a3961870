"""Other tools' logs. An input is JSON: the records, and the kind of file to put them into."""

import datetime
import io
import json
import re
import zipfile
import zlib
from contextlib import redirect_stderr, redirect_stdout, suppress

import yaml

from analyse.befehle.programm import app
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.inspect_log import kopf_und_proben
from analyse.laeufe.fremd.konvertierung import als_protokoll
from analyse.laeufe.prozesse import Parallelitaet
from analyse.laeufe.spalten import Inhalte
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.beurteilung import beurteile_zeile
from tests.drahtformate import anthropic, chat
from tests.fremde_logs import FRAGE, PROBEN, RUFT
from tests.fuzz import spursaat
from tests.fuzz.protokolle import pruefe_lauf
from tests.fuzz.verformung import als_bytes, im_feld, json_in
from tests.fuzz.ziel import Ziel, ablage
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, transkript
from tests.saetze import DATEN, WURZEL, zeilen_von

# The commands take ten times as long as judging does.
_STICHPROBE = 24
_BYTES = "!!binary "
# What YAML has and JSON has not.
_NUR_IN_YAML = {"x": datetime.date(2027, 3, 4), "0": {1}, "-1": b"\xff", "²": {1: 2, None: 3}}
NAMEN = sorted(
    {
        name
        for datei in (WURZEL / "analyse" / "importe").rglob("*.py")
        for name in re.findall(r'"([\w.]+)"', datei.read_text())
    }
)


def _fuer_yaml(wert):
    if isinstance(wert, dict):
        return {name: _fuer_yaml(teil) for name, teil in wert.items()}
    if isinstance(wert, list):
        return list(map(_fuer_yaml, wert))
    if isinstance(wert, str) and wert.startswith(_BYTES):
        return wert.removeprefix(_BYTES).encode("latin-1", "replace")
    return _NUR_IN_YAML.get(wert, wert) if isinstance(wert, str) else wert


def _als_archiv(saetze):
    with zipfile.ZipFile(puffer := io.BytesIO(), "w") as archiv:
        for nummer, satz in enumerate(saetze):
            archiv.writestr(f"samples/{nummer}.json" if nummer else "header.json", als_bytes(satz))
    return puffer.getvalue()


_DATEIARTEN = {
    "jsonl": lambda saetze: b"\n".join(map(als_bytes, saetze)),
    "yaml": lambda saetze: yaml.dump_all(_fuer_yaml(saetze), Dumper=yaml.CSafeDumper).encode(),
    "eval": _als_archiv,
}


def befehl(*argumente):
    with (
        suppress(Eingabefehler),
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), errors="backslashreplace")),
        redirect_stderr(io.StringIO()),
    ):
        app(list(map(str, argumente)), standalone_mode=False)


def beurteile(datei):
    try:
        with als_protokoll(str(datei), Parallelitaet()) as quelle:
            for _, zeile in quelle.zeilen_zwischen(0, quelle.groesse):
                with suppress(Zeilenfehler):
                    Inhalte.von(beurteile_zeile(lies_zeile(zeile)))
    except Eingabefehler as fehler:
        if not str(fehler).startswith(str(datei)):
            raise


def _pruefe(daten):
    if not (eingabe := json_in(daten)):
        return
    try:
        inhalt = _DATEIARTEN[eingabe["art"]](eingabe["saetze"])
    except (RecursionError, UnicodeError):
        return
    (datei := ablage("log")).write_bytes(inhalt)
    beurteile(datei)
    if eingabe["art"] == "eval":
        befehl("import", "inspect", datei, "-o", ablage("einfuhr"), "--ueberschreiben")
    if zlib.crc32(daten) % _STICHPROBE == 0:
        pruefe_lauf(datei)
        befehl("bericht", datei, "--alle")


def _paare(eintraege):
    """Neighbours, since a step is joined to the one before it."""
    return (eintraege[von : von + 2] for von in range(0, len(eintraege), 2))


def _spuren():
    meldungen = zeilen_von(PROBEN / "otel-alt.logs.jsonl")
    yield from ([satz, meldungen[0]] for satz in zeilen_von(PROBEN / "otel-alt.spans.jsonl")[:2])
    yield meldungen[1:]
    for name in ("openinference", "otel-openai", "otel-ohne-inhalt", "otel-pydantic-ai"):
        quellen = (
            q for satz in zeilen_von(PROBEN / f"{name}.jsonl") for q in satz["resourceSpans"]
        )
        spans = [span for q in quellen for bereich in q["scopeSpans"] for span in bereich["spans"]]
        yield from ([{"resourceSpans": [{"scopeSpans": [{"spans": s}]}]}] for s in _paare(spans))


def _stapel():
    fehler = {"type": "error", "error": {"type": "overloaded_error", "message": "Voll"}}
    for teile in (
        [
            {"url": "/v1/chat/completions", "body": FRAGE},
            {"response": {"status_code": 200, "body": json.loads(chat(RUFT))}, "error": None},
        ],
        [
            {"params": FRAGE},
            {"result": {"type": "succeeded", "message": json.loads(anthropic(RUFT))}},
        ],
        [{"result": {"type": "errored", "error": fehler}}, {"error": {"message": "Spät"}}],
    ):
        yield [{"custom_id": "a"} | teil for teil in teile]


def _gespraeche():
    schritte = (LIES, "Welche?", Nutzer("Die 1."), Mit([ERSTATTE, BUCHE], ["Error", "ok"]), FERTIG)
    yield [transkript(*schritte)]
    yield [transkript(BUCHE, FERTIG, id=7, soll_gesamt=[BUCHE], verboten="e*", worte=FERTIG)]
    yield [transkript(BUCHE, soll=[BUCHE], runde=1, tag="t", stufe="s")]
    bloecke = json.loads(anthropic(RUFT))["content"]
    ergebnis = {"type": "tool_result", "tool_use_id": "c0", "content": [{"text": "ok"}]}
    zuege = [{"role": "assistant", "content": bloecke}, {"role": "user", "content": [ergebnis]}]
    yield [{"system": "s", "messages": FRAGE["messages"] + zuege}]
    aufgabe = {"actions": [{"name": "buche", "kwargs": {"nr": 1}}], "outputs": ["1200"]}
    versuch = {"task_id": 3, "trial": 0, "reward": 1.0, "info": {"task": aufgabe}}
    yield [versuch | {"traj": transkript(BUCHE, "Macht 1,200.")["messages"]}]
    yield [versuch | {"traj": [], "info": {"error": "429"}}]


def _als_zeilen():
    yield from (*_spuren(), *spursaat.saetze(), *_stapel(), *_gespraeche())
    yield from ([satz] for satz in zeilen_von(PROBEN / "litellm.jsonl"))
    har = json.loads((PROBEN / "mitmproxy.har").read_bytes())
    yield from ([{"log": {"entries": paar}}] for paar in _paare(har["log"]["entries"]))
    promptfoo = json.loads((PROBEN / "promptfoo.json").read_bytes())
    for paar in _paare(promptfoo["results"]["results"]):
        yield [promptfoo | {"results": {"results": paar}}]


def _saat():
    yield from (als_bytes({"art": "jsonl", "saetze": saetze}) for saetze in _als_zeilen())
    for name in ("vcr.yaml", "vcr-dekodiert.yaml"):
        for paar in _paare(yaml.safe_load((PROBEN / name).read_bytes())["interactions"]):
            eingabe = {"art": "yaml", "saetze": [{"interactions": paar, "version": 1}]}
            yield json.dumps(eingabe, default=lambda b: _BYTES + b.decode("latin-1")).encode()
    for name in ("roh.eval", "ohne_roh.eval"):
        kopf, *proben = kopf_und_proben(DATEN / "inspect" / name, name)
        kopf = {
            "status": kopf["status"],
            "eval": {n: kopf["eval"][n] for n in ("model", "eval_id")},
        }
        for probe in (probe for probe in proben if probe["epoch"] == 1):
            # The other events are most of a sample, and no reader looks into them.
            probe["events"] = [e for e in probe["events"] if e["event"] in ("model", "tool")]
            yield als_bytes({"art": "eval", "saetze": [kopf, probe]})


IMPORTE = Ziel(_pruefe, _saat, im_feld("saetze", NAMEN))
