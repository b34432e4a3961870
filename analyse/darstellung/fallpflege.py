"""The document of `faelle`: what it changed in the file."""

from collections.abc import Iterator
from typing import Any

from analyse.auswertung.faelle.pflege import Fallpflege, Sollwechsel
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Eintrag, Titel
from analyse.erwartung.aufruftext import als_aufruftext
from analyse.erwartung.matcher import matcher_in
from analyse.jsonwerte import als_text


def _varianten(soll: Any) -> list[str]:
    art, angabe = matcher_in(soll)
    alle = angabe if art == "$eins_von" else [] if soll is None else [soll]
    return [(als_aufruftext(v) or als_text(v)) if v else "(no call)" for v in alle]


def _eintrag(wechsel: Sollwechsel) -> Eintrag:
    alte, neue = _varianten(wechsel.alt), _varianten(wechsel.neu)
    zeilen = [f"{'=' if variante in neue else '-'} {variante}" for variante in alte]
    zeilen += (f"+ {variante}" for variante in neue if variante not in alte)
    return Eintrag(wechsel.fall, tuple(zeilen))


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
            yield from map(_eintrag, liste[:gezeigt])
            yield from w.weitere(len(liste), gezeigt)
    notizen: list[Block] = [
        Absatz(f"Not accepted: {fall}, since {grund}.", "schlecht")
        for fall, grund in pflege.abgelehnt.items()
    ]
    if pflege.unveraendert:
        notizen.append(Absatz(f"Nothing to accept in: {w.namen(pflege.unveraendert, ansicht)}."))
    if pflege.ausgelassene_runden:
        notizen.append(Absatz(f"Rounds left out: {w.aufzaehlung(pflege.ausgelassene_runden)}."))
    if pflege.ohne_vorbild:
        ohne = w.namen(pflege.ohne_vorbild, ansicht)
        notizen.append(Absatz(f"Without a whole round, and so without a case: {ohne}.", "schlecht"))
    if pflege.enden_im_aufruf:
        notizen.append(
            Absatz(
                f"New cases that end in a call without a result: {pflege.enden_im_aufruf:,}. They "
                "count as whole, since the application never goes on after those tools."
            )
        )
    if pflege.gescheitert:
        faelle = [f"{ansicht.name(fall)} ({befund})" for fall, befund in pflege.gescheitert.items()]
        notizen.append(Absatz(f"{pflege.lauf} does not pass: {w.namen(faelle, ansicht)}."))
    yield from [Titel("Notes"), *notizen] if notizen else ()
