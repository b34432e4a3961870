"""The document of `bewerte`."""

from collections.abc import Iterator, Sequence

from analyse.auswertung.neubewertung import Neubewertung, Uebergang
from analyse.begriffe import Befund
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Tabelle
from analyse.laeufe.neubewertung import Umwertung


def uebergangstabelle(uebergaenge: Sequence[Uebergang], einheit: str) -> Tabelle:
    reihen = [[u.alt, f"-> {u.neu}", f"{u.anzahl:,}"] for u in uebergaenge]
    return Tabelle(["Verdict was", "is now", einheit], reihen, links=2)


def _ort(umwertung: Umwertung) -> str:
    return f"{umwertung.datei}:{umwertung.zeile}" if umwertung.datei else str(umwertung.zeile)


def dokument(ergebnis: Neubewertung, ansicht: Ansicht) -> Iterator[Block]:
    yield Absatz(f"Judged {w.anzahl(ergebnis.zeilen, 'line')} into {ergebnis.ziel}.", "stark")
    if ergebnis.tags:
        yield Absatz(f"Its runs: {w.aufgezaehlt(ergebnis.tags, ansicht.gezeigt)}.")
    yield Absatz(f"Verdicts: {w.aufzaehlung(ergebnis.befunde)}.")
    if ergebnis.runden:
        yield Absatz(f"Rounds judged as a whole: {w.aufzaehlung(ergebnis.runden)}.")
    for lauf, wirkungen in ergebnis.regeln.items():
        yield from w.regelsatz(lauf, wirkungen)
    if ergebnis.uebersprungen:
        zeilen = w.anzahl(ergebnis.uebersprungen, "unreadable line")
        yield Absatz(f"{zeilen} skipped, and counted in the copy too.", "schlecht")
    for parser, anzahl in ergebnis.parser.items():
        yield Absatz(f"The reading of the parser {parser} stands in {w.anzahl(anzahl, 'line')}.")
    if not ergebnis.gespeichert:
        yield Absatz("The input had no stored verdicts to compare with.")
        return
    erstmals = sum(u.anzahl for u in ergebnis.uebergaenge if u.alt == Befund.OHNE_SOLL)
    if erstmals:
        yield Absatz(f"{w.anzahl(erstmals, 'answer')} that had no soll now got a verdict.")
    if uebrige := ergebnis.gespeichert - erstmals:
        yield Absatz(f"{w.von(ergebnis.geaendert - erstmals, uebrige)} stored verdicts changed.")
    if ergebnis.geaendert:
        yield uebergangstabelle(ergebnis.uebergaenge, "lines")
        reihen = [
            [ansicht.name(u.fall), u.alt, f"-> {u.neu}", _ort(u)] for u in ergebnis.umwertungen
        ]
        yield Tabelle(["Case", "was", "is now", "line"], reihen, links=3)
        yield from w.weitere(ergebnis.geaendert, len(reihen))
