"""A series: a row per run, the curve, the best run, and what was lost on the way."""

from collections.abc import Iterator

from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung, Reihe, Vergleich
from analyse.auswertung.vergleich.ursachen import ist_grenze
from analyse.begriffe import Hinweis
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Eintrag, Kurve, Tabelle, Titel
from analyse.darstellung.kennzahlen import bewegtes
from analyse.darstellung.vergleich.faelle import verluste
from analyse.darstellung.vergleich.schlagzeile import zum_soll

_MAX_NAME = 24


def rang(reihe: Reihe, ansicht: Ansicht) -> str:
    bester = next(glied for glied in reihe.glieder if glied.name == reihe.bester)
    faelle = w.anzahl(reihe.faelle, "shared case")
    satz = f"Best of {len(reihe.glieder)}: {bester.name}, {w.prozent(bester.quote)} on {faelle}."
    if gleiche := [glied.name for glied in reihe.glieder if glied.gleichauf]:
        if len(gleiche) == len(reihe.glieder) - 1:
            return f"{satz} No other run can be told from it."
        return f"{satz} Cannot be told from it: {w.aufgezaehlt(gleiche, ansicht.gezeigt)}."
    return f"{satz} It is ahead of every other run."


def einschraenkungen(ergebnis: Gegenueberstellung, reihe: Reihe, ansicht: Ansicht) -> Iterator[str]:
    groesstes = max(reihe.glieder, key=lambda glied: glied.faelle)
    kleinstes = min(reihe.glieder, key=lambda glied: glied.faelle)
    if groesstes.faelle > reihe.faelle:
        satz = f"This leaves out {groesstes.faelle - reihe.faelle:,} of the "
        satz += f"{groesstes.faelle:,} cases of {kurzname(ergebnis, groesstes.name)}"
        if kleinstes.faelle < groesstes.faelle:
            satz += f"; {kurzname(ergebnis, kleinstes.name)} has a verdict on {kleinstes.faelle:,}"
        yield f"{satz}."
    if any(lauf.unfertig for lauf in ergebnis.laeufe):
        yield "In choosing it, unfinished rounds count as failed."
    bis_zum_besten = [glied.name for glied in reihe.glieder].index(reihe.bester)
    if gewinne := [v for v in ergebnis.vergleiche[:bis_zum_besten] if v.durch_soll]:
        yield f"In {kurzname(ergebnis, gewinne[-1].neu)}, {zum_soll(gewinne[-1], ansicht.sprache)}."
    if als_text := ergebnis.lauf(reihe.bester).hinweise.get(Hinweis.NUR_IM_TEXT):
        yield f"The best run has {w.anzahl(als_text, 'answer')} whose calls came only as text."


def reihenfazit(ergebnis: Gegenueberstellung, reihe: Reihe, ansicht: Ansicht) -> str:
    return " ".join([rang(reihe, ansicht), *einschraenkungen(ergebnis, reihe, ansicht)])


def unterschiede(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    namen = [ansicht.sprache.begriff(name) for v in ergebnis.vergleiche for name in v.eingriffe]
    if any(ist_grenze(a) for vergleich in ergebnis.vergleiche for a in vergleich.aenderungen):
        namen.insert(0, "token limit")
    if namen:
        yield Absatz(f"The runs differ in: {', '.join(dict.fromkeys(namen))}.")


def _tabelle(ergebnis: Gegenueberstellung, reihe: Reihe) -> Tabelle:
    stellen, reihen = len(str(len(reihe.glieder))), []
    for nummer, (glied, lauf) in enumerate(zip(reihe.glieder, ergebnis.laeufe, strict=True), 1):
        reihen.append(
            [
                f"{nummer:>{stellen}} {glied.name}",
                w.prozent(glied.quote),
                "" if glied.aenderung is None else w.punkte(glied.aenderung),
                w.p_wert(glied.p_wert) if nummer > 1 else "",
                "best" if glied.name == reihe.bester else w.p_wert(glied.p_bester),
                w.sekunden(lauf.dauer_s.median),
            ]
        )
    return Tabelle(["Run", "rate", "change", "p", "p, best", "median"], reihen)


def _verlernte(reihe: Reihe, ansicht: Ansicht) -> Iterator[Block]:
    if not reihe.verlernt:
        return
    je_verlauf: dict[str, list[str]] = {}
    for eintrag in reihe.verlernt:
        verlauf = "".join("+" if kann else "-" for kann in eintrag.verlauf)
        je_verlauf.setdefault(verlauf, []).append(eintrag.fall)
    gezeigte = sorted(je_verlauf.items(), key=lambda paar: -len(paar[1]))[: ansicht.gezeigt]
    yield Titel(f"Learnt and lost again ({len(reihe.verlernt):,}; + for each run that can do it)")
    yield from (Eintrag(f"{verlauf} {w.namen(faelle, ansicht)}") for verlauf, faelle in gezeigte)
    yield from w.weitere(len(reihe.verlernt), sum(len(faelle) for _, faelle in gezeigte))


def kurzname(ergebnis: Gegenueberstellung, name: str) -> str:
    """A long name goes by its number in the table."""
    nummer = [lauf.name for lauf in ergebnis.laeufe].index(name) + 1
    return name if len(name) <= _MAX_NAME else f"run {nummer}"


def _rueckschritt(name: str, vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Eintrag]:
    listen = {
        "Worse": [wechsel.fall for wechsel in vergleich.verschlechtert],
        "With calls that no old round made": vergleich.mit_neuen_aufrufen,
        **verluste(vergleich),
    }
    for titel, faelle in listen.items():
        if faelle:
            was = f"{titel[0].lower()}{titel[1:]} ({len(faelle):,})"
            yield Eintrag(f"{name}, {was}: {w.namen(faelle, ansicht)}")


def rueckschritte(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    """The latest first, since those are the ones to act on."""
    eintraege = [
        eintrag
        for vergleich in reversed(ergebnis.vergleiche)
        for eintrag in _rueckschritt(kurzname(ergebnis, vergleich.neu), vergleich, ansicht)
    ]
    if eintraege:
        erster, *andere = dict.fromkeys(vergleich.alt for vergleich in ergebnis.vergleiche)
        yield Titel(
            f"Worse or lost against {'the run before' if andere else kurzname(ergebnis, erster)}"
        )
        yield from eintraege[: ansicht.dringende]
        yield from w.weitere(len(eintraege), ansicht.dringende)


def verschiebungen(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    """The figures that moved, the latest run's first."""
    eintraege = [
        Eintrag(f"{kurzname(ergebnis, v.alt)} -> {kurzname(ergebnis, v.neu)}: {'; '.join(zahlen)}")
        for v in reversed(ergebnis.vergleiche)
        if (zahlen := bewegtes(v))
    ]
    if eintraege:
        yield Titel("Figures that moved")
        yield from eintraege[: ansicht.gezeigt]
        yield from w.weitere(len(eintraege), ansicht.gezeigt)


def reihenkopf(ergebnis: Gegenueberstellung, reihe: Reihe, ansicht: Ansicht) -> Iterator[Block]:
    yield Absatz(reihenfazit(ergebnis, reihe, ansicht), "stark")
    yield _tabelle(ergebnis, reihe)
    paare = len(reihe.glieder) * (len(reihe.glieder) - 1) // 2
    yield Absatz(
        f"Change and p are against the run before; 'p, best' is corrected for {paare:,} pairs.",
        "leise",
    )
    namen = [glied.name for glied in reihe.glieder]
    yield Kurve([glied.quote for glied in reihe.glieder], namen.index(reihe.bester))
    yield from _verlernte(reihe, ansicht)
