"""The lists of cases that changed, each with its cause and its diff."""

from functools import cache

import polars as pl
from msgspec import Struct

from analyse.auswertung.aufwand import aufwand_je_runde
from analyse.auswertung.fallzeilen import Stand, Umfang, einzelheiten_bei
from analyse.auswertung.vergleich.ergebnis import Fallwechsel, Rundendiff, Wortwechsel
from analyse.auswertung.vergleich.fallpaare import GEWINN
from analyse.auswertung.vergleich.rundendiff import gleiche_ab
from analyse.auswertung.vergleich.wortdiff import wortdiff
from analyse.begriffe import Befund
from analyse.erwartung.wertdiff import Unterschied
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN
from analyse.urteil.aufrufdiff import gegen_soll, zwischen
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.verhalten import Verhalten, ohne_erwartung

MIN_WORTDIFFS = 3  # even where no case is explained, as for the page


def _gegenantworten(schlechter: Lauf, besser: Lauf, positionen: pl.Series) -> dict[int, int]:
    """For failed answers, the other run's answer to the same step: a successful one, if any."""
    if positionen.is_empty():
        return {}
    gesucht = pl.col("position").is_in(positionen.implode())
    schritt = ("fall", "zug", "unterzug")
    hier = schlechter.antworten.select(*schritt, "position").filter(gesucht)
    dort = besser.antworten.select(*schritt, dort="position", gut=GELUNGEN)
    dort = dort.filter(pl.col("fall").is_in(hier["fall"].implode()))
    paare = hier.join(dort, on=schritt).sort("gut", "dort", descending=[False, True])
    return dict(paare.select("position", "dort").iter_rows())


def _gelungene_runden(lauf: Lauf, faelle: pl.Series) -> dict[str, int]:
    """By case, the position of its first successful round."""
    runden = lauf.runden.filter(GELUNGEN, pl.col("fall").is_in(faelle.implode()))
    return dict(runden.unique("fall", keep="first").select("fall", "position").iter_rows())


def _gespraeche(
    alt: Lauf, neu: Lauf, faelle: pl.DataFrame
) -> dict[str, tuple[BeurteilteRunde, BeurteilteRunde]]:
    """Where either run's round is a conversation: a failed one, against one that succeeded."""
    if alt.gespraeche.is_empty() and neu.gespraeche.is_empty():
        return {}
    seiten = []
    for lauf, spalte, besser in ((alt, "position", GEWINN < 0), (neu, "position_neu", GEWINN > 0)):
        positionen = dict(faelle.select("fall", spalte).iter_rows())
        positionen |= _gelungene_runden(lauf, faelle.filter(besser)["fall"])
        seiten.append({v.fall: v for v in lauf.runden_bei(positionen.values())})
    paare = {fall: (runde, seiten[1][fall]) for fall, runde in seiten[0].items()}
    return {
        fall: paar
        for fall, paar in paare.items()
        if any(runde.rundenziel or runde.ist_gespraech for runde in paar)
    }


class _Erklaerung(Struct, frozen=True):
    unterschiede: list[Unterschied] | None = None
    gespraech: Rundendiff | None = None


def _zu_gespraechen(
    alt: Lauf, neu: Lauf, paare: dict[str, tuple[BeurteilteRunde, BeurteilteRunde]]
) -> dict[str, _Erklaerung]:
    if not paare:
        return {}
    davor, danach = (
        aufwand_je_runde(lauf, lauf.runden.filter(pl.col("fall").is_in(list(paare))))
        for lauf in (alt, neu)
    )
    erklaerungen = {}
    for fall, (a, b) in paare.items():
        abgleich = gleiche_ab(a, b)
        diff = Rundendiff(
            a.nummer,
            b.nummer,
            a.schritte[abgleich.stelle_alt].zug,
            b.schritte[abgleich.stelle_neu].zug,
            abgleich.aufrufe,
            davor[fall, a.nummer],
            danach[fall, b.nummer],
        )
        erklaerungen[fall] = _Erklaerung(abgleich.unterschiede, diff)
    return erklaerungen


