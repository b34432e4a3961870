"""Logs of Inspect AI. A sample's first answer is judged, or as many as its case has steps."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from analyse.erwartung.falldatei import Fall, Zug, lies_faelle, zugfelder
from analyse.erwartung.matcher import matcher_in
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.fremdzeile import Einfuhr, Fremdzeile, fremdzeile
from analyse.importe.inspect_log import aus_vorrat, kopf_und_proben, mit_anhaengen
from analyse.jsonwerte import lade
from analyse.protokoll.aufrufe import gespeicherter_aufruf
from analyse.protokoll.geheimnisse import Geheimnisse, in_feldern, ohne_geheime_felder
from analyse.schnittstellen.anfrage import gespraech_in
from analyse.schnittstellen.antwort import lies_antwort

# Arguments to the SDK that never were part of the body.
_NICHT_GESENDET = ("extra_headers", "extra_query", "extra_body", "timeout")
_WARNUNGEN = {
    "ohne_roh": "Answers without a usable raw response: {}. Inspect may have repaired their "
    "arguments, which hides format errors; run it with --log-model-api.",
    "spaeter": "Samples whose later turns made calls that were left out: {}. Only the first answer "
    "is judged, unless --faelle gives the steps.",
    "ohne_soll": "Samples whose target is no JSON list of calls: {}. Pass --faelle.",
}


def _sieht_aus_wie_aufruf(wert: Any, angeboten: set[str]) -> bool:
    """A record such as {"name": "Alice"} is some other kind of target."""
    try:
        roh = gespeicherter_aufruf(wert)
    except Zeilenfehler:
        return bool(matcher_in(wert)[0])
    return bool(roh.name) and (isinstance(roh.arguments, dict) or str(roh.name) in angeboten)


def _soll_im_ziel(probe: dict[str, Any]) -> Any:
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


def _antworten(probe: dict[str, Any], modell: str) -> list[dict[str, Any]]:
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


def _nachricht(ereignis: dict[str, Any]) -> dict[str, Any]:
    wahl = (ereignis["output"].get("choices") or [{}])[0]
    return {**wahl.get("message", {}), "stop_reason": wahl.get("stop_reason")}


def _roh(ereignis: dict[str, Any], vorrat: list[Any]) -> dict[str, Any] | None:
    aufruf = ereignis.get("call") or {}
    try:
        lies_antwort(aufruf.get("response") or {})
    except Zeilenfehler:
        return None
    gegeben = aufruf.get("request") or {}
    anfrage = {n: w for n, w in gegeben.items() if n not in _NICHT_GESENDET} | (
        gegeben.get("extra_body") or {}
    )
    if aufruf.get("call_refs"):
        anfrage[aufruf.get("call_key") or "messages"] = aus_vorrat(aufruf["call_refs"], vorrat)
    felder = {"anfrage": ohne_geheime_felder(anfrage), "antwort": aufruf["response"]}
    return dict(Geheimnisse(in_feldern(gegeben)).schwaerze(felder))


def _geparste_felder(ereignis: dict[str, Any], vorrat: list[Any]) -> dict[str, Any]:
    nachricht, verbrauch = _nachricht(ereignis), ereignis["output"].get("usage") or {}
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


def _beobachtung(ereignis: dict[str, Any], probe: dict[str, Any]) -> dict[str, Any]:
    vorraete = probe.get("events_data") or {}
    anrufe = vorraete.get("calls") or probe.get("call_pool") or []
    nachrichten = vorraete.get("messages") or probe.get("message_pool") or []
    kennungen = [aufruf.get("id") for aufruf in _nachricht(ereignis).get("tool_calls") or ()]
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


def _zuege(probe: dict[str, Any], fall: Fall | None, antworten: int) -> list[Zug]:
    soll = _soll_im_ziel(probe)
    if fall and fall.schleife:
        return [Zug(None, None, None, None)] * max(antworten, 1)
    if fall and (soll is None or len(fall.zuege) > 1):
        return fall.zuege
    return [Zug(None, soll, fall.zuege[0].reihenfolge if fall else None, None)]


def _zeilen(
    probe: dict[str, Any], modell: str, fall: Fall | None, zaehler: Counter[str]
) -> Iterator[dict[str, Any]]:
    probe = mit_anhaengen(probe, probe.get("attachments") or {})
    antworten, ziel = _antworten(probe, modell), fall.ziel if fall else None
    zuege = _zuege(probe, fall, len(antworten))
    zaehler["ohne_soll"] += zuege[0].soll is None and ziel is None
    zaehler["spaeter"] += any(_nachricht(e).get("tool_calls") for e in antworten[len(zuege) :])
    beobachtungen = [_beobachtung(ereignis, probe) for ereignis in antworten[: len(zuege)]]
    if probe.get("error") or not antworten:
        meldung = (probe.get("error") or {}).get("message")
        beobachtungen = [{"fehler": meldung or "the sample has no model event"}]
    for nummer, (zug, beobachtet) in enumerate(zip(zuege, beobachtungen, strict=False)):
        zaehler["ohne_roh"] += "aufrufe" in beobachtet
        yield {
            "fall": str(probe["id"]),
            "stufe": (probe.get("metadata") or {}).get("stufe", fall and fall.stufe),
            "runde": probe.get("epoch", 1) - 1,
            "zug": nummer,
            **zugfelder(zug, ziel),
            "zuege_soll": None if fall and fall.schleife else len(zuege),
            **beobachtet,
        }


def _saetze(
    log: Path, faelle: dict[str, Fall], tag: str | None, warnungen: list[str]
) -> Iterator[Fremdzeile]:
    teile, zaehler, ort = kopf_und_proben(log), Counter[str](), str(log)
    try:
        kopf = next(teile)
        angaben = kopf["eval"]
        gemeinsam = {"tag": tag or angaben["model"], "lauf": {"id": angaben.get("eval_id")}}
        for probe in teile:
            ort = f"{log}, sample {probe['id']}"
            for zeile in _zeilen(probe, angaben["model"], faelle.get(str(probe["id"])), zaehler):
                yield fremdzeile(ort, gemeinsam | zeile)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as fehler:
        raise Eingabefehler(f"{ort}: not in the layout of an Inspect log ({fehler!r})") from None
    warnungen += (text.format(zaehler[art]) for art, text in _WARNUNGEN.items() if zaehler[art])
    if kopf.get("status") != "success":
        warnungen.append(f"{log}: the evaluation did not finish, so samples may be missing.")


def lies_inspect(log: Path, faelle: str | None, tag: str | None) -> Einfuhr:
    nach_id = {fall.id: fall for fall in lies_faelle(faelle)} if faelle else {}
    warnungen: list[str] = []
    return Einfuhr(_saetze(log, nach_id, tag, warnungen), [str(log), faelle or ""], warnungen)
