"""One line, judged: request, answer, reading, verdict. Every command and the recorder come here."""

from collections.abc import Generator, Iterator
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Antwort, Befund, Hinweis, Lesung, Urteil
from analyse.erwartung.erfolg import Rundenausgang
from analyse.erwartung.korrektur import korrigiere
from analyse.erwartung.matcher import passt
from analyse.erwartung.regeln import ohne_treffer
from analyse.erwartung.rundenziel import lies_worte, lies_ziel, zieltext
from analyse.erwartung.soll import lies_soll
from analyse.erwartung.verdeckt import im_zweifel
from analyse.meldung import Meldung, Warnung
from analyse.protokoll.antwortbeleg import GESPEICHERT, Antwortkoerper
from analyse.protokoll.format import fehlen_ergebnisse
from analyse.protokoll.platzhalter import hat_platzhalter
from analyse.protokoll.zeile import Erwartung, Rundenziel, Zeile
from analyse.schnittstellen.lesen.anfrage import Anfragerahmen, lies_anfrage
from analyse.schnittstellen.lesen.antwort import unbekannter_stopp
from analyse.urteil.ausgang import ausgang_von
from analyse.urteil.befund import Variantentreffer, beste_variante, urteile
from analyse.urteil.belege import antwort_von, lesung_von, textlesung, verlorener_aufruf, worte_von
from analyse.urteil.schema import schemafehler
from analyse.urteil.sollpruefung import ist_schlicht_gueltig, sollwarnungen
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from analyse.urteil.vor_dem_schnitt import ist_schon_falsch

T = TypeVar("T")
Etappen = Generator[None, None, T]
_STANDARD = Urteilsoptionen()
_GEGEN_DAS_ANGEBOT = frozenset((Hinweis.SCHEMA_VERLETZT, Hinweis.UNBEKANNTES_WERKZEUG))


class BeurteilteZeile(Struct, frozen=True, gc=False):
    """`zeile` has any corrected expectation in place; `gespeichert` is its stored verdict."""

    zeile: Zeile
    anfrage: Anfragerahmen
    antwort: Antwort
    lesung: Lesung
    variante: Variantentreffer
    urteil: Urteil
    gespeichert: Befund | None
    ziel: str | None  # what it expects of its round, as `lies_ziel` takes it
    ausgang: Rundenausgang | None  # if that decides its round
    optionen: Urteilsoptionen

    @property
    def worte(self) -> str:
        return worte_von(self.antwort, self.lesung, self.anfrage.im_text, self.optionen)

    def lies(self, text: str) -> Lesung:
        """Any other text of this model, read as its answer would be."""
        return textlesung(text, self.anfrage.im_text, self.optionen)

    @property
    def erwartet_worte(self) -> bool:
        erwartung = self.zeile.erwartung
        return bool(erwartung.worte or (erwartung.ziel and erwartung.ziel.worte))

    @property
    def aufrufe_unbekannt(self) -> bool:
        return self.zeile.ohne_inhalt and self.antwort.text is None

    @property
    def koennte_weitergehen(self) -> bool:
        """An unclosed call at the limit may satisfy a loose `soll` and still be cut."""
        return self.lesung.offen and Hinweis.LIMIT_ERREICHT in self.urteil.hinweise

    def _zum_soll(self) -> Iterator[Meldung]:
        zeile, werkzeuge, regeln = self.zeile, self.anfrage.werkzeuge, self.optionen.regeln
        # An answer that meets both `soll` and the schema shows that they agree.
        belegt = self.urteil.gelungen and _GEGEN_DAS_ANGEBOT.isdisjoint(self.urteil.hinweise)
        if werkzeuge and not (belegt or ist_schlicht_gueltig(self.variante.soll, werkzeuge)):
            yield from sollwarnungen(zeile.fall, lies_soll(zeile.erwartung.soll), werkzeuge, regeln)
        if self.ziel and not (zeile.zug or zeile.unter or zeile.delegierte):
            yield from sollwarnungen(zeile.fall, lies_ziel(self.ziel).soll, werkzeuge, regeln)

    def warnungen(self) -> list[Warnung]:
        """What could not be read or checked, short of costing the verdict."""
        warnungen: list[Warnung] = [*self.zeile.verluste]
        warnungen += schemafehler(self.lesung, self.anfrage.werkzeuge)
        if stopp := unbekannter_stopp(self.antwort):
            warnungen.append(stopp)
        if verloren := verlorener_aufruf(self.zeile, self.antwort, self.lesung):
            warnungen.append(verloren)
        if fehlen_ergebnisse(self.zeile.fehler):
            warnungen.append("a tool failed during the recording, so results are missing")
        if self.erwartet_worte and Hinweis.ROH_UNVOLLSTAENDIG in self.urteil.hinweise:
            warnungen.append("`worte` was held against a text that is incomplete")
        warnungen += self._zum_soll()
        erster = not (self.zeile.zug or self.zeile.unter)
        if self.ziel and erster and (werkzeuge := self.anfrage.werkzeuge):
            namen = [*werkzeuge.funktionen, *werkzeuge.eingebaute, *self.zeile.delegierte]
            leere = ohne_treffer(lies_ziel(self.ziel).verboten, namen)
            warnungen += (
                f"`verboten` has {muster}, which fits no offered tool" for muster in leere
            )
        return warnungen

    def abgeleitete_felder(self) -> dict[str, Any]:
        """The fields that a protocol line gains from being judged."""
        urteil, antwort = self.urteil, self.antwort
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
        if self.aufrufe_unbekannt:
            return felder | dict.fromkeys(("ist", "form_ok", "treffer", "schritte_ist"))
        if not isinstance(self.zeile.beleg, Antwortkoerper):
            return felder
        return {"roh_inhalt": antwort.text, "finish_reason": antwort.stopp, **felder}


