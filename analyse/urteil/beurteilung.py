"""One line, judged: request, answer, reading, verdict. Every command and the recorder come here."""

from collections.abc import Generator
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Antwort, Befund, Hinweis, Lesung, Urteil
from analyse.erwartung.korrektur import korrigiere
from analyse.erwartung.soll import lies_soll
from analyse.jsonwerte import schreibe
from analyse.protokoll.format import OHNE_WERKZEUGE, WERKZEUGFEHLER
from analyse.protokoll.geheimnisse import GESCHWAERZT
from analyse.protokoll.zeile import GESPEICHERT, Antwortkoerper, Zeile
from analyse.schnittstellen.anfrage import Anfrage, lies_anfrage
from analyse.urteil.befund import Variantentreffer, beste_variante, urteile
from analyse.urteil.belege import antwort_von, lesung_von
from analyse.urteil.runde import Schritt
from analyse.urteil.schema import schemafehler
from analyse.urteil.urteilsoptionen import Urteilsoptionen

T = TypeVar("T")
Etappen = Generator[None, None, T]
_STANDARD = Urteilsoptionen()
_MARKE = GESCHWAERZT.encode()


class BeurteilteZeile(Struct, frozen=True, gc=False):
    """`zeile` has any corrected expectation in place; `gespeichert` is its stored verdict."""

    zeile: Zeile
    anfrage: Anfrage
    antwort: Antwort
    lesung: Lesung
    variante: Variantentreffer
    urteil: Urteil
    gespeichert: Befund | None

    @property
    def koennte_weitergehen(self) -> bool:
        """An unclosed call at the limit may satisfy a loose `soll` and still be cut."""
        return self.lesung.offen and Hinweis.LIMIT_ERREICHT in self.urteil.hinweise

    def warnungen(self) -> list[str]:
        """What could not be read or checked, short of costing the verdict."""
        warnungen = self.zeile.verluste + schemafehler(self.urteil.ist, self.anfrage.werkzeuge)
        if Hinweis.GESCHWAERZT in self.urteil.hinweise:
            warnungen.append(
                "redaction touched a call or `soll`, so those are not as they were said"
            )
        if (self.zeile.fehler or "").startswith((WERKZEUGFEHLER, OHNE_WERKZEUGE)):
            warnungen.append("a tool failed during the recording, so results are missing")
        return warnungen

    def als_schritt(self) -> Schritt:
        erwartung, urteil = self.zeile.erwartung, self.urteil
        nur_im_text = Hinweis.NUR_IM_TEXT in urteil.hinweise
        return Schritt(erwartung.zuege, urteil.befund, erwartung.soll is not None, nur_im_text)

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
        if not isinstance(self.zeile.beleg, Antwortkoerper):
            return felder
        return {"roh_inhalt": antwort.text, "finish_reason": antwort.stopp, **felder}


def _variante(zeile: Zeile, anfrage: Anfrage, antwort: Antwort, lesung: Lesung) -> Variantentreffer:
    soll = lies_soll(zeile.erwartung.soll, zeile.erwartung.reihenfolge)
    variante = beste_variante(antwort, lesung, anfrage, soll)
    echter = zeile.erwartung.echter_befund
    return replace(variante, befund=echter) if echter else variante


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
    zeile: Zeile, anfrage: Anfrage, antwort: Antwort, lesung: Lesung, heute: Befund | None
) -> Befund | None:
    """The course stores only success or failure; its own reading tells which failure.

    `heute` is today's verdict, if that was against the line's own `soll`.
    """
    frueher = zeile.frueher
    if frueher.befund or frueher.gelungen is not False:
        return frueher.befund or (Befund.GELUNGEN if frueher.gelungen else None)
    # One of the shortcuts in docs/leistung.md: mostly, both read the same.
    if not (heute and frueher.stimmt_ueberein(lesung)):
        heute = _variante(zeile, anfrage, antwort, _fruehere_lesung(zeile, lesung)).befund
    return Befund.FALSCHE_ARGUMENTE if heute is Befund.GELUNGEN else heute


def beurteile_in_etappen(original: Zeile, optionen: Urteilsoptionen) -> Etappen[BeurteilteZeile]:
    """Pauses after each stage, so that a pass can take many lines through it together."""
    zeile = korrigiere(original, optionen.korrekturen)
    anfrage = lies_anfrage(zeile.anfrage, optionen.werkzeuge)
    yield
    antwort = antwort_von(zeile)
    yield
    lesung = lesung_von(zeile, antwort, anfrage.werkzeuge, optionen)
    yield
    variante = _variante(zeile, anfrage, antwort, lesung)
    heute = variante.befund if zeile is original else None
    gespeichert = _frueherer_befund(original, anfrage, antwort, lesung, heute)
    if gespeichert and optionen.wie_gespeichert:
        lesung = _fruehere_lesung(zeile, lesung)
        variante = replace(_variante(zeile, anfrage, antwort, lesung), befund=gespeichert)
    yield
    urteil = urteile(antwort, lesung, anfrage, variante)
    if _MARKE in schreibe((urteil.ist, zeile.erwartung.soll)):
        urteil = replace(urteil, hinweise=(*urteil.hinweise, Hinweis.GESCHWAERZT))
    yield
    return BeurteilteZeile(zeile, anfrage, antwort, lesung, variante, urteil, gespeichert)


def beurteile_zeile(zeile: Zeile, optionen: Urteilsoptionen = _STANDARD) -> BeurteilteZeile:
    etappen = beurteile_in_etappen(zeile, optionen)
    try:
        while True:
            next(etappen)
    except StopIteration as ende:
        return cast(BeurteilteZeile, ende.value)
