"""The fixture's value. Replayed or real, a test's exchanges all pass the recorder."""

from pathlib import Path
from typing import Any, NoReturn

import pytest
from msgspec.structs import replace

from analyse.befehle.konsole import als_eine_zeile
from analyse.begriffe import Befund
from analyse.erwartung.regeln import Regeln
from analyse.geheimnisse import Geheimnisse, Suche, nach_form
from analyse.protokoll.antwortbeleg import Antwortkoerper
from analyse.protokoll.ausgabedatei import schreibe_datei
from analyse.protokoll.platzhalter import UNBEKANNTER, platzhalter_in
from analyse.protokoll.zeile import Zeile, lies_zeile
from analyse.urteil.zusicherung import abweichung
from aufnahme.abspielen.transport import NIE_AUFGENOMMEN, Abspieler
from aufnahme.beobachtung import Protokollzeile, neuer_kopf
from aufnahme.mitschnitt.mitschnitt import Mitschnitt
from aufnahme.mitschnitt.transport import Transport
from aufnahme.nachtrag import Bereinigung


def _wie_abgespielt(zeile: Protokollzeile) -> Zeile:
    """A replay has only the credentials that its request shows, so no check may need others."""
    gespeichert = lies_zeile(zeile.text)
    gezeigte = platzhalter_in(gespeichert.anfrage.koerper)
    return zeile.echte if platzhalter_in(zeile.beurteilt.urteil.ist) <= gezeigte else gespeichert


def _harmlos(meldung: str) -> str:
    return "\n".join(map(als_eine_zeile, meldung.split("\n")))


def scheitere(meldung: str) -> NoReturn:
    __tracebackhide__ = True
    fehler = pytest.fail.Exception(_harmlos(meldung), False)
    # The SDK's own error would only say the same, at the end of a long traceback.
    raise fehler from None


class Testtransport(Transport):
    """`eigene`: the file is this test's alone, and need not be there before it asks anything."""

    __test__ = False

    def __init__(
        self, datei: Path, regeln: Regeln, nimmt_auf: bool, innen: Any, eigene: bool
    ) -> None:
        self._datei, self._regeln, self._nimmt_auf, self._eigene = datei, regeln, nimmt_auf, eigene
        self._zeilen: list[Protokollzeile] = []
        self._geprueft = slice(0, 0)
        self._fehltreffer: list[str] = []
        # What the test and each of its subtests raised, or None.
        self.ausgaenge: list[BaseException | None] = []
        if not nimmt_auf:
            innen = Abspieler(
                None if eigene and not datei.exists() else str(datei), regeln.maskiere
            )
            self._fehltreffer = innen.fehltreffer
        kopf = neuer_kopf(datei, None, {})
        mitschnitt = Mitschnitt(kopf, self._zeilen.append, Geheimnisse(), self._bereinige)
        super().__init__(mitschnitt, innen)

    def _bereinige(self, aendere: Bereinigung) -> None:
        neue = aendere(zeile.text for zeile in self._zeilen)
        self._zeilen[:] = [replace(z, text=neue.get(z.text, z.text)) for z in self._zeilen]

    def verlange_treffer(self) -> None:
        __tracebackhide__ = True
        if not self._fehltreffer:
            return
        meldung = f"{self._datei}: {self._fehltreffer[0]}"
        self._fehltreffer.clear()
        if self._eigene and not meldung.endswith(NIE_AUFGENOMMEN):
            flagge = "--neu-aufnehmen" if self._datei.exists() else "--aufnehmen"
            meldung += f"\nTo record this test with a model, run pytest {flagge}."
        scheitere(meldung)

    def erwarte(
        self,
        soll_gesamt: Any = None,
        *,
        worte: Any = None,
        verboten: Any = None,
        max_zuege: int | None = None,
        reihenfolge: bool = False,
    ) -> None:
        """Fails the test unless the exchanges since the last check, as one round, succeed.

        Without new ones, it checks the same again.
        """
        __tracebackhide__ = True
        self.verlange_treffer()
        self._mitschnitt.beende_offene()
        if len(self._zeilen) > self._geprueft.stop:
            self._geprueft = slice(self._geprueft.stop, len(self._zeilen))
        erwartet = {
            "soll_gesamt": soll_gesamt,
            "worte": worte,
            "verboten": verboten,
            "max_zuege": max_zuege,
            "reihenfolge": reihenfolge,
        }
        # A test may name a credential by its value or by its placeholder.
        zeilen = self._zeilen[self._geprueft]
        meldung = abweichung(list(map(_wie_abgespielt, zeilen)), erwartet, self._regeln)
        if meldung and abweichung([lies_zeile(z.text) for z in zeilen], erwartet, self._regeln):
            for zeile in zeilen:
                meldung = zeile.geheimnisse.schwaerze(meldung)
            erwartete = Suche(dict.fromkeys(nach_form(meldung), UNBEKANNTER))
            raise AssertionError(_harmlos(erwartete.ersetze_in(meldung)))

    def _speichere(self) -> None:
        """An outage, which the application may well catch, must not become the recording."""
        __tracebackhide__ = True
        zu_ende = all(isinstance(ausgang, AssertionError | None) for ausgang in self.ausgaenge)
        if not (self._zeilen and self.ausgaenge and zu_ende):
            return
        gespeicherte = (lies_zeile(zeile.text) for zeile in self._zeilen)
        letzte = {(z.fall, z.runde, z.zug): z for z in gespeicherte}.values()
        for zeile in (z for z in letzte if z.frueher.befund is Befund.ANFRAGEFEHLER):
            if not isinstance(zeile.beleg, Antwortkoerper):
                scheitere(f"{self._datei} was not written: {zeile.fehler}")
            if self._datei.exists() or any(self.ausgaenge):
                rat = "An error is recorded only for a test that passes and has no file yet."
                scheitere(f"{self._datei} was not written: {zeile.fehler}\n{rat}")
        self._datei.parent.mkdir(parents=True, exist_ok=True)
        schreibe_datei(self._datei, (z.text + b"\n" for z in self._zeilen), ueberschreiben=True)

    def beende(self) -> None:
        self._mitschnitt.beende_offene()
        self.close()
        if self._nimmt_auf:
            self._speichere()
        self.verlange_treffer()
