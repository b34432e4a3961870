"""The rounds' features as arrays, a part at a time, and which of them are worth testing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from analyse.auswertung.verhalten.austausch import Block, Zahlen
from analyse.auswertung.verhalten.tafel import VERLAEUFE, Tafel
from analyse.urteil.merkmale import ABBRUECHE, ARTEN, ARTSTELLE, Merkmal, Merkmalsart

MAX_WERTE = 8  # of an argument whose values are all features
MIN_FAELLE = 6  # that make any other value one
MAX_HAEUFIGE = 100  # of those, and of the words
MAX_MERKMALE = 4000
# A rarer feature could show nothing, and would only raise the bar for the others.
MIN_RUNDEN = 4
_RUNDEN_JE_TEIL = 2000
_ANZAHLEN = [Merkmal(Merkmalsart.AUFRUFE).code, Merkmal(Merkmalsart.ZUEGE).code]
_ZERBROCHEN = (Merkmalsart.KAPUTTE_ARGUMENTE, Merkmalsart.FORMATFEHLER, Merkmalsart.ABGESCHNITTEN)

Codes = NDArray[np.uint32]


def _von_art(codes: Codes, *arten: Merkmalsart) -> NDArray[np.bool_]:
    return np.take([art in arten for art in ARTEN], codes >> ARTSTELLE)


class Teil(Struct, frozen=True):
    """Rounds of whole groups, and an entry for each feature that one of them has."""

    runden: pl.DataFrame
    stellen: NDArray[np.intp]  # in `runden`
    codes: Codes
    werte: Zahlen  # 1, or a count
    wertepaare: NDArray[np.int64]  # the codes of an argument and of its value, as one number


def _paare(vorn: NDArray[np.integer], codes: Codes) -> NDArray[np.int64]:
    return vorn.astype(np.int64) << 32 | codes


def _verschiedene(paare: NDArray[np.int64]) -> NDArray[np.int64]:
    # With counts, numpy sorts, which is several times as fast as its hashing.
    return np.unique(paare, return_counts=True)[0]


def _teil(runden: pl.DataFrame, zeilen: pl.DataFrame) -> Teil:
    laengen = zeilen["merkmale"].bin.size().to_numpy() // 4
    codes = np.frombuffer(b"".join(zeilen["merkmale"].to_list()), np.uint32)
    stellen = (zeilen["stelle"] - runden["stelle"][0]).to_numpy().repeat(laengen)
    wertepaare = _paare(np.roll(codes, 1), codes)[_von_art(codes, Merkmalsart.WERT)]
    ganz, unfertig = runden["beantwortet"].to_numpy(), runden["unfertig"].to_numpy()

    def anzahl(*arten: Merkmalsart) -> NDArray[np.intp]:
        return np.bincount(stellen[_von_art(codes, *arten)], minlength=runden.height)

    aufrufe = anzahl(Merkmalsart.WERKZEUG)
    je_runde = {
        Merkmalsart.ANFRAGEFEHLER: ~ganz & ~unfertig,
        Merkmalsart.OHNE_ERGEBNIS: unfertig,
        Merkmalsart.OHNE_AUFRUF: ganz & (aufrufe + anzahl(*_ZERBROCHEN) == 0),
        Merkmalsart.EINZELGAENGER: ganz & runden["einzeln"].to_numpy(),
        Merkmalsart.AUFRUFE: ganz * aufrufe,
        Merkmalsart.ZUEGE: ganz * runden["zuege"].to_numpy(),
    }
    gilt = zeilen["mit_worten"].to_numpy().repeat(laengen) | ~_von_art(codes, Merkmalsart.WORT)
    paare = _verschiedene(_paare(stellen, codes)[gilt & ganz[stellen]])
    eintraege = [(paare >> 32, paare.astype(np.uint32), np.ones(len(paare), np.float32))]
    for art, werte in je_runde.items():
        wo = np.flatnonzero(werte)
        code = np.full(len(wo), Merkmal(art).code, np.uint32)
        eintraege.append((wo, code, werte[wo].astype(np.float32)))
    stellen, codes, werte = map(np.concatenate, zip(*eintraege, strict=True))
    return Teil(runden, stellen, codes, werte, wertepaare)


def teile(tafel: Tafel) -> Iterator[Teil]:
    for runden, zeilen in map(astuple, tafel.abschnitte):
        anfaenge = runden["stelle"].filter(runden["gruppe"].is_first_distinct())
        grenzen = anfaenge.filter((anfaenge // _RUNDEN_JE_TEIL).is_first_distinct())
        for von, bis in pairwise([*grenzen, runden.height]):
            ab, vor = zeilen["stelle"].search_sorted(pl.Series([von, bis]), "left")
            yield _teil(runden[von:bis], zeilen[ab:vor])


def _bewegliche(teil: Teil) -> tuple[Codes, NDArray[np.intp]]:
    """A feature's code for each group in which only some rounds have it, and how many do."""
    gruppen = teil.runden["gruppe"].rle_id().to_numpy()
    paare, anzahlen = np.unique(_paare(gruppen[teil.stellen], teil.codes), return_counts=True)
    bewegt = anzahlen < np.bincount(gruppen)[paare >> 32]
    return paare[bewegt].astype(np.uint32), anzahlen[bewegt]


