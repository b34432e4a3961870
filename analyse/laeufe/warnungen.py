"""What is amiss with a run, whatever is done with it."""

from collections.abc import Iterator

import polars as pl

from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import zaehle


def laufwarnungen(lauf: Lauf) -> Iterator[str]:
    yield from lauf.lesewarnungen
    datei, tag = lauf.quelle.name, lauf.namen.tag
    doppelte = lauf.antworten.select("zeile", "fall", "doppelt").filter("doppelt")
    if doppelte.height:
        yield (
            f"{datei}, line {doppelte['zeile'][0]}: repeats an earlier line's round of "
            f"{doppelte['fall'][0]}. Each repeat counts as one more round; {tag} has "
            f"{doppelte.height}."
        )
    if unfertige := zaehle(lauf.runden, pl.col("unfertig")):
        yield (
            f"{datei}: dialogues of {tag} that stop early without having failed: {unfertige}. "
            "They count as request errors."
        )
    if lauf.unpruefbare:
        yield (
            f"{datei}: cases of {tag} that cannot be checked, since they expect a value that "
            f"was redacted: {len(lauf.unpruefbare)}, such as {lauf.unpruefbare[0]}. Expect its "
            'placeholder, or {"$beliebig": true}.'
        )
    if abgezweigte := zaehle(lauf.gespraeche, pl.col("abgezweigt")):
        yield (
            f"{datei}: conversations of {tag} that part from the history they were given: "
            f"{abgezweigte}. Each is judged up to there; only `lauf` can tell how it goes on."
        )
