"""One protocol line, judged. Every command, and the recorder, comes through here."""

from itertools import repeat
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Antwort, Befund, Hinweis, Lesung, Urteil
from analyse.erwartung.soll import lies_soll
from analyse.jsonwerte import gleich, schreibe
from analyse.protokoll.geheimnisse import GESCHWAERZT
from analyse.protokoll.werkzeuge import werkzeuge_aus_json
from analyse.protokoll.zeile import NICHTS, Zeile, objekt_in
from analyse.schnittstellen.anfrage import Anfrage, lies_anfrage
from analyse.urteil import belege
from analyse.urteil.befund import GESPEICHERT, Abgleich, Umstaende, gleiche_ab, urteile
from analyse.urteil.regeln import Regeln

_BEFUNDE = {befund.value: befund for befund in Befund}


class Bewertung(Struct, frozen=True, gc=False):
    """`zeile` has any corrected expectation in place; `gespeichert` is the stored verdict."""

    zeile: Zeile
    anfrage: Anfrage
    umstaende: Umstaende
    antwort: Antwort
    lesung: Lesung
    abgleich: Abgleich
    urteil: Urteil
    gespeichert: Befund | None
    fremde_lesung: Lesung | None


def _umstaende(zeile: Zeile, anfrage: Anfrage, regeln: Regeln) -> Umstaende:
    werkzeuge = anfrage.werkzeuge
    if werkzeuge is None and zeile.werkzeuge is not NICHTS:
        werkzeuge = werkzeuge_aus_json(zeile.werkzeuge)
    grenze = anfrage.tokengrenze or zeile.tokengrenze
    return Umstaende(werkzeuge or regeln.werkzeuge, anfrage.werkzeuge is not None, grenze)


def _ist_einzeln_gesendet(zeile: Zeile) -> bool:
    """`wiederhole --nur` sends single steps on purpose."""
    auswahl = objekt_in(zeile.lauf).get("auswahl")
    return bool(auswahl.get("nur") if isinstance(auswahl, dict) else auswahl)


def _mit_vorgabe(zeile: Zeile, regeln: Regeln) -> Zeile:
    if not (vorgabe := regeln.vorgaben.get((zeile.fall, zeile.zug))):
        return zeile
    laenger = vorgabe.zuege > (zeile.zuege_soll or 1) and not _ist_einzeln_gesendet(zeile)
    return replace(
        zeile,
        zuege_soll=vorgabe.zuege if laenger else zeile.zuege_soll,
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
    gleiche_aufrufe = zeile.ist is None or gleich(zeile.ist, heute)
    gleiche_form = zeile.form_ok in (None, lesung.bruch is None)
    if not (frisch and gleiche_aufrufe and gleiche_form):
        soll = lies_soll(zeile.soll, zeile.reihenfolge)
        frisch = gleiche_ab(antwort, _damalige_lesung(zeile, lesung), umstaende, soll).befund
    return Befund.FALSCHE_ARGUMENTE if frisch is Befund.GELUNGEN else frisch


def _wie_gespeichert(bewertung: Bewertung, befund: Befund) -> Bewertung:
    zeile, antwort, umstaende = bewertung.zeile, bewertung.antwort, bewertung.umstaende
    lesung = _damalige_lesung(zeile, bewertung.lesung)
    soll = lies_soll(zeile.soll, zeile.reihenfolge)
    abgleich = replace(gleiche_ab(antwort, lesung, umstaende, soll), befund=befund)
    urteil = _mit_schwaerzung(urteile(antwort, lesung, umstaende, abgleich), zeile)
    return replace(bewertung, lesung=lesung, abgleich=abgleich, urteil=urteil)


def _mit_schwaerzung(urteil: Urteil, zeile: Zeile) -> Urteil:
    if GESCHWAERZT.encode() not in schreibe((urteil.ist, zeile.soll)):
        return urteil
    return replace(urteil, hinweise=(*urteil.hinweise, Hinweis.GESCHWAERZT))


def bewerte_alle(originale: list[Zeile], regeln: Regeln) -> list[Bewertung]:
    """Step by step over all lines, which the processor's caches like better than line by line."""
    zeilen = [_mit_vorgabe(zeile, regeln) for zeile in originale] if regeln.vorgaben else originale
    anfragen = [lies_anfrage(zeile.anfrage) for zeile in zeilen]
    umstaende = list(map(_umstaende, zeilen, anfragen, repeat(regeln)))
    fremde = list(map(belege.fremde_lesung, zeilen))
    antworten = list(map(belege.antwort_von, zeilen, fremde))
    werkzeuge = (u.werkzeuge for u in umstaende)
    lesungen = list(map(belege.lesung_von, zeilen, antworten, fremde, werkzeuge, repeat(regeln)))
    solls = [lies_soll(zeile.soll, zeile.reihenfolge) for zeile in zeilen]
    abgleiche = list(map(gleiche_ab, antworten, lesungen, umstaende, solls))
    ergebnisse = list(map(urteile, antworten, lesungen, umstaende, abgleiche))
    ergebnisse = list(map(_mit_schwaerzung, ergebnisse, zeilen))
    frische = (a.befund if zeilen is originale else None for a in abgleiche)
    gespeicherte = list(map(_gespeichert, originale, antworten, lesungen, umstaende, frische))
    teile = (
        zeilen,
        anfragen,
        umstaende,
        antworten,
        lesungen,
        abgleiche,
        ergebnisse,
        gespeicherte,
        fremde,
    )
    alle = list(map(Bewertung, *teile))
    if regeln.wie_gespeichert:
        return [_wie_gespeichert(b, b.gespeichert) if b.gespeichert else b for b in alle]
    return alle


def bewerte(zeile: Zeile, regeln: Regeln) -> Bewertung:
    return bewerte_alle([zeile], regeln)[0]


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
