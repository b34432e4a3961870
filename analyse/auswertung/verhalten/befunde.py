"""From significant features to findings: each said once, with its figures and its cases."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from msgspec import Struct

from analyse.auswertung.statistik import NIVEAU
from analyse.auswertung.verhalten.austausch import Maxtest
from analyse.auswertung.verhalten.ergebnis import Merkmalswechsel
from analyse.auswertung.verhalten.tafel import VERLAEUFE, Tafel
from analyse.auswertung.verhalten.teile import Codes, teile
from analyse.erwartung.regeln import Regeln
from analyse.jsonwerte import ohne_surrogate
from analyse.laeufe.lauf import Lauf
from analyse.urteil.merkmale import (
    ABBRUECHE,
    ARTEN,
    Merkmal,
    merkmale_der_antwort,
    merkmale_der_ergebnisse,
)
from analyse.urteil.merkmale import Merkmalsart as Art

_MAX_KANDIDATEN = 200
_MAX_WOERTER = 3
_GLEICHLAUF = 0.8  # the correlation from which two features say the same
_VOM_GROBEN_ZUM_FEINEN = (Art.WERKZEUG, Art.ARGUMENT, Art.WERT)
# From broken calls to those that the application did not get.
_FEHLER = ARTEN[ARTEN.index(Art.KAPUTTE_ARGUMENTE) : ARTEN.index(Art.AUFGELEGT) + 1]
# These say only that something is different, which other findings may say better.
_ALLGEMEINE = ARTEN[ARTEN.index(Art.ABWEICHUNG) :]


class _Kandidat(Struct, frozen=True):
    merkmal: Merkmal
    spalte: int
    z: float


def _eintraege(tafel: Tafel, codes: Codes) -> pl.DataFrame:
    """For each of these features, the rounds that have it."""
    alle = []
    for teil in teile(tafel):
        gesucht = np.isin(teil.codes, codes)
        runden = teil.runden.select("fall", "neu", "runde")[teil.stellen[gesucht]]
        alle.append(runden.with_columns(code=teil.codes[gesucht], wert=teil.werte[gesucht]))
    return pl.concat(alle)


def _nach_code(laeufe: Sequence[Lauf], tafel: Tafel, eintraege: pl.DataFrame) -> dict[int, Merkmal]:
    """A round that has a feature is read again for its name."""
    merkmale = list(map(Merkmal, Art))
    beispiele = eintraege.filter(pl.col("code").is_first_distinct())
    beispiele = beispiele.with_columns(tafel.faelle.gather(beispiele["fall"]).alias("fall"))
    for neu, lauf in enumerate(laeufe):
        for runde in lauf.runden_zu(beispiele.filter(neu=bool(neu)), mit_texten=True):
            merkmale += merkmale_der_ergebnisse(runde)
            merkmale += (m for a in runde.antworten for m in merkmale_der_antwort(a))
    return {merkmal.code: merkmal for merkmal in merkmale}


def _sagt_dasselbe(eines: _Kandidat, gezeigtes: _Kandidat, gleichlauf: float) -> bool:
    a, b, gleichsinnig = eines.merkmal, gezeigtes.merkmal, eines.z * gezeigtes.z > 0
    if a.art in _VOM_GROBEN_ZUM_FEINEN and b.art in _VOM_GROBEN_ZUM_FEINEN:
        if a.werkzeug != b.werkzeug or b.argument not in ("", a.argument):
            return False
        if a.art is b.art:
            return abs(gleichlauf) >= _GLEICHLAUF
        # A tool that is called more often gets all its arguments more often.
        return gleichsinnig and (abs(eines.z) <= abs(gezeigtes.z) or gleichlauf >= _GLEICHLAUF)
    if a.art in (Art.AUFRUFE, Art.ZUEGE):
        return b.art is not Art.WORT and gleichlauf * (1 if gleichsinnig else -1) >= _GLEICHLAUF
    return a.art is b.art and not a.werkzeug and abs(gleichlauf) >= _GLEICHLAUF


def _staerke(kandidat: _Kandidat) -> tuple[float, int, bool, int]:
    """Of equally strong ones, what rose comes first, and the longer text."""
    merkmal, z = kandidat.merkmal, kandidat.z
    return (
        -round(abs(z), 3),
        ARTEN.index(merkmal.art),
        z < 0,
        -len(merkmal.inhalt) - len(merkmal.werkzeug),
    )


def _verschiedene(kandidaten: list[_Kandidat], test: Maxtest) -> list[_Kandidat]:
    """By their kinds. New words tell more than those that went."""
    gezeigte: list[_Kandidat] = []
    for eines in sorted(
        kandidaten, key=lambda k: (ARTEN.index(k.merkmal.art), k.z < 0, _staerke(k))
    ):
        woerter = sum(g.merkmal.art is eines.merkmal.art is Art.WORT for g in gezeigte)
        if woerter < _MAX_WOERTER and not any(
            _sagt_dasselbe(eines, g, test.gleichlauf(eines.spalte, g.spalte)) for g in gezeigte
        ):
            gezeigte.append(eines)
    return gezeigte


def _mittel_je_fall(merkmal: Merkmal, tafel: Tafel, eintraege: pl.DataFrame) -> pl.DataFrame:
    """`alt` and `neu`, each null where that run has no such round of the case."""
    runden = tafel.runden.select("fall", "neu", "beantwortet")
    runden = runden if merkmal.art in ABBRUECHE else runden.filter("beantwortet")
    eigene, laenge = eintraege.filter(code=merkmal.code), 2 * len(tafel.faelle)
    seite = 2 * pl.col("fall") + pl.col("neu")
    summen = np.bincount(eigene.select(seite).to_series(), eigene["wert"], laenge)
    anzahlen = np.bincount(runden.select(seite).to_series(), minlength=laenge)
    mittel = summen / np.where(anzahlen, anzahlen, np.nan)
    return pl.DataFrame({"fall": tafel.faelle, "alt": mittel[::2], "neu": mittel[1::2]}).fill_nan(
        None
    )


def _einigkeit_je_fall(art: Art, tafel: Tafel) -> pl.DataFrame:
    """The shares of pairs that agree: within a run as `alt`, and across the two as `neu`."""
    a, b = pl.col("a").cast(pl.Int64), pl.col("b").cast(pl.Int64)
    gleiche = tafel.runden.group_by("fall", art.value).agg(
        a=(~pl.col("neu")).sum(), b=pl.sum("neu")
    )
    faelle = gleiche.group_by("fall").agg(
        alt=(a * (a - 1) + b * (b - 1)).sum() / (a.sum() * (a.sum() - 1) + b.sum() * (b.sum() - 1)),
        neu=(a * b).sum() / (a.sum() * b.sum()),
    )
    return faelle.sort("fall").with_columns(fall=tafel.faelle).fill_nan(None)


def _ist_gezaehlt(kandidat: _Kandidat, regeln: Regeln) -> bool:
    art = kandidat.merkmal.art
    if art in _VOM_GROBEN_ZUM_FEINEN:
        return not regeln.ist_frei(kandidat.merkmal.werkzeug)
    return kandidat.z > 0 and art in (*_FEHLER, Art.OHNE_AUFRUF, Art.ABWEICHUNG, Art.EINZELGAENGER)


def _wechsel(
    kandidat: _Kandidat, p_wert: float, tafel: Tafel, eintraege: pl.DataFrame, regeln: Regeln
) -> Merkmalswechsel:
    merkmal = kandidat.merkmal
    if merkmal.art in VERLAEUFE:
        faelle, gestiegen = _einigkeit_je_fall(merkmal.art, tafel), False
    else:
        faelle, gestiegen = _mittel_je_fall(merkmal, tafel, eintraege), kandidat.z > 0
    anstieg = (pl.col("neu").fill_null(0) - pl.col("alt").fill_null(0)).round(9)
    weg = anstieg if gestiegen else -anstieg
    faelle = faelle.drop_nulls() if tafel.gepaart else faelle
    bewegte = faelle.filter(weg > 0).sort(-weg, maintain_order=True)["fall"].to_list()
    ort = name = ohne_surrogate(".".join(filter(None, (merkmal.werkzeug, merkmal.argument))))
    if merkmal.inhalt:
        name = f"{ort}=" * bool(ort) + merkmal.inhalt.decode()
    alt, neu = faelle.select(pl.col("alt", "neu").mean().fill_null(0).round(9)).row(0)
    gezaehlt = _ist_gezaehlt(kandidat, regeln)
    return Merkmalswechsel(merkmal.art, name, ort, alt, neu, p_wert, bewegte, gezaehlt)


def _ist_erklaert(wechsel: Merkmalswechsel, andere: Iterable[Merkmalswechsel]) -> bool:
    """Other findings have most of its cases. Neither words nor lookups explain counted calls."""
    erklaerende = (a for a in andere if a.gezaehlt >= wechsel.gezaehlt or a.art in ABBRUECHE)
    uebrige = set(wechsel.faelle).difference(*(anderer.faelle for anderer in erklaerende))
    return 2 * len(uebrige) < len(wechsel.faelle)


def befunde(
    laeufe: Sequence[Lauf], tafel: Tafel, codes: Codes, test: Maxtest
) -> list[Merkmalswechsel]:
    """The strongest first."""
    codes = np.append(codes, np.array([Merkmal(Art(art)).code for art in VERLAEUFE], np.uint32))
    staerkste = np.argsort(-abs(test.z).round(3), kind="stable")
    if not (spalten := staerkste[test.p_werte[staerkste] < NIVEAU][:_MAX_KANDIDATEN].tolist()):
        return []
    eintraege, regeln = _eintraege(tafel, codes[spalten]), laeufe[-1].optionen.regeln
    namen, gezeigte = _nach_code(laeufe, tafel, eintraege), dict[_Kandidat, Merkmalswechsel]()
    kandidaten = [_Kandidat(namen[codes[n]], n, float(test.z[n])) for n in spalten]
    for kandidat in _verschiedene(kandidaten, test):
        wechsel = _wechsel(kandidat, float(test.p_werte[kandidat.spalte]), tafel, eintraege, regeln)
        if not (wechsel.art in _ALLGEMEINE and _ist_erklaert(wechsel, gezeigte.values())):
            gezeigte[kandidat] = wechsel
    return [gezeigte[kandidat] for kandidat in sorted(gezeigte, key=_staerke)]
