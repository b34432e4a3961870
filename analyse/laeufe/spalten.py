"""The columns of the table of answers, as typed values. A field's type gives its column's.

A row holds figures, checksums and its line's position, so memory does not grow with the texts.
Only the steps of a conversation also keep their calls, which its round is judged by.
Kept free of polars, which worker processes would take long to load.
"""

import zlib
from collections.abc import Sequence
from typing import Annotated, Any, Self

from msgspec import Struct
from msgspec.structs import astuple, replace

from analyse.begriffe import Befund
from analyse.erwartung.muster import maskiere
from analyse.jsonwerte import als_text, ohne_surrogate, pruefsumme, schreibe, textsumme
from analyse.laeufe.abschnitt import Zeilenfund
from analyse.meldung import Warnung
from analyse.protokoll.fallkennung import ist_abgeleitet
from analyse.protokoll.platzhalter import ohne_nummern
from analyse.protokoll.zeile import ORTSANGABEN, Zeile
from analyse.runden.glied import Glied
from analyse.runden.schritt import Schritt
from analyse.runden.verlaufsende import eingeschobene, verlaufsende
from analyse.schnittstellen.lesen.anfrage import Prompt, letzte_frage, prompt_von
from analyse.schnittstellen.lesen.angebot import weitere_werkzeuge
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.schnittstellen.lesen.serverfehler import ist_timeout
from analyse.urteil.ausgang import veroeffentlichter
from analyse.urteil.beurteilung import BeurteilteZeile, Etappen, beurteile_in_etappen
from analyse.urteil.glied import glied_in_etappen
from analyse.urteil.kosten import rechnung
from analyse.urteil.merkmale import als_codes, merkmale_der_antwort
from analyse.urteil.regeltreffer import regeltreffer
from analyse.urteil.schritt import (
    ist_unzugestellt,
    schritt_von,
    tat_von,
)
from analyse.urteil.urteilsoptionen import Urteilsoptionen

Text = Annotated[str | None, "String"]
Wort = Annotated[str | None, "Categorical"]  # text with few distinct values
Ganzzahl = Annotated[int | None, "Int32"]
Summe = Annotated[int | None, "UInt32"]
Sekunden = Annotated[float | None, "Float64"]
Dollar = Annotated[float | None, "Float64"]
Wahrheit = Annotated[bool, "Boolean"]
Befundwert = Annotated[Befund | None, "Befund"]


class Kennzahlen(Struct, frozen=True, gc=False):
    """What every table has."""

    zeile: Annotated[int, "UInt32"]
    position: Annotated[int, "UInt64"]
    tag: Wort
    lauf: Wort
    fall: Annotated[str, "String"]
    stufe: Wort
    runde: Annotated[int, "Int64"]
    zug: Annotated[int, "Int32"]
    unterzug: Annotated[int, "Int16"]  # its `Unterort.nummer`, or 0 for the step itself
    nebenanfrage: Wahrheit
    unklar: Wahrheit
    doppelt: Wahrheit  # it repeats an earlier line's round, and has been given another
    zuege_soll: Ganzzahl
    mit_soll: Wahrheit
    soll_worte: Annotated[bool | None, "Boolean"]  # its `soll` is met by words, not by calls
    aus_faellen: Wahrheit  # --faelle has its case
    ziel: Wort  # what it expects of its round
    fortgang: Wort
    tat: Wort
    veroeffentlicht: Annotated[bool | None, "Boolean"]
    erfolg: Wort  # the outcome that decides its round
    schritt: Text  # as JSON and without texts, unless its verdict is all that matters
    mit_fehlerflagge: Annotated[bool | None, "Boolean"]  # None if nothing tells a failed call
    unzugestellt: Wahrheit
    regeltreffer: Wort  # as JSON
    mit_anfrage: Wahrheit
    aufgelegt: Wahrheit
    verloren: Wahrheit
    befund: Befundwert
    gespeichert: Befundwert
    hinweise: Wort  # separated by blanks
    ruft_auf: Wahrheit
    form_ok: Wahrheit
    dialekt: Wort
    von_parser: Wahrheit
    schnitt: Wort
    maengel: Wort  # as JSON
    dauer_s: Sekunden
    erstes_token_s: Sekunden
    timeout: Wahrheit
    tokens_ein: Ganzzahl
    tokens_aus: Ganzzahl
    tokens_cache: Ganzzahl
    tokens_denken: Ganzzahl
    kosten: Dollar
    tokengrenze: Ganzzahl
    modell: Wort

    @classmethod
    def von(
        cls,
        fund: Zeilenfund,
        beurteilt: BeurteilteZeile,
        schritt: Schritt | None,
        kosten: float | None,
    ) -> Self:
        zeile, urteil, antwort = beurteilt.zeile, beurteilt.urteil, beurteilt.antwort
        mit_regeln, verbrauch = beurteilt.optionen.regeln, antwort.verbrauch
        blind = None in (zeile.ergebnisfehler or ()) and not mit_regeln.fehlschlag
        laut_log = veroeffentlichter(zeile, beurteilt.optionen)
        return cls(
            zeile=fund.nummer,
            position=fund.position,
            tag=zeile.tag,
            lauf=zeile.kopf.id,
            fall=zeile.fall,
            stufe=zeile.stufe or "",
            runde=zeile.runde,
            zug=zeile.zug,
            unterzug=zeile.unterzug,
            nebenanfrage=zeile.nebenanfrage,
            unklar=zeile.unklar,
            doppelt=zeile.doppelt,
            zuege_soll=zeile.erwartung.zuege,
            mit_soll=zeile.erwartung.soll is not None,
            soll_worte=None if urteil.schritte_soll is None else not urteil.schritte_soll,
            aus_faellen=zeile is not fund.zeile,
            ziel=beurteilt.ziel,
            fortgang=zeile.fortgang and zeile.fortgang.value,
            tat=(schritt.tat if schritt else tat_von(beurteilt)).value,
            veroeffentlicht=laut_log.gelungen if laut_log else None,
            erfolg=beurteilt.ausgang.erfolg if beurteilt.ausgang else None,
            schritt=schreibe(replace(schritt, ziel=None)).decode() if schritt else None,
            mit_fehlerflagge=bool(schritt and schritt.mit_fehlerflagge)
            or (None if blind else False),
            unzugestellt=ist_unzugestellt(beurteilt),
            regeltreffer=schreibe(regeltreffer(beurteilt)).decode() if mit_regeln else None,
            mit_anfrage=bool(zeile.anfrage.koerper),
            aufgelegt=zeile.aufgelegt,
            verloren=zeile.verloren,
            befund=urteil.befund,
            gespeichert=beurteilt.gespeichert,
            hinweise=" ".join(urteil.hinweise),
            ruft_auf=bool(urteil.ist),
            form_ok=urteil.form_ok,
            dialekt=urteil.dialekt,
            von_parser=beurteilt.lesung.von_parser,
            schnitt=urteil.schnitt,
            maengel=schreibe(urteil.maengel).decode() if urteil.maengel else None,
            dauer_s=zeile.dauer_s,
            erstes_token_s=zeile.erstes_token_s,
            timeout=antwort.fehler is not None and ist_timeout(antwort.fehler),
            tokens_ein=verbrauch.tokens_ein,
            tokens_aus=verbrauch.tokens_aus,
            tokens_cache=verbrauch.tokens_cache,
            tokens_denken=verbrauch.tokens_denken,
            kosten=kosten,
            tokengrenze=beurteilt.anfrage.tokengrenze,
            modell=antwort.modell,
        )


