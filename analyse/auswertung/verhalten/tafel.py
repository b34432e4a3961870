"""The rounds of two runs side by side, in the order in which they are exchanged.

That order depends on ids and round numbers alone, so the same runs always give the same p.
"""

from collections.abc import Iterator
from itertools import starmap

import numpy as np
import polars as pl
from msgspec import Struct

from analyse.begriffe import UNAUFFAELLIG, Befund
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import ANDERE_AUFRUFE, ANTWORTET, BEANTWORTET, UNFERTIG, ist
from analyse.urteil.merkmale import Merkmalsart

# More rounds of one run are dealt into equal groups, which bounds the work.
MAX_GRUPPE = 60
_ZEILEN_JE_ABSCHNITT = 30_000
# What rounds may agree in. Each is a column, with equal numbers for equal rounds.
VERLAEUFE = [
    art.value for art in (Merkmalsart.ABWEICHUNG, Merkmalsart.ABLAUF, Merkmalsart.WORTLAUT)
]
_ORT = ("fall", "neu", "runde")


class Abschnitt(Struct, frozen=True):
    """Whole cases. A round's `fall` is its index among all, and its `stelle` its row here.

    Each `einheit` is exchanged as one within its `gruppe`: a round within its case, or where the
    runs are not paired, a case among the others. `zeilen` has the codes, by `stelle`.
    """

    runden: pl.DataFrame
    zeilen: pl.DataFrame


class Tafel(Struct, frozen=True):
    faelle: pl.Series
    abschnitte: list[Abschnitt]
    gepaart: bool

    @property
    def runden(self) -> pl.DataFrame:
        return pl.concat((abschnitt.runden for abschnitt in self.abschnitte), rechunk=False)


class _Verteiler:
    """Deals the rows of some cases into parts, with each case's index in place of its id."""

    def __init__(self, faelle: pl.Series, anzahl: int) -> None:
        kennungen = faelle.hash()
        self._nummern, self._kennungen, self._anzahl = (
            kennungen.arg_sort(),
            kennungen.sort(),
            anzahl,
        )

    def _teile(self, tabelle: pl.DataFrame, neu: bool) -> Iterator[pl.DataFrame]:
        eigene = tabelle["fall"].hash()
        stellen = self._kennungen.search_sorted(eigene).clip(upper_bound=len(self._nummern) - 1)
        fall = self._nummern[stellen].set(self._kennungen[stellen] != eigene, None).alias("fall")
        teil = (fall % self._anzahl).cast(pl.UInt16)
        return (
            tabelle.drop("fall")[zeilen].with_columns(fall[zeilen], neu=neu)
            for zeilen in ((teil == nummer).arg_true() for nummer in range(self._anzahl))
        )

    def teile(self, alt: pl.DataFrame, neu: pl.DataFrame) -> Iterator[pl.DataFrame]:
        return map(pl.concat, zip(self._teile(alt, False), self._teile(neu, True), strict=True))


def _runden(antworten: pl.DataFrame, urteile: pl.DataFrame, ganze: pl.DataFrame) -> pl.DataFrame:
    """Two rounds agree if they have the same counted calls, and fail alike apart from those."""
    summen = antworten.group_by(_ORT).agg(
        zuege=pl.sum("beantwortet"),
        letzte_worte=pl.max("worte_bei"),
        unzugestellt=pl.col("unzugestellt").any(),
        schritte=pl.col("ist_summe").cast(pl.UInt64).sum(),
        ablauf=(pl.struct("zug", "ist_summe").hash() % 2**32).sum(),
        wortlaut=pl.col("merkmale").hash().sort_by("worte_bei").last()
        * pl.col("worte_bei").count().clip(0, 1),
    )
    runden = summen.join(urteile, on=_ORT).join(ganze, on=_ORT, how="left")
    # A case that is judged step by step in one round is compared so in all.
    ganz = pl.col("rufsumme").is_not_null().all().over("fall")
    abweichung = pl.struct(
        pl.when(ganz).then("rufsumme").otherwise("schritte"),
        pl.when(~ist(*UNAUFFAELLIG, Befund.GESCHEITERT) & ~ANDERE_AUFRUFE).then("befund"),
        "unzugestellt",
    )
    summe = pl.when(BEANTWORTET).then(pl.col(VERLAEUFE).hash() % 2**32).otherwise(0).cast(pl.UInt32)
    runden = runden.with_columns(abweichung=abweichung.hash()).with_columns(summe)
    einzeln = ~pl.struct("fall", "abweichung").is_duplicated()
    return runden.select(
        *_ORT,
        *VERLAEUFE,
        *("zuege", "letzte_worte"),
        unfertig=UNFERTIG,
        beantwortet=BEANTWORTET,
        einzeln=einzeln,
    )


