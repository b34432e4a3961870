"""Exchanges and whole conversations as the fields of protocol lines, without their credentials.

A line says in `angegeben` whether its log stated its place. Any other gets only what its own
history tells, and is placed by the joiner.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, takewhile
from typing import Any

from msgspec import Struct

from analyse.begriffe import Rolle, Verlaeufe
from analyse.geheimnisse import Schwaerzung, Vergebene, Zeilenwerte, antwort_in, schwaerze
from analyse.grenzen import MAX_FEHLERTEXT
from analyse.importe.funde import Fremdantwort, Fremdgespraech, kennzahl
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.fallkennung import fallkennung, ist_abgeleitet
from analyse.protokoll.format import FORMAT, NICHTS, als_roh, anfragefelder, rohe_felder, zeittext
from analyse.protokoll.platzhalter import hat_platzhalter
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.schnittstellen.lesen.bauplan import rolle_von
from analyse.schnittstellen.lesen.nachrichten import frage_in
from analyse.schnittstellen.lesen.verlauf import Anschluss, anschluss_von

# All answers without a question are rounds of this one case, so that two such traces compare.
OHNE_INHALT = "ohne-inhalt"
# And all conversations whose log has neither a question nor an id.
OHNE_FRAGE = "ohne-frage"
# By the `fall` of lines that have them in clear, the credentials in the user's messages.
Verratene = dict[str, set[str]]
_ANGEGEBEN = ["runde", "zug"]
_NUR_IM_SCHRITT = ("anfrage", "anbieteraufrufe", "modell", "finish_reason", "zeit", "abgewiesen")


def _ohne_leere(werte: Zeilenwerte) -> Zeilenwerte:
    return {name: wert for name, wert in werte.items() if wert is not None}


def _merke(geheime: set[str], klar: Zeilenwerte, verratene: Verratene) -> None:
    fragen = gespraech(anfragefelder(klar.get("anfrage", {}))).fragen
    for bis, frage in enumerate(fragen, 1):
        genannte = {wert for wert in geheime if wert in frage}
        for ende in range(bis, len(fragen) + 1) if genannte else ():
            fall = str(klar.get("fall") or fallkennung(fragen[:ende]))
            verratene.setdefault(fall, set()).update(genannte)


def nachgeschwaerzt(text: bytes, verratene: Verratene) -> bytes:
    """A line without the credentials that only another line showed its questions to hold."""
    if not (geheime := verratene.get(str(lade(rohe_felder(text).get("fall", NICHTS))))):
        return text
    werte = schwaerze(lade(text), geheime).felder()
    if ist_abgeleitet(str(werte["fall"])) and not werte.get("angegeben"):
        werte["fall"] = fallkennung(gespraech(anfragefelder(werte.get("anfrage", {}))).fragen)
    return schreibe(werte)


def _anschluss(werte: Zeilenwerte) -> Anschluss:
    return anschluss_von(anfragefelder(werte.get("anfrage", {})))


class Gesehenes(Struct):
    """What a log's exchanges have shown of credentials."""

    verratene: Verratene = {}
    # By the id under which a server holds a history, which later requests do not repeat.
    vergebene: dict[str | None, Vergebene] = {}
    setzt_fort: bool = False  # some request goes on from such a history

    @property
    def braucht_die_folge(self) -> bool:
        """Whether its numbers are right only if one reader meets all exchanges in their order."""
        return self.setzt_fort and bool(self.vergebene)

    def ergaenze(self, teil: "Gesehenes") -> None:
        for fall, geheime in teil.verratene.items():
            self.verratene.setdefault(fall, set()).update(geheime)
        self.vergebene |= teil.vergebene
        self.setzt_fort |= teil.setzt_fort

    def schwaerze(self, klar: Zeilenwerte, bekannte: Iterable[str]) -> Schwaerzung:
        vergebene: Vergebene = {}
        if self.vergebene:
            anschluss = _anschluss(klar)
            vergebene |= self.vergebene.get(anschluss.vorgaenger or anschluss.faden, {})
        schwaerzung = schwaerze(klar, bekannte, vergebene)
        if vergebene:
            _merke(set(vergebene), klar, self.verratene)
            kennungen = antwort_in(klar).id, _anschluss(klar).faden
            self.vergebene |= dict.fromkeys(filter(None, kennungen), vergebene)
        return schwaerzung