def _variante(
    zeile: Zeile,
    anfrage: Anfragerahmen,
    antwort: Antwort,
    lesung: Lesung,
    optionen: Urteilsoptionen,
) -> Variantentreffer:
    erwartung, regeln, verglichen = zeile.erwartung, optionen.regeln, lesung
    soll = lies_soll(erwartung.soll, erwartung.reihenfolge)
    if soll and (regeln.ignoriere or regeln.maskiere) and any(v.aufrufe for v in soll):
        soll = regeln.lockere(soll)
        verglichen = replace(lesung, aufrufe=tuple(map(regeln.ohne_ignorierte, lesung.aufrufe)))
    variante = beste_variante(antwort, verglichen, anfrage, soll)
    if soll and variante.befund is not Befund.GELUNGEN and hat_platzhalter(lesung.aufrufe):
        bestenfalls = beste_variante(
            antwort, verglichen, anfrage, im_zweifel(soll, erwartung.fremd)
        )
        if bestenfalls.befund is Befund.GELUNGEN:
            variante = replace(bestenfalls, befund=Befund.OHNE_SOLL)
    if erwartung.worte is not None and variante.befund is Befund.GELUNGEN:
        gesagt = worte_von(antwort, lesung, anfrage.im_text, optionen)
        if not all(passt(matcher, gesagt) for matcher in lies_worte(erwartung.worte)):
            variante = replace(variante, befund=Befund.FALSCHE_WORTE)
    echter = erwartung.echter_befund
    return replace(variante, befund=echter) if echter else variante


def _war_schon_falsch(zeile: Zeile, lesung: Lesung, optionen: Urteilsoptionen) -> bool:
    soll, regeln = lies_soll(zeile.erwartung.soll, zeile.erwartung.reihenfolge), optionen.regeln
    return ist_schon_falsch(lesung, regeln.lockere(soll) if soll and regeln else soll, regeln)


def _fruehere_lesung(zeile: Zeile, heute: Lesung) -> Lesung:
    """The stored calls, with what only today's reading can tell."""
    if zeile.frueher.ist is None and zeile.frueher.form_ok is None:
        return heute
    damals = zeile.frueher.lesung()
    if damals.dialekt is None:
        damals = replace(damals, dialekt=heute.dialekt, von_parser=heute.von_parser)
    worte = heute.worte or heute.versucht or damals.dialekt == GESPEICHERT
    bruch = damals.bruch and (heute.bruch or damals.bruch)
    return replace(damals, worte=worte, denken=heute.denken, bruch=bruch)


