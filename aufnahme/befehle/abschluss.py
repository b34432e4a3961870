"""What a recording command says at its end, and its exit code."""

import shlex
from collections.abc import Iterator, Sequence

import typer

from analyse.befehle.konsole import UNVOLLSTAENDIG, als_eine_zeile, gib_aus, melde
from analyse.begriffe import Befund
from analyse.erwartung.regeln import Regel
from analyse.erwartung.wertdiff import werttext
from aufnahme.schreiber import Abbruch
from aufnahme.senden.aufzeichnung import Aufzeichnung, Bilanz


def _quote(bilanz: Bilanz) -> str:
    if not bilanz.bewertet:
        return "nothing to judge"
    gelungen = bilanz.befunde[Befund.GELUNGEN]
    return f"{gelungen} of {bilanz.bewertet} gelungen ({100 * gelungen / bilanz.bewertet:.1f} %)"


def stand(aufzeichnung: Aufzeichnung) -> str:
    return als_eine_zeile(f"{aufzeichnung.kopf.tag}: {_quote(aufzeichnung.bilanz)}")


def _zusammenfassung(alle: Sequence[Aufzeichnung]) -> Iterator[str]:
    for aufzeichnung in alle:
        bilanz = aufzeichnung.bilanz
        befunde = ", ".join(f"{befund} {n}" for befund, n in bilanz.befunde.most_common())
        runden = f"{bilanz.befunde.total()} of {bilanz.geplant} rounds"
        yield f"{stand(aufzeichnung)}; {runden} recorded."
        yield f"Verdicts: {befunde or 'none'}."
        if aufruf := bilanz.unbeantworteter:
            yield f"The last call without a result: {aufruf.name} {werttext(aufruf.arguments)}"
            if not aufzeichnung.kopf.regeln.frei:
                yield "Only the lookups that --frei names get results out of the recorded order."
    if (schreiber := alle[0].schreiber).zurueckgehalten:
        yield f"No request was answered, so {schreiber.pfad} stays as it was."
    else:
        yield f"Lines added to {schreiber.pfad}: {sum(a.bilanz.neue_zeilen for a in alle)}."
    if regeln := alle[0].kopf.lauf.get("regeln"):
        worte = " ".join(str(Regel(option, m)) for option, muster in regeln.items() for m in muster)
        yield f"Rules in force, which `analyse` needs too: {worte}"


def _fehler(bilanzen: Sequence[Bilanz]) -> Iterator[str]:
    if letzte := [b.letzter_fehler for b in bilanzen if b.letzter_fehler]:
        yield f"The last request error: {als_eine_zeile(letzte[-1])[:300]}"
    if letzte := [b.letzter_werkzeugfehler for b in bilanzen if b.letzter_werkzeugfehler]:
        anzahl = sum(bilanz.werkzeugfehler for bilanz in bilanzen)
        yield (
            f"Answers stored without all their tool results: {anzahl}. "
            f"The last: {als_eine_zeile(letzte[-1])[:400]}"
        )


def schliesse_ab(
    alle: Sequence[Aufzeichnung], grund: BaseException | None, gegen: Sequence[str]
) -> None:
    """`grund` is why the recording stopped early, if it did."""
    bilanzen, fortsetzbar = [a.bilanz for a in alle], isinstance(grund, KeyboardInterrupt | Abbruch)
    if grund and not fortsetzbar and not any(b.befunde or b.neue_zeilen for b in bilanzen):
        raise grund
    if fortsetzbar:
        melde(f"error: {grund}" if isinstance(grund, Abbruch) else "Interrupted.")
    gib_aus(als_eine_zeile(zeile) + "\n" for zeile in _zusammenfassung(alle))
    for fehler in _fehler(bilanzen):
        melde(fehler)
    if (offen := sum(b.offen for b in bilanzen)) and not alle[0].schreiber.zurueckgehalten:
        melde(f"Rounds without an answer: {offen}. --fortsetzen records them.")
    if grund and not fortsetzbar:
        raise grund
    if offen or any(b.werkzeugfehler for b in bilanzen):
        raise typer.Exit(UNVOLLSTAENDIG)
    laeufe = [*gegen[:1], str(alle[0].schreiber.pfad)]
    befehl = ["analyse", "vergleich" if alle[1:] or gegen else "bericht", *laeufe, *gegen[1:]]
    melde(als_eine_zeile(f"Next: {shlex.join(befehl)}"))
