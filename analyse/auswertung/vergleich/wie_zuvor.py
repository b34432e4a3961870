"""Cases that were made from one of the compared runs. They say "as before", not "right".

That run meets them by construction, so an agent that samples would look worse than itself. They
stay out of the test of the rate, and go by what the test of behaviour says of the counted calls.
That test takes all cases, since those that were accepted are no fair sample.
"""

import polars as pl

from analyse.auswertung.statistik import NIVEAU, kleinstes_p
from analyse.auswertung.vergleich.fallpaare import GESUNKEN, GEWINN
from analyse.auswertung.verhalten.ergebnis import Verhaltenstest, WieZuvor
from analyse.erwartung.herkunft import abstand, herkunft_aus
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN, fall_ids, zaehle


def gemacht_aus(lauf: Lauf, *andere: Lauf) -> pl.Series:
    """The cases that this run meets and is the `herkunft` of, by its lines or the others'.

    Without a time to go by, it has the name, or it meets every case of that `herkunft`.
    """
    if not any(einer.antworten["herkunft"].count() for einer in (lauf, *andere)):
        return pl.Series("fall", dtype=pl.String)
    faelle = pl.concat(
        einer.antworten.select("fall", pl.col("herkunft").cast(pl.String)).drop_nulls()
        for einer in (lauf, *andere)
    ).unique("fall", keep="last")
    erfuellt = lauf.runden.group_by("fall").agg(erfuellt=GELUNGEN.any())
    faelle, eigene = faelle.join(erfuellt, on="fall"), []
    for herkunft, alle in faelle.group_by("herkunft").agg(pl.col("erfuellt").all()).iter_rows():
        spaeter = abstand(lauf.erste.zeit, herkunft)
        vermutet = alle or herkunft == herkunft_aus(lauf.name, lauf.erste.zeit)
        eigene += [herkunft] if (vermutet if spaeter is None else not spaeter) else []
    gemachte = faelle.filter("erfuellt", pl.col("herkunft").is_in(eigene))["fall"]
    # If they are all that it meets, then it fails the others by construction.
    alle_erfuellten = 0 < len(gemachte) == erfuellt["erfuellt"].sum()
    return erfuellt["fall"] if alle_erfuellten else gemachte


def wie_zuvor(alt: Lauf, neu: Lauf, paare: pl.DataFrame, test: Verhaltenstest) -> WieZuvor | None:
    """`paare` say in `aus_alt` and `aus_neu` which run each case was made from."""
    if (faelle := paare.filter(pl.any_horizontal("aus_alt", "aus_neu"))).is_empty():
        return None
    # One round does not show how much its run varies.
    mehrere = pl.when("aus_alt").then("antworten").otherwise("antworten_neu") > 1
    anzahlen = faelle.filter(mehrere).select("antworten", "antworten_neu").iter_rows()
    p_werte = [merkmal.p_wert for merkmal in test.merkmale if merkmal.gezaehlt]
    p_werte += (
        [test.p_abweichung] if kleinstes_p(anzahlen, je_fall_gespiegelt=True) < NIVEAU else []
    )
    p_wert = min(p_werte, default=None)
    quellen = {alt.name: pl.col("aus_alt"), neu.name: ~pl.col("aus_alt")}
    return WieZuvor(
        laeufe=[name for name, von_dort in quellen.items() if zaehle(faelle, von_dort)],
        faelle=faelle.height,
        geaenderte=fall_ids(faelle, GEWINN != 0),
        p_wert=p_wert,
        signifikant=p_wert is not None and p_wert < NIVEAU,
        schlechtere=fall_ids(faelle, GESUNKEN),
        ungeprueft=fall_ids(faelle, GESUNKEN if p_wert is None else GESUNKEN & ~mehrere),
    )
