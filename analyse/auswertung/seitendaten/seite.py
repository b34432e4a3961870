"""A result with all its cases. Those that matter most are the last to lose their rounds."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.bericht import Bericht
from analyse.auswertung.fallnamen import fallnamen
from analyse.auswertung.fallzeilen import mit_befund
from analyse.auswertung.kuerzung import Kuerzung
from analyse.auswertung.seitendaten import stufen
from analyse.auswertung.seitendaten.fall import Seitenfall, mit_runden
from analyse.auswertung.seitendaten.gruppen import (
    Laufgruppen,
    Paargruppen,
    laufgruppen,
    paargruppen,
)
from analyse.auswertung.seitendaten.stufen import Stufenquoten
from analyse.auswertung.transkript import Transkript
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung, Vergleich, Vergleichsart
from analyse.begriffe import Befund
from analyse.jsonwerte import schreibe
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.auswahl import Auswahl
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET
from analyse.meldung import Warnung

# What a browser still opens at once.
MAX_BYTES = 30_000_000
MAX_TEXT = 10_000
MAX_AUSRICHTUNGEN = 100  # pairs of different rounds in one case
_STAPEL = 250  # cases whose rounds are looked up together


class Seitendaten(Struct, frozen=True):
    """`laeufe` and `paare` follow the result's lists.

    The chosen `stufen` have narrowed everything, and the chosen `befunde` only the `faelle`.
    """

    ergebnis: Bericht | Gegenueberstellung
    laeufe: list[Laufgruppen]
    paare: list[Paargruppen]
    reihe: list[Stufenquoten]
    faelle: list[Seitenfall]
    stufen: list[str]
    befunde: list[Befund]
    auftakte: list[str]
    gekuerzt: bool

    @property
    def warnungen(self) -> list[Warnung]:
        return self.ergebnis.warnungen

    def gruppen(self, name: str) -> Laufgruppen:
        return self.laeufe[[lauf.name for lauf in self.ergebnis.laeufe].index(name)]

    @property
    def vergleiche(self) -> list[Vergleich]:
        return self.ergebnis.vergleiche if isinstance(self.ergebnis, Gegenueberstellung) else []


def _ohne_runden(laeufe: Sequence[Lauf], befunde: Sequence[Befund]) -> dict[str, Seitenfall]:
    gewaehlt, faelle = mit_befund(laeufe, befunde), dict[str, Seitenfall]()
    for nummer, lauf in enumerate(laeufe):
        je_fall = lauf.runden.filter(gewaehlt).group_by("fall", maintain_order=True)
        tabelle = je_fall.agg(pl.first("stufe"), pl.col("befund").sort_by("runde"))
        for fall, stufe, urteile in tabelle.iter_rows():
            eintrag = faelle.setdefault(
                fall, Seitenfall(fall, [None] * len(laeufe), [[]] * len(laeufe))
            )
            eintrag.stufen[nummer], eintrag.befunde[nummer] = stufe, urteile
    return faelle


def _dringende(
    laeufe: Sequence[Lauf], teile: list[Laufgruppen], vergleiche: list[Vergleich]
) -> Iterator[str]:
    """The latest comparison's worse and lost cases, its changed ones, and then any that fail."""
    for v in reversed(vergleiche):
        yield from (wechsel.fall for wechsel in (*v.verschlechtert, *v.neue_aufrufe))
        yield from (*v.verbotene, *(wechsel.fall for wechsel in v.rueckfaelle))
        yield from (*v.durch_server, *v.andere_frage_schlechter, *v.ausgefallen)
        # A repeat of failures leaves the other cases out on purpose.
        yield from () if v.art is Vergleichsart.AUSWAHL else v.nur_alt
    for v in reversed(vergleiche):
        yield from (f for m in (v.verhalten.merkmale if v.verhalten else ()) for f in m.faelle)
        yield from (w.fall for w in (*v.verbessert, *v.anders_gescheitert, *v.andere_aufrufe))
        yield from (wechsel.fall for wechsel in v.andere_worte)
    for lauf, teil in zip(reversed(laeufe), reversed(teile), strict=True):
        yield from teil.gescheitert
        yield from lauf.runden.filter(~BEANTWORTET)["fall"]


def _transkripte(lauf: Lauf, faelle: list[str], kurz: Kuerzung) -> dict[str, list[Transkript]]:
    """Each stage takes all rounds before the next begins, which keeps its code in the cache."""
    runden = list(lauf.runden_zu(lauf.runden.filter(pl.col("fall").is_in(faelle)), mit_texten=True))
    transkripte = (Transkript(runde, kurz) for runde in runden)
    return {fall: list(gruppe) for fall, gruppe in groupby(transkripte, attrgetter("runde.fall"))}


def _mit_runden(
    faelle: list[Seitenfall], laeufe: Sequence[Lauf], kurz: Kuerzung, max_ausrichtungen: int | None
) -> Iterator[Seitenfall]:
    for beginn in range(0, len(faelle), _STAPEL):
        stapel = faelle[beginn : beginn + _STAPEL]
        ganze = [_transkripte(lauf, [fall.fall for fall in stapel], kurz) for lauf in laeufe]
        for fall in stapel:
            yield mit_runden(
                fall, [alle.get(fall.fall, ()) for alle in ganze], kurz, max_ausrichtungen
            )


def _soweit_platz_ist(faelle: Iterator[Seitenfall], kurz: Kuerzung) -> Iterator[Seitenfall]:
    belegt = 0
    for fall in faelle:
        yield fall
        belegt += len(schreibe(fall))
        if belegt + kurz.auftaktzeichen > MAX_BYTES:
            return


def seitendaten_zu(
    ergebnis: Bericht | Gegenueberstellung,
    laeufe: Sequence[Lauf],
    paare: Sequence[Laufpaar],
    auswahl: Auswahl,
    ganz: bool,
) -> Seitendaten:
    """`ganz` lifts the limits."""
    vergleiche = ergebnis.vergleiche if isinstance(ergebnis, Gegenueberstellung) else []
    laufteile = [
        laufgruppen(lauf, bericht, ergebnis.histogramm)
        for lauf, bericht in zip(laeufe, ergebnis.laeufe, strict=True)
    ]
    ist_reihe = isinstance(ergebnis, Gegenueberstellung) and ergebnis.reihe
    je_id = _ohne_runden(laeufe, auswahl.befunde or ())
    folge = dict.fromkeys([*_dringende(laeufe, laufteile, vergleiche), *je_id])
    faelle = [je_id[fall] for fall in folge if fall in je_id]

    kurz = Kuerzung(None if ganz else MAX_TEXT)
    volle = _mit_runden(faelle, laeufe, kurz, None if ganz else MAX_AUSRICHTUNGEN)
    genaue = list(volle if ganz else _soweit_platz_ist(volle, kurz))
    namen = ergebnis.fallnamen | fallnamen(laeufe, (fall.fall for fall in genaue))
    return Seitendaten(
        ergebnis=replace(ergebnis, fallnamen=namen),
        laeufe=laufteile,
        paare=list(map(paargruppen, paare, vergleiche)),
        reihe=list(stufen.in_reihe(laeufe)) if ist_reihe else [],
        faelle=genaue + faelle[len(genaue) :],
        stufen=list(auswahl.stufen or ()),
        befunde=list(auswahl.befunde or ()),
        auftakte=list(kurz.auftakte),
        gekuerzt=kurz.gekuerzt,
    )
