"""Exchanges and whole conversations as the fields of protocol lines, without their credentials.

A line says in `angegeben` whether its log stated its place. Any other gets only what its own
history tells, and is placed by the joiner.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from analyse.begriffe import Rolle
from analyse.geheimnisse import schwaerze
from analyse.grenzen import MAX_FEHLERTEXT
from analyse.importe.funde import Fremdantwort, Fremdgespraech, kennzahl
from analyse.protokoll.fallkennung import fallkennung
from analyse.protokoll.format import FORMAT, als_roh, anfragefelder, zeittext
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.schnittstellen.lesen.bauplan import rolle_von

Zeilenwerte = dict[str, Any]
# All answers without a question are rounds of this one case, so that two such traces compare.
OHNE_INHALT = "ohne-inhalt"
_ANGEGEBEN = ["runde", "zug"]


def _ohne_leere(werte: Zeilenwerte) -> Zeilenwerte:
    return {name: wert for name, wert in werte.items() if wert is not None}


def _aus_antwort(antwort: Fremdantwort) -> Zeilenwerte:
    kopf = {"format": FORMAT, "zeit": zeittext(antwort.beginn) if antwort.beginn else None}
    werte = schwaerze(_ohne_leere(kopf | antwort.werte), antwort.geheime).felder()
    if isinstance(fehler := werte.get("fehler"), str):
        werte["fehler"] = fehler[:MAX_FEHLERTEXT]
    if "zug" in werte:
        return werte | {"angegeben": _ANGEGEBEN}
    if not (koerper := anfragefelder(werte.get("anfrage", {}))):
        return werte | {"fall": OHNE_INHALT, "zug": 0, "angegeben": _ANGEGEBEN}
    verlauf = gespraech(koerper)
    fall = werte.get("fall") or fallkennung(verlauf.fragen)
    # The request is encoded by now, and need not be again.
    return werte | {
        "anfrage": koerper,
        "fall": fall,
        "zug": verlauf.zuege_seit_frage,
        "angegeben": [],
    }


def _neues_in(verlauf: Sequence[int], rollen: list[Rolle]) -> list[int]:
    """Of a history, only the system prompt, the model's previous turn and what followed it."""
    von_hinten = reversed(range(len(verlauf)))
    ab = next((n for n in von_hinten if rollen[verlauf[n]] is Rolle.MODELL), 0)
    auftakt = takewhile(lambda stelle: rollen[stelle] is Rolle.SYSTEM, verlauf if ab else ())
    return [*auftakt, *verlauf[ab:]]


def _geschaetzte_orte(
    nachrichten: list[Any], verlaeufe: list[Sequence[int]]
) -> Iterator[Zeilenwerte]:
    """As the proxy would name the steps. Each of these histories goes on from the one before."""
    umfeld = {"faden": f"{kennzahl(nachrichten):x}"}
    fragen, fall, zug, gelesen = list[str](), fallkennung([]), -1, 0
    for verlauf in verlaeufe:
        neue = gespraech({"messages": als_roh([nachrichten[n] for n in verlauf[gelesen:]])}).fragen
        fragen += neue
        fall, zug, gelesen = (
            fallkennung(fragen) if neue else fall,
            0 if neue else zug + 1,
            len(verlauf),
        )
        yield {"fall": fall, "zug": zug, "angegeben": [], "umfeld": umfeld}


def _orte(
    werte: Zeilenwerte, nachrichten: list[Any], verlaeufe: list[Sequence[int]]
) -> Iterable[Zeilenwerte]:
    if "zug" not in werte:
        return _geschaetzte_orte(nachrichten, verlaeufe)
    fall = werte.get("fall")
    if fall is None:
        ganzer = als_roh([nachrichten[n] for n in verlaeufe[-1]])
        fall = fallkennung(gespraech({"messages": ganzer}).fragen)
    zuege = range(werte["zug"], werte["zug"] + len(verlaeufe))
    return ({"fall": fall, "zug": zug, "angegeben": _ANGEGEBEN} for zug in zuege)


def _aus_gespraech(fund: Fremdgespraech, ganze_anfragen: bool) -> Iterator[Zeilenwerte]:
    """It is scrubbed as one, so no step keeps what only a later one shows to be a credential."""
    ganzes = _ohne_leere({"format": FORMAT} | fund.werte)
    ganzes["anfrage"] = ganzes.get("anfrage", {}) | {"messages": fund.nachrichten}
    ganzes["schritte"] = [_ohne_leere(schritt.werte) for schritt in fund.schritte]
    werte = schwaerze(ganzes, fund.geheime).felder()
    schritte, anfrage = werte.pop("schritte"), werte.pop("anfrage")
    nachrichten, rahmen = list(map(als_roh, anfrage.pop("messages"))), anfragefelder(anfrage)
    rollen = list(map(rolle_von, fund.nachrichten))
    verlaeufe = [schritt.verlauf for schritt in fund.schritte]
    orte = _orte(werte, nachrichten, verlaeufe)
    for nummer, (schritt, verlauf, ort) in enumerate(zip(schritte, verlaeufe, orte, strict=True)):
        stellen = verlauf if ganze_anfragen or not nummer else _neues_in(verlauf, rollen)
        koerper = (
            rahmen | schritt.get("anfrage", {}) | {"messages": [nachrichten[n] for n in stellen]}
        )
        yield werte | ort | schritt | {"anfrage": koerper}


def zeilen_aus(fund: Fremdantwort | Fremdgespraech, ganze_anfragen: bool) -> Iterable[Zeilenwerte]:
    """Without `ganze_anfragen`, a conversation's later steps leave out what came before them."""
    if isinstance(fund, Fremdantwort):
        return [_aus_antwort(fund)]
    return _aus_gespraech(fund, ganze_anfragen)