def _aus_antwort(antwort: Fremdantwort, gesehenes: Gesehenes) -> Zeilenwerte:
    kopf = {"format": FORMAT, "zeit": zeittext(antwort.beginn) if antwort.beginn else None}
    schwaerzung = gesehenes.schwaerze(_ohne_leere(kopf | antwort.werte), antwort.geheime)
    werte = schwaerzung.felder()
    if isinstance(fehler := werte.get("fehler"), str):
        werte["fehler"] = fehler[:MAX_FEHLERTEXT]
    if "zug" in werte:
        return werte | {"angegeben": _ANGEGEBEN}
    if not (koerper := anfragefelder(werte.get("anfrage", {}))):
        return werte | {"fall": OHNE_INHALT, "zug": 0, "angegeben": _ANGEGEBEN}
    anschluss, verlauf = anschluss_von(koerper), gespraech(koerper)
    gesehenes.setzt_fort |= bool(anschluss.vorgaenger or anschluss.faden)
    fall = werte.get("fall") or fallkennung(verlauf.fragen)
    # The request is encoded by now, and need not be again.
    return werte | {
        "anfrage": koerper,
        "fall": fall,
        "zug": verlauf.zuege_seit_frage,
        "angegeben": [],
    }


class _Nachrichten:
    """Those of one conversation, each read and encoded once. A history lists their places."""

    def __init__(self, eintraege: list[Any], eingeschobene: Iterable[int]) -> None:
        self.eintraege, self._rollen = eintraege, list(map(rolle_von, eintraege))
        self.roh = cache(lambda stelle: als_roh(eintraege[stelle]))
        paare = zip(eintraege, self._rollen, strict=True)
        self._fragen = [frage_in(e) if rolle is Rolle.NUTZER else "" for e, rolle in paare]
        self._gesagt = list(map(bool, self._fragen))
        for stelle in eingeschobene:
            self._fragen[stelle] = ""

    def fragen(self, verlauf: Iterable[int]) -> Iterator[str]:
        return filter(None, map(self._fragen.__getitem__, verlauf))

    def ende(self, verlauf: Sequence[int], mit_fragen: bool, geliefert: bool) -> list[int]:
        """The system prompt, perhaps the user's messages, and all from the model's last turn on.

        If that turn's line has `geliefert` its results, and no more has come, it is left out too.
        """
        ab = len(verlauf)
        # The model's messages at the very end are of the turn that is under way.
        for vom_modell in (True, False, True):
            while ab and (self._rollen[verlauf[ab - 1]] is Rolle.MODELL) is vom_modell:
                ab -= 1
        auftakt = takewhile(lambda stelle: self._rollen[stelle] is Rolle.SYSTEM, verlauf[:ab])
        if geliefert and not any(map(self._gesagt.__getitem__, verlauf[ab:])):
            return [*auftakt]
        fragen = filter(self._fragen.__getitem__, verlauf[:ab] if mit_fragen else ())
        return [*auftakt, *fragen, *verlauf[ab:]]


def _feste_orte(
    werte: Zeilenwerte, nachrichten: _Nachrichten, verlauf: Sequence[int]
) -> Iterator[Zeilenwerte]:
    fall = werte["fall"] if "fall" in werte else fallkennung(nachrichten.fragen(verlauf))
    return ({"fall": fall, "zug": zug, "angegeben": _ANGEGEBEN} for zug in count(werte["zug"]))