def _in_gruppen(runden: pl.DataFrame, gepaart: bool) -> pl.DataFrame:
    runden = runden.sort(_ORT if gepaart else ("neu", "fall", "runde"))
    fall, neu = runden["fall"].to_numpy(), runden["neu"].to_numpy()
    schicht = fall if gepaart else np.zeros_like(fall)
    einheit = np.arange(runden.height) if gepaart else runden["fall"].rle_id().to_numpy()
    seite = 2 * schicht + neu
    nummer = einheit - einheit[seite.searchsorted(seite)]
    anzahlen = np.zeros(schicht.max() + 1, np.int32)
    np.maximum.at(anzahlen, schicht, nummer // MAX_GRUPPE + 1)
    gruppen = anzahlen[schicht]
    runden = runden.with_columns(
        gruppe=(anzahlen.cumsum()[schicht] - 1 - nummer % gruppen).astype(np.uint32),
        einheit=einheit.astype(np.uint32),
        gewicht=(1 / gruppen).astype(np.float32),
    )
    return runden.sort("gruppe", maintain_order=True).with_row_index("stelle")


def _abschnitt(
    antworten: pl.DataFrame, urteile: pl.DataFrame, ganze: pl.DataFrame, gepaart: bool
) -> Abschnitt:
    runden = _in_gruppen(_runden(antworten, urteile, ganze), gepaart)
    if not gepaart:
        runden = runden.with_columns(pl.col(VERLAEUFE) * 0, einzeln=False)
    zuletzt = (pl.col("worte_bei") == pl.col("letzte_worte")).fill_null(False)
    zeilen = (
        pl.concat([antworten, ganze], how="diagonal")
        .join(runden.select(*_ORT, "stelle", "letzte_worte"), on=_ORT)
        .select("stelle", "merkmale", mit_worten=zuletzt)
    )
    return Abschnitt(runden.drop("letzte_worte"), zeilen.sort("stelle"))


def tafel(alt: Lauf, neu: Lauf, faelle: pl.Series, gepaart: bool = True) -> Tafel:
    """Of these cases, which are in both runs if they are `gepaart`, and else in one each."""
    faelle, laeufe = faelle.sort(), (alt, neu)
    je_antwort = {"beantwortet": BEANTWORTET, "worte_bei": pl.when(ANTWORTET).then("zug")}
    spalten = (*RUNDE, "zug", "unzugestellt", "ist_summe", "merkmale")
    rufsumme = pl.when(~pl.col("je_zug")).then("rufsumme")
    tabellen = (
        [lauf.antworten.select(*spalten, **je_antwort) for lauf in laeufe],
        [lauf.runden.select(*RUNDE, "befund") for lauf in laeufe],
        [lauf.gespraeche.select(*RUNDE, "merkmale", rufsumme) for lauf in laeufe],
    )
    anzahl = min(
        (alt.antworten.height + neu.antworten.height) // _ZEILEN_JE_ABSCHNITT + 1, len(faelle)
    )
    teile = zip(*starmap(_Verteiler(faelle, anzahl).teile, tabellen), strict=True)
    return Tafel(faelle, [_abschnitt(a, u, g, gepaart) for a, u, g in teile], gepaart)
