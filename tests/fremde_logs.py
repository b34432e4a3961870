"""Synthetic records in other tools' formats, and the samples that the real tools wrote."""

import json

from analyse.begriffe import Verlaeufe
from analyse.laeufe.fremd.konvertierung import als_protokoll
from analyse.laeufe.prozesse import Parallelitaet
from tests.drahtformate import Skizze, chat
from tests.saetze import DATEN, zeilen_von

PROBEN = DATEN / "fremde-logs"
ERWARTET = json.loads((PROBEN / "erwartet.json").read_text())
SCHLUESSEL = "geheim-0123456789abcdef"
FRAGE = {"model": "m", "messages": [{"role": "user", "content": "Grüße"}]}
RUFT = Skizze(aufrufe=(("notiere", '{"text": "Grüße"}'),))


def kopie(log, ganze=Verlaeufe.KEINE):
    """The lines that the loader gets to see."""
    with als_protokoll(str(log), Parallelitaet(), ganze) as quelle:
        return zeilen_von(quelle.pfad)


def _huelle(wert):
    if isinstance(wert, list):
        return {"arrayValue": {"values": list(map(_huelle, wert))}}
    if isinstance(wert, dict):
        return {"kvlistValue": {"values": attribute(wert)}}
    return {"intValue": str(wert)} if isinstance(wert, int) else {"stringValue": wert}


def attribute(werte):
    return [{"key": name, "value": _huelle(wert)} for name, wert in werte.items()]


def span(nummer, werte, dauer=1.0, **felder):
    beginn = int((1_800_000_000 + nummer) * 1e9)
    zeiten = {"startTimeUnixNano": str(beginn), "endTimeUnixNano": str(beginn + int(dauer * 1e9))}
    return {
        "traceId": "t",
        "spanId": f"s{nummer}",
        "attributes": attribute(werte),
        **zeiten,
        **felder,
    }


def spur(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def text(rolle, inhalt):
    return {"role": rolle, "parts": [{"type": "text", "content": inhalt}]}


def ruft(name, kennung="c", **argumente):
    teil = {"type": "tool_call", "id": kennung, "name": name, "arguments": argumente}
    return {"role": "assistant", "parts": [teil]}


def ergebnis(inhalt, kennung="c"):
    return {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": kennung, "response": inhalt}],
    }


def genai(eingabe=None, ausgabe=None, **mehr):
    werte = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": eingabe and json.dumps(eingabe),
    }
    werte |= {"gen_ai.output.messages": ausgabe and json.dumps([ausgabe]), **mehr}
    return {name: wert for name, wert in werte.items() if wert}


def interaktion(anfrage=FRAGE, antwort=None, pfad="/v1/chat/completions", status=200, **kopf):
    return {
        "request": {
            "method": "POST",
            "uri": f"https://modell.example{pfad}",
            "body": json.dumps(anfrage),
            "headers": {name.replace("_", "-"): [wert] for name, wert in kopf.items()},
        },
        "response": {
            "status": {"code": status},
            "headers": {},
            "body": {"string": chat(RUFT) if antwort is None else antwort},
        },
    }


def har_eintrag(inhalt, url="https://modell.example/v1/chat/completions", status=200, kopf=()):
    anfrage = {"method": "POST", "url": url, "postData": {"text": json.dumps(FRAGE)}}
    anfrage["headers"] = [{"name": name, "value": wert} for name, wert in kopf]
    return {"time": -1, "request": anfrage, "response": {"status": status, "content": inhalt}}