def _frueherer_befund(
    zeile: Zeile, anfrage: Anfragerahmen, antwort: Antwort, lesung: Lesung, heute: Befund | None
) -> Befund | None:
    """The course stores only success or failure; its own reading tells which failure.

    `heute` is today's verdict, if that was against the line's own `soll`.
    """
    frueher = zeile.frueher
    if frueher.befund or frueher.gelungen is not False:
        return frueher.befund or (Befund.GELUNGEN if frueher.gelungen else None)
    # A shortcut: mostly, both read the same.
    if not (heute and frueher.stimmt_ueberein(lesung)):
        damals = _fruehere_lesung(zeile, lesung)
        heute = _variante(zeile, anfrage, antwort, damals, _STANDARD).befund
    return Befund.FALSCHE_ARGUMENTE if heute is Befund.GELUNGEN else heute


def _pruefe_erwartung(erwartung: Erwartung, nach_ausgang: bool) -> str | None:
    """A malformed field costs its line, whatever the answer. Gives back the round's expectation."""
    lies_worte(erwartung.worte)
    if (ziel := erwartung.ziel) is None:
        return None
    lies_ziel(text := zieltext(ziel))
    if nach_ausgang:
        grenzen = Rundenziel(verboten=ziel.verboten, max_zuege=ziel.max_zuege)
        return None if grenzen == Rundenziel() else zieltext(grenzen)
    return text


def beurteile_in_etappen(original: Zeile, optionen: Urteilsoptionen) -> Etappen[BeurteilteZeile]:
    """Pauses after each stage, so that a pass can take many lines through it together."""
    zeile = korrigiere(original, optionen.korrekturen, optionen.regeln.maskiere)
    ausgang = ausgang_von(zeile, optionen)
    ziel = _pruefe_erwartung(zeile.erwartung, ausgang is not None)
    anfrage = lies_anfrage(zeile.anfrage, optionen.werkzeuge)
    yield
    antwort = antwort_von(zeile)
    yield
    lesung = lesung_von(zeile, antwort, anfrage.im_text, optionen)
    yield
    variante = _variante(zeile, anfrage, antwort, lesung, optionen)
    heute = variante.befund if zeile is original and not optionen.regeln else None
    gespeichert = _frueherer_befund(original, anfrage, antwort, lesung, heute)
    if gespeichert and optionen.wie_gespeichert:
        lesung = _fruehere_lesung(zeile, lesung)
        variante = replace(_variante(zeile, anfrage, antwort, lesung, optionen), befund=gespeichert)
    yield
    urteil = urteile(antwort, lesung, anfrage, variante)
    if urteil.befund is Befund.ABGESCHNITTEN and _war_schon_falsch(zeile, lesung, optionen):
        urteil = replace(urteil, hinweise=(*urteil.hinweise, Hinweis.SCHON_FALSCH))
    if hat_platzhalter((urteil.ist, zeile.erwartung.soll, ziel)):
        urteil = replace(urteil, hinweise=(*urteil.hinweise, Hinweis.GESCHWAERZT))
    if zeile.ohne_inhalt:
        urteil = replace(urteil, hinweise=(*urteil.hinweise, Hinweis.OHNE_INHALT))
    if zeile.abgewiesen:
        urteil = replace(urteil, hinweise=(*urteil.hinweise, Hinweis.ABGEWIESEN))
    if zeile.aufgelegt:
        urteil = replace(urteil, hinweise=(*urteil.hinweise, Hinweis.AUFGELEGT))
    yield
    return BeurteilteZeile(
        zeile, anfrage, antwort, lesung, variante, urteil, gespeichert, ziel, ausgang, optionen
    )


def ohne_pause(etappen: Etappen[T]) -> T:
    try:
        while True:
            next(etappen)
    except StopIteration as ende:
        return cast(T, ende.value)


def beurteile_zeile(zeile: Zeile, optionen: Urteilsoptionen = _STANDARD) -> BeurteilteZeile:
    return ohne_pause(beurteile_in_etappen(zeile, optionen))
