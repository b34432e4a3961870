"""What a sample of an Inspect log holds: its target, and each answer of the model."""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any

from analyse.begriffe import Rohaufruf, Verbrauch, Werkzeugergebnis
from analyse.erwartung.matcher import matcher_in
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Gespraechsschritt, als_gesendet, kennzahl
from analyse.importe.inspect_log import aus_vorrat
from analyse.importe.nachbau import (
    aufrufliste,
    chataufruf,
    chatergebnis,
    ergebnisfelder,
    verbrauchsfelder,
)
from analyse.jsonwerte import als_text, lade, schreibe
from analyse.protokoll.aufrufe import gespeicherter_aufruf
from analyse.protokoll.format import objekt_in
from analyse.protokoll.werkzeuge import werkzeuge_aus
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.lesen.nachrichten import ergebnistext
from analyse.schnittstellen.verbrauch import dollar, tokens, verbrauch_aus

Ereignis = dict[str, Any]
_BEIM_ANBIETER = "server_tool_use"
_PRUEFSTAND = ("user", "grader")  # roles that are no part of the agent
_TEILARTEN = {"text", "image", "audio", "video", "document", "data", _BEIM_ANBIETER}


def _sieht_aus_wie_aufruf(wert: Any, angeboten: set[str]) -> bool:
    """A record such as {"name": "Alice"} is some other kind of target."""
    try:
        roh = gespeicherter_aufruf(wert)
    except Zeilenfehler:
        return bool(matcher_in(wert)[0])
    return bool(roh.name) and (isinstance(roh.arguments, dict) or str(roh.name) in angeboten)


def soll_im_ziel(probe: dict[str, Any]) -> Any:
    ziel = probe.get("target")
    try:
        if isinstance(ziel, list) and len(ziel) != 1:
            wert = [lade(teil) for teil in ziel] or None
        else:
            wert = lade(ziel[0] if isinstance(ziel, list) else str(ziel))
            wert = [wert] if isinstance(ziel, list) and isinstance(wert, dict) else wert
    except (ValueError, TypeError):
        return None
    angeboten = {w["name"] for e in probe.get("events") or () for w in e.get("tools") or ()}
    passt = isinstance(wert, list) and all(_sieht_aus_wie_aufruf(a, angeboten) for a in wert)
    return wert if passt else None


def _vor_der_wertung(probe: dict[str, Any]) -> Iterator[Ereignis]:
    return takewhile(
        lambda e: e.get("type") not in ("scorer", "scorers"), probe.get("events") or ()
    )


def _ist_antwort(e: Ereignis) -> bool:
    return e.get("event") == "model" and not (e.get("error") or e.get("pending"))


def modellereignisse(probe: dict[str, Any], modell: str) -> list[Ereignis]:
    """The evaluated model's events, without failed attempts, graders and other roles."""
    alle = list(filter(_ist_antwort, _vor_der_wertung(probe)))
    return [e for e in alle if e.get("model") == modell and not e.get("role")] or alle


def fremde_ereignisse(
    probe: dict[str, Any], eigene: list[Ereignis]
) -> Iterator[tuple[Ereignis, dict[str, Any]]]:
    """Other models', with their places: within a tool as its sub-agent, else as side requests."""
    zuege, zug, nummern = {id(e): n for n, e in enumerate(eigene)}, 0, count(1)
    aufrufe: list[Any] = []
    laufende: dict[int, str] = {}  # by the index of its call, when each tool ended
    for e in _vor_der_wertung(probe):
        if id(e) in zuege:
            zug, laufende = zuege[id(e)], {}
            aufrufe = [aufruf.get("id") for aufruf in _wahl(e)["message"].get("tool_calls") or ()]
        elif e.get("event") == "tool" and e.get("id") in aufrufe:
            laufende[aufrufe.index(e["id"])] = e.get("completed") or ""
        elif _ist_antwort(e) and e.get("output") and e.get("role") not in _PRUEFSTAND:
            stellen = [n for n, ende in laufende.items() if e["timestamp"] < ende]
            rufer = {"von": 0, "aufruf": stellen[-1]} if stellen else {}
            unter = {"nummer": next(nummern), **rufer}
            yield e, {"zug": zug, "unter": unter, "nebenanfrage": not rufer or None}


