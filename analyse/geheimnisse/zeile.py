"""The credentials of one exchange: found, numbered, and removed from its line's fields.

A value that the line's own expectation names is test data, unless it has the shape of a key or is
known from elsewhere. It stays, and so does its verdict.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Rolle
from analyse.dialekte.leser import lies_text
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import funde as g
from analyse.geheimnisse.ersetzung import Geheimnisse, Vergebene, ohne_geheime_felder
from analyse.geheimnisse.koerper import (
    eintraege_von,
    ersetze_im_koerper,
    in_anbieterergebnissen,
    in_ergebnissen_von,
)
from analyse.geheimnisse.sieb import nennt_geheimes, siebe
from analyse.geheimnisse.zugang import in_feldern
from analyse.jsonwerte import als_text, schreibe
from analyse.schnittstellen.lesen.anfrage import AUFTAKTFELDER, GESPRAECHSFELDER
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.lesen.bauplan import rolle_von
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht

# A line's fields by name, with `anfrage` decoded.
Zeilenwerte = dict[str, Any]
_VERLAUF = (*AUFTAKTFELDER, *GESPRAECHSFELDER)
_ERWARTET = ("soll", "soll_gesamt", "worte", "worte_gesamt")


def verlauf_in(anfrage: Any) -> list[Any]:
    """The system prompt and the messages, in their order."""
    return list(map(anfrage.get, _VERLAUF)) if isinstance(anfrage, dict) else [anfrage]


def _im_modelltext(text: Any) -> Iterator[str]:
    """Dialects with a tag per argument show no `name: value`."""
    if isinstance(text, str) and nennt_geheimes(text):
        yield from g.in_argumenten([aufruf.arguments for aufruf in lies_text(text).aufrufe])


def _in_frueheren_aufrufen(eintraege: list[Any]) -> Iterator[str]:
    for eintrag in eintraege:
        if rolle_von(eintrag) is Rolle.MODELL:
            nachricht = lies_nachricht(eintrag)
            rohe = (*nachricht.anbieteraufrufe, *nachricht.aufrufe)
            yield from g.in_argumenten([roh.arguments for roh in rohe])
            yield from _im_modelltext(nachricht.text)
            yield from _im_modelltext(nachricht.denken)


def antwort_in(werte: Zeilenwerte) -> Antwort:
    with suppress(Zeilenfehler):
        if werte.get("antwort"):
            return lies_antwort(werte["antwort"])
    return Antwort(werte.get("roh_inhalt"), werte.get("denken") or "")


def _meldungsfelder(werte: Zeilenwerte) -> list[str]:
    """Those that hold an error's text, and no answer."""
    felder = ("antwort", "fehler") if (werte.get("status") or 0) >= 400 else ("fehler",)
    return [feld for feld in felder if werte.get(feld)]


def ohne_testdaten(gefundene: Iterable[str], werte: Zeilenwerte) -> set[str]:
    testdaten = als_text(list(map(werte.get, _ERWARTET)))
    return {wert for wert in gefundene if als_text(wert)[1:-1] not in testdaten}


class Schwaerzung(Struct, frozen=True):
    """`geheimnisse` removes the same from any other value, with the same placeholders."""

    klar: Zeilenwerte
    geheimnisse: Geheimnisse

    def felder(self) -> Zeilenwerte:
        """Fit to be stored."""
        werte = dict(self.klar)
        if anfrage := werte.get("anfrage"):
            werte["anfrage"] = ohne_geheime_felder(anfrage)
        if not self.geheimnisse.werte:
            return werte
        if isinstance(koerper := werte.get("antwort"), str):
            werte["antwort"] = ersetze_im_koerper(koerper, self.geheimnisse.suche)
        for feld in _meldungsfelder(werte):
            if isinstance(werte[feld], str):
                werte[feld] = self.geheimnisse.in_meldung(werte[feld])
        return self.geheimnisse.schwaerze_felder(werte)


def schwaerze(
    werte: Zeilenwerte,
    bekannte: Iterable[str] = (),
    vergebene: Vergebene | None = None,
    antwort: Antwort | None = None,
) -> Schwaerzung:
    """For a line's fields. A whole conversation is given as the `anfrage` of one.

    `bekannte` stood around it (`geheime_um`). `vergebene` carries the placeholders from one line of
    a round to the next. `antwort` spares reading the body again.
    """
    anfrage, koerper = werte.get("anfrage"), werte.get("antwort")
    antwort = antwort or antwort_in(werte)
    rohe = (*antwort.anbieteraufrufe, *antwort.aufrufe)
    argumente = [*map(werte.get, ("aufrufe", "anbieteraufrufe")), *(roh.arguments for roh in rohe)]
    ergebnisse = [werte.get("ergebnisse"), werte.get("fehler")]
    rahmen = anfrage
    if isinstance(anfrage, dict):
        rahmen = {name: wert for name, wert in anfrage.items() if name not in GESPRAECHSFELDER}
    davor = [werte.get("auftakt"), werte.get("vorlagen"), verlauf_in(rahmen)]
    verlauf = eintraege_von(anfrage)
    gesagt = [antwort.denken, antwort.text, argumente]
    danach = [werte.get("frage"), gesagt, ergebnisse, werte.get("aufgabe")]
    auswahl = siebe([*verlauf, umfeld := [davor, danach]])

    gefundene = {*bekannte, *in_feldern(anfrage), *in_anbieterergebnissen(koerper)}
    # The answer's texts too, since a stream has them in pieces.
    mit_form = [eintrag for eintrag in auswahl.nach_form if eintrag is not umfeld]
    gefundene.update(g.nach_form([mit_form, werte | {"anfrage": rahmen}, gesagt]))
    if meldungen := [werte[feld] for feld in _meldungsfelder(werte)]:
        gefundene.update(g.in_fehlertext(schreibe(meldungen).decode()))
    if auswahl.nach_namen:
        eintraege = [eintrag for eintrag in auswahl.nach_namen if eintrag is not umfeld]
        gefundene.update(in_ergebnissen_von(eintraege), g.in_ergebnis(ergebnisse))
        benannte = {*g.in_worten(auswahl.nach_namen), *g.in_argumenten(argumente)}
        benannte.update(_im_modelltext(antwort.text), _in_frueheren_aufrufen(eintraege))
        gesamt = [rahmen, werte.get("werkzeuge"), davor, verlauf, danach]
        benannte.update(g.blosse_worte(auswahl.nach_namen, gesamt))
        gefundene.update(ohne_testdaten(benannte, werte))
    vergebene = {} if vergebene is None else vergebene
    gespraech = [davor, *verlauf, danach, koerper]
    return Schwaerzung(werte, Geheimnisse(gefundene).nummeriert(gespraech, vergebene))


def ohne_geheimes(wert: Any, bekannte: Iterable[str] = ()) -> Any:
    """Any text or value that is no line, such as a case's question in a message."""
    gefundene = [*bekannte, *g.in_argumenten(wert), *g.nach_form(wert), *g.blosse_worte(wert, wert)]
    return Geheimnisse(gefundene).schwaerze(wert)
