"""Synthetic conversations, as Chat Completions with the results only in the history."""

import json
from dataclasses import dataclass

from analyse.protokoll.fallkennung import fallkennung
from tests.drahtformate import Skizze, chat
from tests.saetze import aufruf, werkzeug

WERKZEUGE = [
    werkzeug("lies", nr="integer"),
    werkzeug("buche", nr="integer", notiz="string"),
    werkzeug("erstatte", nr="integer"),
]
LIES, BUCHE, ERSTATTE = (aufruf(name, nr=1) for name in ("lies", "buche", "erstatte"))
FERTIG = "Das ist erledigt."
AUSFALL = object()


@dataclass
class Nutzer:
    text: str


@dataclass
class Mit:
    """Calls of one answer, and their results."""

    aufrufe: list | Skizze
    ergebnisse: list


def skizze(schritt):
    if isinstance(schritt, Skizze):
        return schritt
    if isinstance(schritt, str):
        return Skizze(schritt)
    aufrufe = schritt if isinstance(schritt, list) else [schritt]
    return Skizze(aufrufe=tuple((a["name"], json.dumps(a["arguments"])) for a in aufrufe))


def gespraech(*schritte, fall="a", frage="Buche Nummer 1.", **felder):
    """A step is words, a call, a list of calls, `Mit`, a `Skizze`, `Nutzer` or `AUSFALL`."""
    verlauf, zeilen = [{"role": "user", "content": frage}], []
    for schritt in schritte:
        if isinstance(schritt, Nutzer):
            verlauf = [*verlauf, {"role": "user", "content": schritt.text}]
            continue
        anfrage = {"model": "m", "messages": verlauf, "tools": WERKZEUGE}
        zeile = {"format": 1, "fall": fall, "zug": len(zeilen), "anfrage": anfrage, **felder}
        if schritt is AUSFALL:
            zeilen.append(zeile | {"fehler": "ReadTimeout"})
            continue
        antwort = chat(skizze(schritt.aufrufe if isinstance(schritt, Mit) else schritt))
        zeilen.append(zeile | {"antwort": antwort, "dauer_s": 1.0})
        nachricht = json.loads(antwort)["choices"][0]["message"]
        gerufene = nachricht["tool_calls"]
        ergebnisse = schritt.ergebnisse if isinstance(schritt, Mit) else ["ok"] * len(gerufene)
        verlauf = [*verlauf, nachricht] + [
            {"role": "tool", "tool_call_id": gerufen["id"], "content": ergebnis}
            for gerufen, ergebnis in zip(gerufene, ergebnisse, strict=True)
        ]
    return zeilen


def app(frage, *schritte, runde=0, **felder):
    """As the proxy names it: a new case with each message of the user."""
    zeilen, zuege = gespraech(*schritte, frage=frage, runde=runde, **felder), {}
    for zeile in zeilen:
        fragen = [n["content"] for n in zeile["anfrage"]["messages"] if n["role"] == "user"]
        zeile["fall"] = fall = fallkennung(fragen)
        zeile["zug"] = zuege[fall] = zuege.get(fall, -1) + 1
    return zeilen


def transkript(*schritte, **felder):
    letzte = gespraech(*schritte)[-1]
    schluss = json.loads(letzte["antwort"])["choices"][0]["message"]
    return {"messages": [*letzte["anfrage"]["messages"], schluss], "tools": WERKZEUGE, **felder}