def _wahl(ereignis: Ereignis) -> dict[str, Any]:
    wahl: dict[str, Any] = (ereignis["output"].get("choices") or [{}])[0]
    return {"message": {}} | wahl


def _ergebnis(inhalt: Any, fehler: dict[str, Any] | None) -> Werkzeugergebnis:
    """A call that failed has its text in the error, and mostly an empty result."""
    texte = ((fehler or {}).get("message"), ergebnistext(inhalt))
    return Werkzeugergebnis("\n".join(filter(None, texte)), gescheitert=bool(fehler))


def _ergebnisse(ereignisse: list[Ereignis]) -> Iterator[tuple[int, list[Werkzeugergebnis | None]]]:
    """By the `id()` of a model's event. Call ids may repeat, so a call takes the next result."""
    spaetere: dict[Any, Werkzeugergebnis] = {}
    for ereignis in reversed(ereignisse):
        if ereignis.get("event") == "tool":
            spaetere[ereignis.get("id")] = _ergebnis(ereignis.get("result"), ereignis.get("error"))
        elif ereignis.get("event") == "model" and ereignis.get("output"):
            aufrufe = _wahl(ereignis)["message"].get("tool_calls") or ()
            yield id(ereignis), [spaetere.pop(aufruf.get("id"), None) for aufruf in aufrufe]


def _teil(teil: dict[str, Any]) -> dict[str, Any]:
    """Of a medium or an unknown part, a checksum stays, which tells it from another."""
    if (art := teil["type"]) == "text":
        return {"type": art, "text": teil["text"]}
    if art == "tool_use" and "tool_type" in teil:
        argumente = objekt_in(teil["arguments"])
        return {"type": _BEIM_ANBIETER, "id": teil["id"], "name": teil["name"], "input": argumente}
    return {"type": f"inspect_{art}", "source": f"{kennzahl(teil):x}"}


def _gedanke(teil: dict[str, Any]) -> str:
    """Reasoning that is `redacted` is a cipher."""
    return (not teil.get("redacted") and teil["reasoning"]) or teil.get("summary") or ""


def _in_chatform(nachricht: dict[str, Any]) -> dict[str, Any]:
    inhalt, rolle = nachricht.get("content") or "", nachricht.get("role", "assistant")
    if rolle == "tool":
        ergebnis = _ergebnis(inhalt, nachricht.get("error"))
        return chatergebnis(nachricht.get("tool_call_id"), ergebnis.text, ergebnis.gescheitert)
    teile = [{"type": "text", "text": inhalt}] if isinstance(inhalt, str) else inhalt
    felder = {
        "reasoning_content": "".join(_gedanke(t) for t in teile if t["type"] == "reasoning"),
        # The error's text stands in for the arguments that Inspect dropped, and is as unreadable.
        "tool_calls": [
            chataufruf(a.get("id"), a["function"], a.get("parse_error") or a["arguments"])
            for a in nachricht.get("tool_calls") or ()
        ],
    }
    teile = [_teil(teil) for teil in teile if teil["type"] != "reasoning"]
    inhalt = _worte(teile) if all("text" in teil for teil in teile) else teile
    return {"role": rolle, "content": inhalt} | {n: wert for n, wert in felder.items() if wert}


def _worte(teile: list[dict[str, Any]]) -> str:
    return "".join(teil.get("text", "") for teil in teile)


def _antwortfelder(antwort: dict[str, Any]) -> dict[str, Any]:
    """A line's fields for the model's message, as `_in_chatform` gives it."""
    teile = antwort["content"]
    aufrufe = (
        Rohaufruf(a["function"]["name"], a["function"]["arguments"], a["id"])
        for a in antwort.get("tool_calls", ())
    )
    felder = {
        "roh_inhalt": teile if isinstance(teile, str) else _worte(teile),
        "denken": antwort.get("reasoning_content"),
        "aufrufe": aufrufliste(aufrufe),
    }
    if isinstance(teile, str):
        return felder
    if fremde := {teil["type"].removeprefix("inspect_") for teil in teile} - _TEILARTEN:
        raise Zeilenfehler(f"the model's message has the unknown part {als_text(min(fremde)[:60])}")
    if beim_anbieter := [teil for teil in teile if teil["type"] == _BEIM_ANBIETER]:
        gerufene = [{"name": teil["name"], "arguments": teil["input"]} for teil in beim_anbieter]
        return felder | {"anbieteraufrufe": gerufene}
    # A picture is no empty answer.
    return felder if felder["roh_inhalt"] or felder["aufrufe"] else {"ohne_inhalt": True}


