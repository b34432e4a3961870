"""What a sample of an Inspect log holds: its target, and each answer of the model."""

from itertools import takewhile
from typing import Any

from analyse.erwartung.matcher import matcher_in
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import Geheimnisse, Schwaerzung, geheime_um
from analyse.importe.funde import als_gesendet
from analyse.importe.inspect_log import aus_vorrat
from analyse.jsonwerte import lade
from analyse.protokoll.aufrufe import gespeicherter_aufruf
from analyse.schnittstellen.lesen.anfrage import gespraech_in
from analyse.schnittstellen.lesen.antwort import lies_antwort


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


def modellereignisse(probe: dict[str, Any], modell: str) -> list[dict[str, Any]]:
    """The evaluated model's events, without failed attempts, graders and other roles."""
    ereignisse = takewhile(
        lambda e: e.get("type") not in ("scorer", "scorers"), probe.get("events") or ()
    )
    alle = [
        e
        for e in ereignisse
        if e.get("event") == "model" and not (e.get("error") or e.get("pending"))
    ]
    return [e for e in alle if e.get("model") == modell and not e.get("role")] or alle


def ort_von(probe: dict[str, Any], stufe: str | None = None) -> dict[str, Any]:
    """Its lines' case, stage and round. `stufe` stands in where it names none."""
    return {
        "fall": str(probe["id"]),
        "stufe": (probe.get("metadata") or {}).get("stufe", stufe),
        "runde": probe.get("epoch", 1) - 1,
    }


def abbruch_von(probe: dict[str, Any], antworten: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The fields of one more line, if it failed or never got an answer."""
    if antworten and not probe.get("error"):
        return None
    return {"fehler": (probe.get("error") or {}).get("message") or "the sample has no model event"}


def nachricht_in(ereignis: dict[str, Any]) -> dict[str, Any]:
    wahl = (ereignis["output"].get("choices") or [{}])[0]
    return {**wahl.get("message", {}), "stop_reason": wahl.get("stop_reason")}


def _roh(ereignis: dict[str, Any], vorrat: list[Any]) -> dict[str, Any] | None:
    aufruf = ereignis.get("call") or {}
    try:
        lies_antwort(aufruf.get("response") or {})
    except Zeilenfehler:
        return None
    gegeben = aufruf.get("request") or {}
    anfrage = als_gesendet(gegeben)
    if aufruf.get("call_refs"):
        anfrage[aufruf.get("call_key") or "messages"] = aus_vorrat(aufruf["call_refs"], vorrat)
    felder = {"anfrage": anfrage, "antwort": aufruf["response"]}
    return Schwaerzung(felder, Geheimnisse(geheime_um(einstellungen=gegeben))).felder()


def _geparste_felder(ereignis: dict[str, Any], vorrat: list[Any]) -> dict[str, Any]:
    nachricht, verbrauch = nachricht_in(ereignis), ereignis["output"].get("usage") or {}
    inhalt = nachricht.get("content") or ""
    teile = [{"text": inhalt}] if isinstance(inhalt, str) else inhalt
    eingabe = ereignis.get("input") or aus_vorrat(ereignis.get("input_refs") or [], vorrat)
    verlauf = gespraech_in({"messages": eingabe})
    return {
        "auftakt": verlauf.auftakt,
        "frage": "\n".join(verlauf.fragen),
        "werkzeuge": ereignis.get("tools"),
        "modell": ereignis["output"].get("model"),
        "roh_inhalt": "".join(teil.get("text", "") for teil in teile),
        "denken": "".join(teil.get("reasoning", "") for teil in teile) or None,
        # The error's text stands in for the arguments that Inspect dropped, and is as unreadable.
        "aufrufe": [
            {
                "name": aufruf["function"],
                "arguments": aufruf.get("parse_error") or aufruf["arguments"],
            }
            for aufruf in nachricht.get("tool_calls") or ()
        ],
        "finish_reason": nachricht["stop_reason"],
        "tokens_ein": verbrauch.get("input_tokens"),
        "tokens_aus": verbrauch.get("output_tokens"),
    }


def beobachtung(ereignis: dict[str, Any], probe: dict[str, Any]) -> dict[str, Any]:
    vorraete = probe.get("events_data") or {}
    anrufe = vorraete.get("calls") or probe.get("call_pool") or []
    nachrichten = vorraete.get("messages") or probe.get("message_pool") or []
    kennungen = [aufruf.get("id") for aufruf in nachricht_in(ereignis).get("tool_calls") or ()]
    ergebnisse = {e.get("id"): e.get("result") for e in probe["events"] if e.get("event") == "tool"}
    return {
        **(_roh(ereignis, anrufe) or _geparste_felder(ereignis, nachrichten)),
        "tokengrenze": (ereignis.get("config") or {}).get("max_tokens"),
        "ergebnisse": [ergebnisse[kennung] for kennung in kennungen if kennung in ergebnisse]
        or None,
        "zeit": ereignis.get("timestamp"),
        # An answer from Inspect's cache took no time that says anything about the model.
        "dauer_s": None if ereignis.get("cache") == "read" else ereignis["output"].get("time"),
    }