def _textsumme(text: str | None) -> int | None:
    return None if text is None else textsumme(text)


def _neue_fragen(zeile: Zeile, eingabe: Prompt) -> str | None:
    """None, where that is unknown, or not the user's to say."""
    if zeile.unter:
        return None
    if not (zeile.zug and zeile.anfrage.koerper) or zeile.anfrage.aufgabe:
        return eingabe.frage or None
    ende = verlaufsende(Nachrichtenfolge(zeile.anfrage.koerper))
    return "\n".join(ende.fragen[eingeschobene(zeile, ende) :])


class Summen(Struct, frozen=True, gc=False):
    """For comparisons: whether a part of the same step differs between two runs."""

    soll_summe: Summe
    ist_summe: Summe
    frage_summe: Summe  # of the user's messages that are new in it
    fragt: Wahrheit
    mit_worten: Wahrheit  # beside its `soll`
    auftakt_summe: Summe
    parameter_summe: Summe
    werkzeug_summe: Summe
    merkmale: Annotated[bytes, "Binary"]  # as codes
    herkunft: Wort  # of its case

    @classmethod
    def von(cls, beurteilt: BeurteilteZeile) -> Self:
        anfrage, erwartung = beurteilt.zeile.anfrage, beurteilt.zeile.erwartung
        eingabe, werkzeuge, urteil = (
            prompt_von(anfrage),
            beurteilt.anfrage.werkzeuge,
            beurteilt.urteil,
        )
        soll = (erwartung.soll, erwartung.reihenfolge, erwartung.worte)
        regeln, masken = beurteilt.optionen.regeln, beurteilt.optionen.regeln.maskiere
        ist = list(map(regeln.vergleichsform, urteil.ist)) if regeln else urteil.ist
        neue = _neue_fragen(beurteilt.zeile, eingabe)
        frage = neue and " ".join(maskiere(ohne_nummern(neue), masken).split())
        # Parameters that are only spelled differently cost one diff, which then finds nothing.
        parameter = eingabe.rohe_parameter
        angebot = werkzeuge.summe if werkzeuge else None
        if not werkzeuge and anfrage.ist_echt:
            angebot = pruefsumme(weitere) if (weitere := weitere_werkzeuge(anfrage.koerper)) else 0
        auftakt = eingabe.auftakt
        if anfrage.vorlagen:
            auftakt = "\n".join([auftakt or "", *anfrage.vorlagen.values()])
        return cls(
            soll_summe=None if erwartung.soll is None else pruefsumme(soll),
            ist_summe=pruefsumme((ist, urteil.form_ok)),
            frage_summe=_textsumme(frage),
            fragt=bool(neue and anfrage.koerper and not anfrage.aufgabe),
            mit_worten=bool(erwartung.worte),
            auftakt_summe=_textsumme(maskiere(auftakt, masken)),
            parameter_summe=zlib.crc32(schreibe((anfrage.pfad, parameter))) if parameter else None,
            werkzeug_summe=angebot,
            merkmale=als_codes(merkmale_der_antwort(beurteilt)),
            herkunft=erwartung.herkunft,
        )