def _verbrauch(ereignis: Ereignis) -> Verbrauch:
    zahlen = ereignis["output"].get("usage") or {}
    return verbrauch_aus(
        tokens(zahlen, "input_tokens", "input_tokens_cache_read", "input_tokens_cache_write"),
        tokens(zahlen, "output_tokens"),
        cache=tokens(zahlen, "input_tokens_cache_read"),
        geschrieben=tokens(zahlen, "input_tokens_cache_write"),
        denken=tokens(zahlen, "reasoning_tokens"),
        gesamt=tokens(zahlen, "total_tokens"),
        kosten=dollar(zahlen.get("total_cost")),
    )


def hat_rohes(ereignis: Ereignis) -> bool:
    try:
        lies_antwort((ereignis.get("call") or {}).get("response") or {})
    except Zeilenfehler:
        return False
    return True


class Probe:
    """Gives its model's events as lines' fields. `nachrichten` has each message of those once."""

    def __init__(self, probe: dict[str, Any]) -> None:
        vorraete = probe.get("events_data") or {}
        self._anfragen = vorraete.get("calls") or probe.get("call_pool") or []
        self._ergebnisse = dict(_ergebnisse(probe.get("events") or []))
        self.nachrichten: list[dict[str, Any]] = []
        self._stellen: dict[bytes, int] = {}
        vorrat = vorraete.get("messages") or probe.get("message_pool") or []
        self._vorrat = [self._stelle(_in_chatform(nachricht)) for nachricht in vorrat]

    def _stelle(self, nachricht: dict[str, Any]) -> int:
        stelle = self._stellen.setdefault(schreibe(nachricht), len(self.nachrichten))
        if stelle == len(self.nachrichten):
            self.nachrichten.append(nachricht)
        return stelle

    def _beobachtet(self, ereignis: Ereignis) -> dict[str, Any]:
        ergebnisse = self._ergebnisse[id(ereignis)]
        return {
            **ergebnisfelder(ergebnisse if any(ergebnisse) else []),
            "tokengrenze": (ereignis.get("config") or {}).get("max_tokens"),
            "zeit": ereignis.get("timestamp"),
            # An answer from Inspect's cache took no time that says anything about the model.
            "dauer_s": None if ereignis.get("cache") == "read" else ereignis["output"].get("time"),
        }

    def roh(self, ereignis: Ereignis) -> dict[str, Any]:
        anfrage = als_gesendet((aufruf := ereignis["call"]).get("request") or {})
        if bereiche := aufruf.get("call_refs"):
            anfrage[aufruf.get("call_key") or "messages"] = aus_vorrat(bereiche, self._anfragen)
        antwort = {"antwort": aufruf["response"], "kosten": _verbrauch(ereignis).kosten}
        return {"anfrage": anfrage, **antwort, **self._beobachtet(ereignis)}

    def nachgebaut(self, ereignis: Ereignis) -> Gespraechsschritt:
        verlauf = [self._stelle(_in_chatform(n)) for n in ereignis.get("input") or ()]
        wahl, ausgabe = _wahl(ereignis), ereignis["output"]
        # No history has the last answer and its results, whose credentials must be found too.
        self._stelle(antwort := _in_chatform(wahl["message"]))
        for ergebnis in filter(None, self._ergebnisse[id(ereignis)]):
            self._stelle(chatergebnis(None, ergebnis.text, ergebnis.gescheitert))
        werkzeuge = werkzeuge_aus(ereignis.get("tools"))
        anfrage = {"model": ausgabe.get("model"), "tools": werkzeuge and werkzeuge.in_chatform()}
        werte = {
            "nachgebaut": "inspect",
            "anfrage": {name: wert for name, wert in anfrage.items() if wert},
            "modell": ausgabe.get("model"),
            **_antwortfelder(antwort),
            "finish_reason": wahl.get("stop_reason"),
            **verbrauchsfelder(_verbrauch(ereignis)),
            **self._beobachtet(ereignis),
        }
        bereiche = ereignis.get("input_refs") or []
        return Gespraechsschritt(werte, verlauf or aus_vorrat(bereiche, self._vorrat))
