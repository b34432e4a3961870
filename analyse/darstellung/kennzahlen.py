"""A run's figures, for terminal, Markdown and page. A new one is a row of `betrieb`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from analyse.auswertung.aufwand import Nebenanfragen
from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.seitendaten.gruppen import Laufgruppen
from analyse.auswertung.vergleich.ergebnis import Vergleich
from analyse.begriffe import Befund, Hinweis
from analyse.darstellung import wortlaut as w


class Kennzahl(Struct, frozen=True):
    """Behind it stand its `faelle`, or the cases with its `befund`, or else all of the run."""

    name: str
    wert: float | None
    faelle: Callable[[Laufgruppen], list[str]] | None = None
    befund: str | None = None
    zeige: Callable[[Any], str] = "{:,}".format
    faktor: Callable[[Vergleich], float | None] = lambda _: None  # new to old, case by case
    erzaehlt: bool = False  # `bericht` has a sentence on it already
    wichtig: bool = True  # a comparison has room for it on one screen
    selten: bool = False  # it is shown only where a run has any

    @property
    def text(self) -> str:
        return "-" if self.wert is None else self.zeige(self.wert)


def umfang(lauf: Laufbericht) -> Iterator[Kennzahl]:
    yield Kennzahl("cases", lauf.faelle)
    yield Kennzahl("rounds", lauf.runden)
    yield Kennzahl("flaky cases", len(lauf.wackelnd), lambda _: lauf.wackelnd)
    for k, chance in lauf.pass_k.items():
        if k > 1:
            yield Kennzahl(f"chance that {k} tries all succeed", chance, zeige=w.prozent)
    if quelle := lauf.veroeffentlicht:
        yield Kennzahl(
            "rounds unlike the published verdict",
            quelle.runden - quelle.gleich,
            lambda gruppen: gruppen.anders_veroeffentlicht,
            zeige=partial(w.von, ganzes=quelle.runden),
        )


def betrieb(lauf: Laufbericht) -> list[Kennzahl]:
    zahl, zeiten, schema = partial(Kennzahl, erzaehlt=True), lauf.dauer_s, Hinweis.SCHEMA_VERLETZT
    zeit, selten = partial(zahl, zeige=w.sekunden), partial(Kennzahl, selten=True)
    neben = lauf.nebenanfragen or Nebenanfragen(0, 0, 0)
    ein, aus = neben.tokens_ein, neben.tokens_aus
    neben_tokens = None if ein is None or aus is None else ein + aus
    return [
        zahl("truncations", lauf.schnitte.anzahl, lambda g: g.geschnitten),
        zahl("format errors", lauf.befunde.get(Befund.FORMATFEHLER, 0), befund=Befund.FORMATFEHLER),
        zahl("schema violations", lauf.hinweise.get(schema, 0), partial(_mit_hinweis, schema)),
        zahl("request errors", lauf.anfragefehler, befund=Befund.ANFRAGEFEHLER),
        selten("errors overcome by a retry", lauf.ueberwundene_fehler, lambda g: g.ueberwunden),
        selten("failed calls", lauf.gescheiterte_aufrufe, lambda g: g.gescheiterte_aufrufe),
        selten("side requests", neben.anzahl, lambda g: g.nebenanfragen),
        selten("side requests' tokens", neben_tokens, lambda g: g.nebenanfragen),
        zahl("timeouts", zeiten.timeouts, lambda g: g.timeouts),
        zeit(
            "latency, median", zeiten.median, lambda g: g.ab_median, faktor=lambda v: v.latenzfaktor
        ),
        zeit("latency, p95", zeiten.p95, lambda g: g.ab_p95),
        zeit("latency, max", zeiten.max, wichtig=False),
    ]


def befunde(lauf: Laufbericht) -> list[Kennzahl]:
    return [Kennzahl(befund, anzahl, befund=befund) for befund, anzahl in lauf.befunde.items()]


def _mit_hinweis(hinweis: str, gruppen: Laufgruppen) -> list[str]:
    return gruppen.hinweise.get(hinweis, [])


def hinweise(lauf: Laufbericht) -> list[Kennzahl]:
    return [Kennzahl(name, n, partial(_mit_hinweis, name)) for name, n in lauf.hinweise.items()]


def _mit_mangel(nummer: int, gruppen: Laufgruppen) -> list[str]:
    return gruppen.maengel[nummer]


def maengel(lauf: Laufbericht) -> list[Kennzahl]:
    return [
        Kennzahl(w.mangel(mangel), mangel.anzahlen[0], partial(_mit_mangel, nummer))
        for nummer, mangel in enumerate(lauf.maengel)
    ]


def aufgereiht(zahlen: Iterable[Kennzahl]) -> str:
    return ", ".join(f"{zahl.name} {zahl.text}" for zahl in zahlen)
