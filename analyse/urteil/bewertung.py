"""One protocol line, judged. Every command, and the recorder, comes through here."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Antwort, Befund, Lesung, Urteil
from analyse.protokoll.werkzeuge import werkzeuge_aus_json
from analyse.protokoll.zeile import NICHTS, Zeile
from analyse.schnittstellen.anfrage import Anfrage, lies_anfrage
from analyse.urteil import belege
from analyse.urteil.befund import GESPEICHERT, Abgleich, Umstaende, gleiche_ab, urteile
from analyse.urteil.regeln import Regeln
from analyse.urteil.soll import lies_soll

_BEFUNDE = {befund.value: befund for befund in Befund}


class Bewertung(Struct, frozen=True):
    """`zeile` has any corrected expectation in place; `gespeichert` is the stored verdict."""

    zeile: Zeile
    anfrage: Anfrage
    umstaende: Umstaende
    antwort: Antwort
    lesung: Lesung
    abgleich: Abgleich
    urteil: Urteil
    gespeichert: Befund | None
    mit_fremder_lesung: bool


def _umstaende(zeile: Zeile, anfrage: Anfrage, regeln: Regeln) -> Umstaende:
    werkzeuge = anfrage.werkzeuge
    if werkzeuge is None and zeile.werkzeuge is not NICHTS:
        werkzeuge = werkzeuge_aus_json(zeile.werkzeuge)
    grenze = anfrage.tokengrenze or zeile.tokengrenze
    return Umstaende(werkzeuge or regeln.werkzeuge, anfrage.werkzeuge is not None, grenze)


def _mit_vorgabe(zeile: Zeile, regeln: Regeln) -> Zeile:
    if not (vorgabe := regeln.vorgaben.get((zeile.fall, zeile.zug))):
        return zeile
    return replace(
        zeile,
        soll=zeile.soll if vorgabe.soll is None else vorgabe.soll,
        reihenfolge=zeile.reihenfolge if vorgabe.reihenfolge is None else vorgabe.reihenfolge,
        stufe=vorgabe.stufe if zeile.stufe is None else zeile.stufe,
    )


def _damalige_lesung(zeile: Zeile, heute: Lesung) -> Lesung:
    if zeile.ist is None and zeile.form_ok is None:
        return heute
    dialekt = zeile.dialekt if isinstance(zeile.dialekt, str) else heute.dialekt
    damals = belege.gespeicherte_lesung(zeile.ist, zeile.form_ok, dialekt)
    worte = heute.worte or heute.versucht or dialekt == GESPEICHERT
    bruch = damals.bruch and (heute.bruch or damals.bruch)
    return replace(damals, worte=worte, denken=heute.denken, bruch=bruch)


def _gespeichert(
    zeile: Zeile, antwort: Antwort, lesung: Lesung, umstaende: Umstaende, frisch: Befund | None
) -> Befund | None:
    """The course stores only success or failure; its own reading tells which failure.

    `frisch` is today's verdict, if that was against the line's own `soll`.
    """
    if zeile.befund and (befund := _BEFUNDE.get(zeile.befund.lower())):
        return befund
    if zeile.gelungen is not False:
        return Befund.GELUNGEN if zeile.gelungen else None
    heute = [{"name": aufruf.name, "arguments": aufruf.arguments} for aufruf in lesung.aufrufe]
    if not frisch or zeile.form_ok == bool(lesung.bruch) or zeile.ist not in (None, heute):
        soll = lies_soll(zeile.soll, zeile.reihenfolge)
        frisch = gleiche_ab(antwort, _damalige_lesung(zeile, lesung), umstaende, soll).befund
    return Befund.FALSCHE_ARGUMENTE if frisch is Befund.GELUNGEN else frisch


def bewerte(original: Zeile, regeln: Regeln) -> Bewertung:
    zeile = _mit_vorgabe(original, regeln) if regeln.vorgaben else original
    anfrage = lies_anfrage(zeile.anfrage)
    umstaende = _umstaende(zeile, anfrage, regeln)
    fremd = belege.fremde_lesung(zeile)
    antwort = belege.antwort_von(zeile, fremd)
    lesung = belege.lesung_von(zeile, antwort, fremd, umstaende.werkzeuge, regeln)
    soll = lies_soll(zeile.soll, zeile.reihenfolge)
    abgleich = gleiche_ab(antwort, lesung, umstaende, soll)
    frisch = abgleich.befund if zeile is original else None
    gespeichert = _gespeichert(original, antwort, lesung, umstaende, frisch)
    if regeln.wie_gespeichert and gespeichert:
        lesung = _damalige_lesung(zeile, lesung)
        abgleich = replace(gleiche_ab(antwort, lesung, umstaende, soll), befund=gespeichert)
    urteil = urteile(antwort, lesung, umstaende, abgleich)
    return Bewertung(
        zeile, anfrage, umstaende, antwort, lesung, abgleich, urteil, gespeichert, fremd is not None
    )


def abgeleitete_felder(bewertung: Bewertung) -> dict[str, Any]:
    """The fields that a protocol line gains from being judged."""
    urteil, antwort = bewertung.urteil, bewertung.antwort
    felder: dict[str, Any] = {
        "ist": urteil.ist,
        "form_ok": urteil.form_ok,
        "treffer": urteil.treffer,
        "schritte_soll": urteil.schritte_soll or 0,
        "schritte_ist": len(urteil.ist),
        "gelungen": urteil.gelungen,
        "befund": urteil.befund,
        "hinweise": urteil.hinweise,
        "dialekt": urteil.dialekt,
    }
    if bewertung.zeile.antwort is None:
        return felder
    return {"roh_inhalt": antwort.text, "finish_reason": antwort.stopp, **felder}