def waehle_merkmale(tafel: Tafel) -> Codes:
    """Sorted. The choice does not look at which run a round is of, or the test would not hold."""
    runden, faelle, werte = Counter[int](), Counter[int](), defaultdict[int, set[int]](set)
    for teil in teile(tafel):
        for paar in _verschiedene(teil.wertepaare).tolist():
            if len(bekannte := werte[paar >> 32]) <= MAX_WERTE:
                bekannte.add(paar % 2**32)
        bewegliche, anzahlen = _bewegliche(teil)
        runden.update(bewegliche.repeat(anzahlen).tolist())
        faelle.update(bewegliche.tolist())
        # Free text gives every round features of its own.
        if len(runden) > 25 * MAX_MERKMALE:
            runden = Counter(dict(runden.most_common(10 * MAX_MERKMALE)))
            faelle = Counter({code: faelle[code] for code in runden})
    codes = np.array([code for code, n in runden.most_common() if n >= MIN_RUNDEN], np.uint32)
    wenige = [wert for alle in werte.values() if len(alle) <= MAX_WERTE for wert in alle]
    andere = _von_art(codes, Merkmalsart.WERT) & ~np.isin(codes, wenige)
    verbreitete = andere & np.array([faelle[code] >= MIN_FAELLE for code in codes.tolist()], bool)
    woerter = _von_art(codes, Merkmalsart.WORT)
    gilt = ~(andere | woerter)
    for art in (verbreitete, woerter):
        gilt |= art & (art.cumsum() <= MAX_HAEUFIGE)
    return np.union1d(codes[gilt][:MAX_MERKMALE], np.array(_ANZAHLEN, np.uint32))


def bloecke(teil: Teil, merkmale: Codes, gepaart: bool) -> Iterator[Block]:
    """With counts on a log scale."""
    gewaehlt = np.isin(teil.codes, merkmale)
    codes, spalten = np.unique(teil.codes[gewaehlt], return_inverse=True)
    werte = np.zeros((teil.runden.height, len(codes)), np.float32)
    werte[teil.stellen[gewaehlt], spalten] = np.log1p(teil.werte[gewaehlt])
    bekannt = teil.runden["beantwortet"].to_numpy()[:, None]
    bekannt = bekannt if bekannt.all() else bekannt | _von_art(codes, *ABBRUECHE)
    einheiten = teil.runden.with_row_index("erste").filter(pl.col("einheit").is_first_distinct())
    if not gepaart:
        erste = einheiten["erste"].to_numpy()
        anzahlen = np.add.reduceat(bekannt, erste, dtype=np.float32)
        werte, bekannt = np.add.reduceat(werte, erste) / anzahlen.clip(1), anzahlen > 0
    verlaeufe = einheiten.select(VERLAEUFE).to_numpy()
    gruppen = (
        einheiten.with_row_index()
        .group_by("gruppe", maintain_order=True)
        .agg(pl.first("index", "gewicht"), alte=(~pl.col("neu")).sum(), alle=pl.len())
        .filter(pl.col("alte").is_between(0, "alle", "none"))
    )
    for (alte, alle), gleiche in gruppen.group_by("alte", "alle", maintain_order=True):
        orte, gewichte = gleiche["index"].to_numpy()[:, None] + np.arange(alle), gleiche["gewicht"]
        yield Block(
            alte,
            werte[orte],
            bekannt[orte],
            merkmale.searchsorted(codes),
            verlaeufe[orte],
            gewichte.to_numpy(),
        )