def _abgeleitete_orte(
    nachrichten: _Nachrichten, verlaeufe: list[Sequence[int]]
) -> Iterator[Zeilenwerte]:
    """As the proxy would name the steps. Each of these histories goes on from the one before."""
    umfeld = {"faden": f"{kennzahl(nachrichten.eintraege):x}"}
    fall, zug, gelesen = fallkennung([]), 0, 0
    for verlauf in verlaeufe:
        if any(nachrichten.fragen(verlauf[gelesen:])):
            fall, zug = fallkennung(nachrichten.fragen(verlauf)), 0
        yield {"fall": fall, "zug": zug, "angegeben": [], "umfeld": umfeld}
        zug, gelesen = zug + 1, len(verlauf)


def _geschwaerzt(fund: Fremdgespraech) -> Zeilenwerte:
    """As one, so no step keeps what only a later one shows to be a credential."""
    ganzes = _ohne_leere({"format": FORMAT} | fund.werte)
    ganzes["anfrage"] = ganzes.get("anfrage", {}) | {"messages": fund.nachrichten}
    schritte = [_ohne_leere(schritt.werte) for schritt in fund.schritte]
    # What the model said and got is among the messages, and need not be searched twice.
    eigenes = [[schritt[n] for n in _NUR_IM_SCHRITT if n in schritt] for schritt in schritte]
    fehler = [werte["fehler"] for werte in (ganzes, *schritte) if "fehler" in werte]
    gesucht = ganzes | {"schritte": eigenes, "fehler": fehler}
    geheimnisse = schwaerze(gesucht, fund.geheime).geheimnisse
    for schritt in (schritt for schritt in schritte if isinstance(schritt.get("fehler"), str)):
        schritt["fehler"] = geheimnisse.in_meldung(schritt["fehler"])[:MAX_FEHLERTEXT]
    return Schwaerzung(ganzes | {"schritte": schritte}, geheimnisse).felder()


def _aus_gespraech(fund: Fremdgespraech, ganze: Verlaeufe) -> Iterator[Zeilenwerte]:
    werte = _geschwaerzt(fund)
    schritte, anfrage = werte.pop("schritte"), werte.pop("anfrage")
    nachrichten = _Nachrichten(anfrage.pop("messages"), fund.eingeschobene)
    verlaeufe, rahmen = [schritt.verlauf for schritt in fund.schritte], anfragefelder(anfrage)
    ganzer = next((s.verlauf for s in reversed(fund.schritte) if "unter" not in s.werte), ())
    orte = _abgeleitete_orte(nachrichten, verlaeufe)
    if "zug" in werte:
        orte = _feste_orte(werte, nachrichten, ganzer)
    # A case's credentials are matched with their placeholders by all questions so far.
    alle = ganze is Verlaeufe.ALLE or hat_platzhalter(list(nachrichten.fragen(ganzer)))
    for nummer, (schritt, verlauf, ort) in enumerate(zip(schritte, verlaeufe, orte, strict=False)):
        if nummer and not (alle or (ganze is Verlaeufe.ERSTE and not ort["zug"])):
            schritt["frage"] = next(nachrichten.fragen(reversed(verlauf)), None)
            # A case is known by all its questions.
            geliefert = "zug" in werte and "ergebnisse" in schritte[nummer - 1]
            verlauf = nachrichten.ende(verlauf, not ort["zug"], geliefert)
        eigene = schritt.get("anfrage", {}) | {"messages": list(map(nachrichten.roh, verlauf))}
        yield werte | ort | schritt | {"anfrage": rahmen | eigene}
        werte.pop("vorlagen", None)  # they are long, and the first step's suffice


def zeilen_aus(
    fund: Fremdantwort | Fremdgespraech, ganze: Verlaeufe, gesehenes: Gesehenes
) -> Iterable[Zeilenwerte]:
    """But for the `ganze`, a conversation's later steps have only the end of their history.

    The user's last message then stands in `frage`.
    """
    if isinstance(fund, Fremdantwort):
        return [_aus_antwort(fund, gesehenes)]
    return _aus_gespraech(fund, ganze)