def _erklaere_aufrufe(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> dict[str, _Erklaerung]:
    """The very rounds that the positions name, whatever was expected of them."""
    davor, danach = (
        {runde.fall: runde for runde in lauf.runden_bei(orte)}
        for lauf, orte in ((alt, faelle["position"]), (neu, faelle["position_neu"]))
    )
    paare = {}
    for fall, a in davor.items():
        vorher, nachher = (Verhalten.von(v).nachgeschlagene for v in (a, danach[fall]))
        fehlende = sorted(vorher - nachher)
        paare[fall] = ohne_erwartung(a, fehlende), ohne_erwartung(danach[fall], fehlende)
    return _zu_gespraechen(alt, neu, paare)


def _erklaere(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> dict[str, _Erklaerung]:
    erklaerungen = _zu_gespraechen(alt, neu, _gespraeche(alt, neu, faelle))
    faelle = faelle.filter(~pl.col("fall").is_in(list(erklaerungen)))
    in_neu = _gegenantworten(alt, neu, faelle.filter(GEWINN > 0)["position"])
    in_alt = _gegenantworten(neu, alt, faelle.filter(GEWINN < 0)["position_neu"])
    for fall, a, b in faelle.select("fall", "position", "position_neu").iter_rows():
        davor, danach = alt.beurteile_bei(in_alt.get(b, a)), neu.beurteile_bei(in_neu.get(a, b))
        worte = gegen_soll(danach) if danach.urteil.befund is Befund.FALSCHE_WORTE else []
        erklaerungen[fall] = _Erklaerung(
            zwischen(davor.urteil, danach.urteil, neu.optionen.regeln) + worte
        )
    return erklaerungen


def fallwechsel(
    alt: Lauf, neu: Lauf, faelle: pl.DataFrame, umfang: Umfang, nur_aufrufe: bool
) -> list[Fallwechsel]:
    if faelle.is_empty():
        return []
    erklaere = _erklaere_aufrufe if nur_aufrufe else _erklaere
    erklaerte = faelle if umfang.erklaert is None else faelle.head(umfang.erklaert)
    erklaerungen, ohne = erklaere(alt, neu, erklaerte) if erklaerte.height else {}, _Erklaerung()
    gescheiterte = erklaerte.filter(pl.col("gelungen_neu") < pl.col("runden_neu"))["position_neu"]
    genaue = einzelheiten_bei(neu, [] if nur_aufrufe else gescheiterte.to_list())
    noch_falsch = {position: genau.unterschiede for position, genau in genaue.items()}
    # Long lists share their few distinct values, which halves their memory.
    stand, wort = cache(Stand), cache(lambda text: text)
    return [
        Fallwechsel(
            fall=paar["fall"],
            stufe=wort(paar["stufe_neu"]),
            alt=stand(*(paar[feld] for feld in Stand.__struct_fields__)),
            neu=stand(*(paar[f"{feld}_neu"] for feld in Stand.__struct_fields__)),
            ursache=wort(paar["ursache"]),
            unterschiede=erklaerungen.get(paar["fall"], ohne).unterschiede,
            belegt=paar["belegt"],
            gespraech=erklaerungen.get(paar["fall"], ohne).gespraech,
            noch_falsch=noch_falsch.get(paar["position_neu"]),
        )
        for paar in faelle.iter_rows(named=True)
    ]


def wortwechsel(alt: Lauf, neu: Lauf, faelle: pl.DataFrame, umfang: Umfang) -> list[Wortwechsel]:
    erklaert = faelle.height if umfang.erklaert is None else max(umfang.erklaert, MIN_WORTDIFFS)
    alle = []
    for fall, a, b in faelle.select("fall", "position", "position_neu")[:erklaert].iter_rows():
        davor, danach = alt.beurteile_bei(a).worte, neu.beurteile_bei(b).worte
        alle.append(Wortwechsel(fall, davor, danach, wortdiff(davor, danach)))
    return alle + list(map(Wortwechsel, faelle["fall"][erklaert:]))


def rueckfaelle(neu: Lauf, faelle: pl.DataFrame, umfang: Umfang) -> list[Fallwechsel]:
    """No old round shows what was met, so their diffs lead from `soll` to the new calls."""
    genaue = einzelheiten_bei(neu, faelle["position_neu"].to_list()[: umfang.erklaert])
    diffs = {position: genau.unterschiede for position, genau in genaue.items()}
    return [
        Fallwechsel(
            fall=paar["fall"],
            stufe=paar["stufe_neu"],
            alt=Stand(paar["gelungen"], paar["runden"], paar["befund"]),
            neu=Stand(paar["gelungen_neu"], paar["runden_neu"], paar["befund_neu"]),
            unterschiede=diffs.get(paar["position_neu"]),
            noch_falsch=diffs.get(paar["position_neu"]),
        )
        for paar in faelle.iter_rows(named=True)
    ]