class Inhalte(Struct, frozen=True, gc=False):
    """For exports, which do keep the texts."""

    treffer: Ganzzahl
    schritte_soll: Ganzzahl
    schritte_ist: Ganzzahl
    finish_reason: Text
    zeit: Text
    frage: Text
    soll: Text
    ist: Text
    roh_inhalt: Text
    fehler: Text

    @classmethod
    def von(cls, beurteilt: BeurteilteZeile) -> Self:
        zeile, urteil, antwort = beurteilt.zeile, beurteilt.urteil, beurteilt.antwort
        return cls(
            treffer=urteil.treffer,
            schritte_soll=urteil.schritte_soll,
            schritte_ist=None if beurteilt.aufrufe_unbekannt else len(urteil.ist),
            finish_reason=antwort.stopp,
            zeit=zeile.zeit,
            frage=letzte_frage(zeile.anfrage),
            soll=None if zeile.erwartung.soll is None else als_text(zeile.erwartung.soll),
            ist=None if beurteilt.aufrufe_unbekannt else als_text(urteil.ist),
            roh_inhalt=antwort.text,
            fehler=antwort.fehler or zeile.fehler,
        )


Zusatz = type[Summen] | type[Inhalte] | None


def _ohne_surrogate(spalte: Sequence[Any]) -> Sequence[Any]:
    try:
        "".join(filter(None, spalte)).encode()
    except UnicodeError:
        return [text and ohne_surrogate(text) for text in spalte]
    except TypeError:
        pass
    return spalte


class Buendel(Struct, frozen=True):
    spalten: list[Sequence[Any]]
    glieder: list[Glied]


def _steht_fuer_sich(beurteilt: BeurteilteZeile) -> bool:
    """A first step with a `soll` and no more, whose verdict is all that its round may need."""
    zeile = beurteilt.zeile
    return not (beurteilt.ziel or zeile.erwartung.soll is None or zeile.zug or zeile.ergebnisfehler)


def _ist_zu_verbinden(zeile: Zeile) -> bool:
    """Also where only its case, or which run it is of, is left to find."""
    offen = zeile.angegeben != ORTSANGABEN or "beginn" in zeile.kopf.felder
    return bool(zeile.anfrage.koerper) and (offen or ist_abgeleitet(zeile.fall))


class Spaltensammler:
    """Judges each line, and bundles the rows as columns.

    Unless the file is `verbunden`, a line that has no sure place gives only its `Glied`.
    """

    def __init__(self, optionen: Urteilsoptionen, zusatz: Zusatz, verbunden: bool = True) -> None:
        self._optionen, self._zusatz, self._verbunden = optionen, zusatz, verbunden
        self._werte: list[tuple[Any, ...]] = []
        self._glieder: list[Glied] = []

    def nimm(self, fund: Zeilenfund) -> Etappen[list[Warnung]]:
        if not self._verbunden and _ist_zu_verbinden(fund.zeile):
            self._glieder.append(
                (yield from glied_in_etappen(fund.zeile, fund.position, self._optionen))
            )
            return []
        beurteilt = yield from beurteile_in_etappen(fund.zeile, self._optionen)
        schritt = None
        if self._zusatz is Inhalte or not _steht_fuer_sich(beurteilt):
            schritt = schritt_von(beurteilt)
        # Every line pauses equally often, or the rows would lose their order.
        yield
        berechnet = rechnung(beurteilt)
        werte = astuple(Kennzahlen.von(fund, beurteilt, schritt, berechnet.kosten))
        yield
        self._werte.append(werte + astuple(self._zusatz.von(beurteilt)) if self._zusatz else werte)
        return [*beurteilt.warnungen(), *berechnet.warnungen]

    def uebergehe(self, nummer: int, text: bytes) -> None:
        pass

    def buendel(self) -> Buendel:
        spalten = [_ohne_surrogate(spalte) for spalte in zip(*self._werte, strict=True)]
        return Buendel(spalten, self._glieder)


class Gliedsammler(list[Glied]):
    def __init__(self, optionen: Urteilsoptionen) -> None:
        self._optionen = optionen

    def nimm(self, fund: Zeilenfund) -> Etappen[list[Warnung]]:
        if _ist_zu_verbinden(fund.zeile):
            self.append((yield from glied_in_etappen(fund.zeile, fund.position, self._optionen)))
        return []

    def uebergehe(self, nummer: int, text: bytes) -> None:
        pass

    def buendel(self) -> list[Glied]:
        return list(self)
