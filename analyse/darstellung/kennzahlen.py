"""The figures for terminal, Markdown and page. A new one is a row of `betrieb` or `_GROESSEN`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from analyse.auswertung.aufwand import Nebenanfragen
from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.seitendaten.gruppen import Laufgruppen
from analyse.auswertung.verbrauch import GANZES_VON
from analyse.auswertung.vergleich.ergebnis import Vergleich
from analyse.begriffe import Befund, Hinweis
from analyse.darstellung import wortlaut as w
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.laeufe.tabellen import VERBRAUCH


class Kennzahl(Struct, frozen=True):
    """Behind it stand its `faelle`, or the cases with its `befund`, or else all of the run."""

    name: str
    wert: float | None
    faelle: Callable[[Laufgruppen], list[str]] | None = None
    befund: str | None = None
    zeige: Callable[[Any], str] = "{:,}".format
    wandel: Callable[[Vergleich], str] = lambda _: ""  # new to old, case by case
    erzaehlt: bool = False  # `bericht` has a sentence on it already
    wichtig: bool = True  # a comparison has room for it on one screen
    selten: bool = False  # it is shown only where a run has any

    @property
    def text(self) -> str:
        return "-" if self.wert is None else self.zeige(self.wert)


class Wandel(Struct, frozen=True):
    """A figure of both runs, over their shared cases."""

    name: str
    alt: str
    neu: str
    faktor: str
    bewegt: bool


class _Groesse(Struct, frozen=True):
    name: str
    zeige: Callable[[Any], str] = w.menge
    je: str = "per round"


_GROESSEN = {
    "zuege": _Groesse("steps"),
    "tokens_ein": _Groesse("input tokens"),
    "tokens_cache": _Groesse("cached tokens"),
    "tokens_aus": _Groesse("output tokens"),
    "tokens_denken": _Groesse("reasoning tokens"),
    "kosten": _Groesse("cost", w.dollar),
    "gescheiterte_aufrufe": _Groesse("failed calls", "{:,}".format),
    "dauer_s": _Groesse("latency", w.sekunden),
    "erstes_token_s": _Groesse("first token", w.sekunden, "per answer"),
}


def _faktor(faktor: float | None, signifikant: bool) -> str:
    if faktor is None:
        return ""
    text = f"x{w.faktor(faktor)}"
    return text if signifikant or text == "x1.00" else f"{text} (may be noise)"


def _latenzwandel(vergleich: Vergleich) -> str:
    paar = vergleich.groessen.get("dauer_s")
    return _faktor(vergleich.latenzfaktor, paar is not None and paar.signifikant)


def wandel(vergleich: Vergleich, ohne: str | None = None) -> Iterator[Wandel]:
    """One that rests on fewer cases than the others says so."""
    alle = max((paar.faelle for paar in vergleich.groessen.values()), default=0)
    for feld, paar in vergleich.groessen.items():
        if feld != ohne and (paar.alt or paar.neu):
            groesse = _GROESSEN[feld]
            faelle = f", in {w.von(paar.faelle, alle)} cases" if 0 < paar.faelle < alle else ""
            alt, neu = ("unknown" if x is None else groesse.zeige(x) for x in (paar.alt, paar.neu))
            faktor = _faktor(paar.faktor, paar.signifikant)
            yield Wandel(f"{groesse.name} {groesse.je}{faelle}", alt, neu, faktor, paar.bewegt)


def bewegtes(vergleich: Vergleich, sprache: Sprache = FACHLICH) -> list[str]:
    """For where there is no table."""
    return [
        f"{z.name} {z.alt} {sprache.begriff('->')} {z.neu}{z.faktor and f', {z.faktor}'}"
        for z in wandel(vergleich)
        if z.bewegt
    ]


def _summe(lauf: Laufbericht, feld: str) -> Kennzahl:
    groesse = _GROESSEN[feld]
    if teil := lauf.teilsummen.get(feld):
        return Kennzahl(
            groesse.name, teil.mindestens, zeige=lambda x: f"at least {groesse.zeige(x)}"
        )
    return Kennzahl(
        groesse.name, getattr(lauf, feld), zeige=groesse.zeige, wichtig=feld == "kosten"
    )


def tokens(lauf: Laufbericht) -> list[Kennzahl]:
    return [_summe(lauf, feld) for feld in VERBRAUCH if feld != "kosten"]


def kosten(lauf: Laufbericht) -> list[Kennzahl]:
    je_erfolg = Kennzahl("cost per success", lauf.kosten_je_erfolg, zeige=w.dollar, wichtig=False)
    return [_summe(lauf, "kosten"), je_erfolg]


def summensatz(lauf: Laufbericht) -> str:
    """Empty where nothing is known."""
    zahlen = [z for z in tokens(lauf) if z.wert] + [z for z in kosten(lauf) if z.wert is not None]
    luecken = [
        f"the {_GROESSEN[feld].name} of {w.anzahl(teil.ohne_angabe, 'answer')}"
        for feld, teil in lauf.teilsummen.items()
        if feld not in GANZES_VON
    ]
    unbekannt = f" Unknown: {', '.join(luecken)}." if luecken else ""
    return f"In all: {aufgereiht(zahlen)}.{unbekannt}" if zahlen else ""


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
    fehl = _summe(lauf, "gescheiterte_aufrufe")
    neben = lauf.nebenanfragen or Nebenanfragen(0, 0, 0)
    ein, aus = neben.tokens_ein, neben.tokens_aus
    neben_tokens = None if ein is None or aus is None else ein + aus
    return [
        zahl("truncations", lauf.schnitte.anzahl, lambda g: g.geschnitten),
        zahl("format errors", lauf.befunde.get(Befund.FORMATFEHLER, 0), befund=Befund.FORMATFEHLER),
        zahl("schema violations", lauf.hinweise.get(schema, 0), partial(_mit_hinweis, schema)),
        zahl("request errors", lauf.ohne_antwort, befund=Befund.ANFRAGEFEHLER),
        selten("unfinished rounds", lauf.unfertig, befund=Befund.UNFERTIG),
        selten("errors overcome by a retry", lauf.ueberwundene_fehler, lambda g: g.ueberwunden),
        selten(fehl.name, fehl.wert, lambda g: g.gescheiterte_aufrufe, zeige=fehl.zeige),
        selten("side requests", neben.anzahl, lambda g: g.nebenanfragen),
        selten("side requests' tokens", neben_tokens, lambda g: g.nebenanfragen),
        zahl("timeouts", zeiten.timeouts, lambda g: g.timeouts),
        zeit("latency, median", zeiten.median, lambda g: g.ab_median, wandel=_latenzwandel),
        zeit("latency, p95", zeiten.p95, lambda g: g.ab_p95),
        zeit("latency, max", zeiten.max, lambda g: g.ab_max, wichtig=False),
    ]


def befunde(lauf: Laufbericht) -> list[Kennzahl]:
    return [Kennzahl(befund, n, befund=befund) for befund, n in lauf.befunde.items()]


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
