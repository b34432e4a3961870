"""Synthetic protocol lines, and where the sample files are."""

import json
from pathlib import Path

WURZEL = Path(__file__).parent.parent
DATEN = WURZEL / "tests" / "daten"
BEISPIELE = WURZEL / "beispiele"


def aufruf(name="notiere", /, **argumente):
    return {"name": name, "arguments": argumente}


def werkzeug(name, pflicht=(), /, **typen):
    felder = {feld: {"type": typ} for feld, typ in typen.items()}
    schema = {"type": "object", "properties": felder, "required": list(pflicht)}
    return {
        "type": "function",
        "function": {"name": name, "description": name, "parameters": schema},
    }


def hermes(*aufrufe):
    return "\n".join(f"<tool_call>{json.dumps(a)}</tool_call>" for a in aufrufe)


RICHTIG = aufruf(status="kunde")
WERKZEUGE = [werkzeug("notiere", ["status"], status="string", text="string"), werkzeug("suche")]
_AUSGAENGE = {
    "+": {"roh_inhalt": hermes(RICHTIG), "finish_reason": "stop"},
    "-": {"roh_inhalt": hermes(aufruf(status="neu")), "finish_reason": "stop"},
    "w": {"roh_inhalt": hermes(aufruf("suche")), "finish_reason": "stop"},
    "/": {"roh_inhalt": hermes(RICHTIG)[:30], "finish_reason": "length"},
    "!": {"fehler": "ReadTimeout"},
}


def satz(fall="a", ausgang="+", **felder):
    """`ausgang`: + right, - wrong argument, w wrong tool, / cut, ! request error."""
    return {
        "format": 1,
        "fall": fall,
        "soll": [RICHTIG],
        "dauer_s": 1.0,
        **_AUSGAENGE[ausgang],
        **felder,
    }


def runden(ausgaenge, **felder):
    """From `{"a": "++-"}`: case a with three rounds."""
    return [
        satz(fall, ausgang, runde=runde, **felder)
        for fall, folge in ausgaenge.items()
        for runde, ausgang in enumerate(folge)
    ]


def zeilen_von(pfad):
    return [json.loads(zeile) for zeile in Path(pfad).read_bytes().split(b"\n") if zeile]
