"""Why cases moved: between recordings the limit or the model, between copies reading or `soll`."""

import re

import polars as pl

from analyse.auswertung.vergleich.ausgaenge import ungleich_beurteilte
from analyse.auswertung.vergleich.ergebnis import Aenderung, Sollgewinn
from analyse.auswertung.vergleich.fallpaare import DURCH_LIMIT, GEWINN, mittel
from analyse.begriffe import Befund
from analyse.laeufe.andere_fragen import abweichende_faelle
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.tabellen import GELUNGEN, ist, zaehle
from analyse.schnittstellen.lesen.anfrage import GRENZPFADE

_BEREICHE = {"modell": "model", "werkzeug": "tools"}
OHNE_WIRKUNG = ("stream_options", "user", "metadata", "store")


def je_fall(paar: Laufpaar, anderes_soll: list[str]) -> pl.Expr:
    if paar.kopien:
        anderes_soll = [*anderes_soll, *ungleich_beurteilte(paar)]
        antworten = paar.alt.lauf.antworten, paar.neu.lauf.antworten
        anders_gelesen = abweichende_faelle(*antworten, "ist_summe") if anderes_soll else []
        ursache = (
            pl.when(~pl.col("fall").is_in(anderes_soll))
            .then(pl.lit("lesung"))
            .when(pl.col("fall").is_in(anders_gelesen))
            .then(pl.lit("lesung+erwartung"))
            .otherwise(pl.lit("erwartung"))
        )
    else:
        ursache = (
            pl.when(DURCH_LIMIT == GEWINN)
            .then(pl.lit("limit"))
            .when(DURCH_LIMIT == 0)
            .then(pl.lit("modell"))
            .otherwise(pl.lit("limit+modell"))
        )
    return pl.when(GEWINN != 0).then(ursache.cast(pl.Categorical))


def durch_soll(paar: Laufpaar, paare: pl.DataFrame, anderes_soll: list[str]) -> Sollgewinn | None:
    """The old run was judged against the new `soll`, or --faelle took its success away."""
    aberkannt = pl.col("aus_faellen") & ist(Befund.GELUNGEN, spalte="gespeichert") & ~GELUNGEN
    umgewertete = paar.alt.lauf.antworten.select(pl.col("fall").filter(aberkannt))["fall"]
    betroffen = pl.col("fall").is_in([*anderes_soll, *umgewertete]) & (GEWINN > 0)
    if not (faelle := zaehle(paare, betroffen)):
        return None
    return Sollgewinn(faelle, mittel(paare, pl.when(betroffen).then(GEWINN).otherwise(0)))


def ist_grenze(aenderung: Aenderung) -> bool:
    pfad = tuple(aenderung.name.split("."))
    return aenderung.bereich == "parameter" and pfad in (*GRENZPFADE, ("tokengrenze",))


def eingriffe_in(aenderungen: list[Aenderung]) -> list[str]:
    """What was changed that can move a verdict other than by the limit."""
    namen = []
    for aenderung in aenderungen:
        if aenderung.bereich == "parameter" and not ist_grenze(aenderung):
            namen.append(re.split(r"[.\[]", aenderung.name)[0])
        elif aenderung.bereich == "lauf" and aenderung.name in ("url", "pfad"):
            namen.append("server")
        elif aenderung.bereich == "auftakt":
            namen.append(aenderung.name)
        elif aenderung.bereich in _BEREICHE:
            namen.append(_BEREICHE[aenderung.bereich])
    return [name for name in dict.fromkeys(namen) if name not in OHNE_WIRKUNG]


def teile(paare: pl.DataFrame, kopien: bool) -> dict[str, pl.Expr]:
    """Each case's move by cause. The parts add up to it."""
    if paare.is_empty():
        return {}
    if not kopien:
        return {"limit": DURCH_LIMIT, "modell": GEWINN - DURCH_LIMIT}
    namen = sorted({"lesung", "erwartung", *paare["ursache"].drop_nulls().unique()})
    return {n: pl.when(pl.col("ursache") == n).then(GEWINN).otherwise(0) for n in namen}


def aufteilung(paare: pl.DataFrame, kopien: bool) -> dict[str, float]:
    return {name: mittel(paare, teil) for name, teil in teile(paare, kopien).items()}
