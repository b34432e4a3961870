"""Conversations: the rounds whose calls count together, each taken to the judge from its rows.

Those are the rounds with an expectation of the whole, and those without any `soll`.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import msgspec
import polars as pl
from msgspec import Struct

from analyse.begriffe import UNZUGESTELLT, Befund, Fortgang
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.rundenziel import lies_ziel
from analyse.jsonwerte import lade, schreibe
from analyse.laeufe.runden import RUNDE, URTEIL
from analyse.laeufe.tabellen import hat, nach_faellen
from analyse.urteil.runde import Runde
from analyse.urteil.schritt import Beitrag, Schritt, Tat, Vorlauf

_SPALTEN: dict[str, Any] = {
    "fall": pl.String,
    "runde": pl.Int64,
    "ziel": pl.Categorical,
    "je_zug": pl.Boolean,
    "offen": pl.Boolean,
    "abgezweigt": pl.Boolean,
    "ueberwunden": pl.UInt32,
    "rufsumme": pl.UInt64,  # equal for the same counted calls, in any order
    "werkzeuge": pl.Categorical,  # as JSON: all that it attempted to call
    "fehlschlaege": pl.Categorical,  # as JSON: the pattern for each call that one set aside
    "maengel": pl.Categorical,
    **URTEIL,
}
_lies_beitrag = msgspec.json.Decoder(Beitrag).decode


class Verlauf(Struct, frozen=True):
    """A round, and where its steps stand in the file."""

    fall: str
    nummer: int
    runde: Runde
    positionen: list[int]


class _Schrittzeile(Struct, frozen=True, gc=False):
    fall: str
    runde: int
    position: int
    zug: int
    zuege_soll: int | None
    befund: str
    mit_soll: bool
    fortgang: str | None
    tat: str
    ziel: str | None
    beitrag: str | None
    unzugestellt: bool


def _beitrag(text: str) -> Beitrag:
    try:
        return _lies_beitrag(text)
    except msgspec.DecodeError:
        # A model's text may hold a lone surrogate.
        return msgspec.convert(lade(text), Beitrag)


class Verlaufsleser(Struct, frozen=True):
    """`nachlesen` fetches a line again that did not know what its round would ask of it."""

    regeln: Regeln
    erster_zug: int
    nachlesen: Callable[[int, Vorlauf], Beitrag]

    def _schritt(self, zeile: _Schrittzeile, mit_worten: bool, voriger: Schritt | None) -> Schritt:
        beitrag = _beitrag(zeile.beitrag) if zeile.beitrag else None
        davor, luecke = voriger and voriger.beitrag, zeile.zug > (voriger.zug + 1 if voriger else 0)
        kennungen = [v.id for v in davor.versuche] if davor and not any(davor.ergebnisse) else []
        if (
            beitrag is None
            or luecke
            or (mit_worten and beitrag.worte is None)
            or 0 < len(beitrag.vorige) < len(kennungen)
        ):
            zuege = zeile.zug - self.erster_zug if luecke else None
            beitrag = self.nachlesen(zeile.position, Vorlauf(kennungen, zuege))
        return Schritt(
            zeile.zuege_soll,
            Befund(zeile.befund),
            zeile.mit_soll,
            zeile.unzugestellt,
            Fortgang(zeile.fortgang) if zeile.fortgang else None,
            Tat(zeile.tat),
            zeile.zug,
            zeile.ziel,
            beitrag,
        )

    def verlaeufe(self, antworten: pl.DataFrame) -> Iterator[Verlauf]:
        """From the rows of whole rounds."""
        tabelle = antworten.with_columns(unzugestellt=hat(*UNZUGESTELLT))
        tabelle = tabelle.select(_Schrittzeile.__struct_fields__).sort(*RUNDE, "zug", "position")
        alle = (_Schrittzeile(*werte) for werte in tabelle.iter_rows())
        for (fall, nummer), gruppe in groupby(alle, lambda zeile: (zeile.fall, zeile.runde)):
            zeilen = list(gruppe)
            mit_worten = any(lies_ziel(z).worte for z in {zeile.ziel for zeile in zeilen} if z)
            schritte: list[Schritt] = []
            for zeile in zeilen:
                schritte.append(
                    self._schritt(zeile, mit_worten, schritte[-1] if schritte else None)
                )
            runde = Runde(schritte, self.regeln, self.erster_zug)
            yield Verlauf(fall, nummer, runde, [zeile.position for zeile in zeilen])


def _rufsumme(runde: Runde) -> int:
    unlesbar = runde.endet_unlesbar or runde.hohler_aufruf is not None
    return hash((*runde.vergleichsformen, unlesbar)) % 2**64


def _werte(verlauf: Verlauf) -> dict[str, Any]:
    runde = verlauf.runde
    beiseite = [r.muster for a in runde.aufrufe for r in a.beiseite if r.option == "fehlschlag"]
    maengel = runde.maengel
    return {
        "fall": verlauf.fall,
        "runde": verlauf.nummer,
        "ziel": runde.rundenziel,
        "je_zug": runde.je_zug,
        "offen": runde.offen,
        "abgezweigt": runde.abzweig is not None,
        "ueberwunden": runde.ueberwunden,
        "rufsumme": _rufsumme(runde),
        "werkzeuge": schreibe(sorted(runde.werkzeuge)).decode(),
        "fehlschlaege": schreibe(beiseite).decode() if beiseite else None,
        "maengel": schreibe(maengel).decode() if maengel else None,
        **msgspec.to_builtins(runde.urteil),
    }


def gespraeche_aus(antworten: pl.DataFrame, leser: Verlaufsleser) -> pl.DataFrame:
    mit_ziel, teile = pl.col("ziel").is_not_null(), [pl.DataFrame(schema=_SPALTEN)]
    if antworten.select((mit_ziel | ~pl.col("mit_soll")).any()).item():
        gemeint = (mit_ziel.any() | ~pl.col("mit_soll").any()).over(RUNDE)
        for teil in nach_faellen(antworten):
            teile.append(pl.DataFrame(map(_werte, leser.verlaeufe(teil.filter(gemeint))), _SPALTEN))
    return pl.concat(teile)
