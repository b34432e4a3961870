"""The document of `faelle`: what it changed in the file."""

from collections.abc import Iterator
from typing import Any

from analyse.auswertung.faelle.annahme import varianten_in
from analyse.auswertung.faelle.beispiel import GESCHEITERT, OHNE_ERFOLG
from analyse.auswertung.faelle.pflege import Fallpflege, Sollwechsel
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Eintrag, Titel
from analyse.erwartung.aufruftext import als_aufruftext
from analyse.jsonwerte import als_text


def _varianten(soll: Any) -> list[str]:
    return [(als_aufruftext(v) or als_text(v)) if v else "(no call)" for v in varianten_in(soll)]


def _eintrag(wechsel: Sollwechsel, ansicht: Ansicht) -> Eintrag:
    alte, neue = _varianten(wechsel.alt), _varianten(wechsel.neu)
    beide = set(alte) & set(neue)
    zeilen = [f"{'=' if variante in beide else '-'} {variante}" for variante in alte]
    zeilen += (f"+ {variante}" for variante in neue if variante not in beide)
    return Eintrag(ansicht.name(wechsel.fall), tuple(zeilen))


def _notizen(pflege: Fallpflege, ansicht: Ansicht) -> Iterator[Block]:
    for fall, grund in pflege.abgelehnt.items():
        yield Absatz(f"Not accepted: {ansicht.name(fall)}, since {grund}.", "schlecht")
    if pflege.ausgelassene_runden:
        yield Absatz(f"Rounds left out: {w.aufzaehlung(pflege.ausgelassene_runden)}.")
    if GESCHEITERT in pflege.ausgelassene_runden:
        yield Absatz("With --fehlschlag, a round's other calls are taken without the failed one.")
    if OHNE_ERFOLG in pflege.ausgelassene_runden:
        yield Absatz("With --erfolg soll, rounds are taken whatever their outcome.")
    if pflege.gescheiterte_aufrufe:
        yield Absatz(f"Calls left out for failing: {w.aufzaehlung(pflege.gescheiterte_aufrufe)}.")
    if pflege.enden_im_aufruf:
        yield Absatz(
            f"New cases that end in a call without a result: {pflege.enden_im_aufruf:,}. They "
            "count as whole, since the application never goes on after those tools."
        )
    gescheiterte = [f"{ansicht.name(f)} ({befund})" for f, befund in pflege.gescheitert.items()]
    listen = {
        "Nothing to accept in": pflege.unveraendert,
        "Accepted with a call that failed, or without success": pflege.mit_gescheitertem,
        "Without a whole round, and so without a case": pflege.ohne_vorbild,
        "Questions that differ in masked text, and whose calls differ too, are one case that "
        "allows them all": pflege.zusammengelegt,
        "Cases that expect nothing until --uebernimm names them ('*' is all)": pflege.ohne_soll,
        f"{pflege.lauf} does not pass": gescheiterte,
    }
    yield from (Absatz(f"{was}: {w.namen(ids, ansicht)}.") for was, ids in listen.items() if ids)


def dokument(pflege: Fallpflege, ansicht: Ansicht) -> Iterator[Block]:
    anzahlen = f"{len(pflege.neue):,} added, {len(pflege.geaenderte):,} changed"
    yield Absatz(f"{pflege.ziel}: {w.anzahl(pflege.faelle, 'case')}, {anzahlen}", "stark")
    if pflege.regeln:
        yield Absatz(f"Rules in force, which judging needs too: {' '.join(pflege.regeln)}")
    # What was expected before is never shortened away.
    listen = (("Changed", pflege.geaenderte, None), ("Added", pflege.neue, ansicht.gezeigt))
    for titel, liste, gezeigt in listen:
        if liste:
            yield Titel(f"{titel} ({len(liste):,})")
            yield from (_eintrag(wechsel, ansicht) for wechsel in liste[:gezeigt])
            yield from w.weitere(len(liste), gezeigt)
    notizen = list(_notizen(pflege, ansicht))
    yield from [Titel("Notes"), *notizen] if notizen else ()
