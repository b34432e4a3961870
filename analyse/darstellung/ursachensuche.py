"""The document of `aufnahme ursache`."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from analyse.auswertung.ursachensuche.einzelaenderung import Art
from analyse.auswertung.ursachensuche.ergebnis import Grund, Ursache, Ursachenbericht
from analyse.auswertung.ursachensuche.proben import Zaehlung
from analyse.auswertung.ursachensuche.suche import MAX_ZUSAMMEN, Phase
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Titel
from analyse.darstellung.vergleich.eingriffe import eintrag

PHASEN = {
    Phase.NACHSTELLEN: "Checking that old and new still differ",
    Phase.HALBIEREN: "Halving the changes",
    Phase.GEGENPROBE: "Checking whether other changes mend it too",
    Phase.BESTAETIGEN: "Confirming on fresh requests",
}
_ARTEN = {
    Art.MODELL: "the change of model",
    Art.PARAMETER: "this parameter",
    Art.SATZ: "this sentence",
    Art.UMSTELLUNG: "the move of this sentence",
    Art.REST: "what else differs in the request, such as messages and results,",
    Art.LEERRAUM: "the blanks between the prompt's sentences",
    Art.WERKZEUG: "this change to the list of tools",
    Art.BESCHREIBUNG: "this description",
    Art.SCHEMA: "this schema",
    Art.REIHENFOLGE: "the order of the tools",
}
_GRUENDE = {
    Grund.BEIDE_GELINGEN: "The new request succeeds today, so it was noise or the server",
    Grund.BEIDE_SCHEITERN: "The old request fails today too, so it was noise or the server",
    Grund.RAUSCHEN: "Old and new do not differ beyond noise today",
    Grund.OHNE_ANTWORT: "Some of its requests got no answer",
    Grund.VERSTREUT: f"Old and new differ, but no {MAX_ZUSAMMEN} changes or fewer were confirmed",
    Grund.OHNE_AENDERUNG: "Its requests have the same model, parameters, prompt and tools",
    Grund.NICHT_SENDBAR: "It has no pair of whole requests and answers on one interface",
    Grund.FUEHRT_AUS: "Not sent, since the provider would call an MCP server",
    Grund.FRAGLICH: "Left in question when the search was stopped",
}


def _gelungene(zaehlung: Zaehlung) -> str:
    return f"{zaehlung.gelungen:,} of {zaehlung.beantwortet:,}"


def _ursache(ursache: Ursache, von: str, ansicht: Ansicht) -> Iterator[Block]:
    was, zahlen = _ARTEN[ursache.arten[0]], "With it, {} fresh requests succeeded; without it, {}."
    if ursache.eine_genuegt:
        was = "either of these changes, which act only together,"
        zahlen = "With both, {} fresh requests succeeded; without one, {}."
    elif ursache.arten[1:]:
        was = f"these {len(ursache.arten)} changes, and only all together,"
        zahlen = "With one of them, {} fresh requests succeeded; without any, {}."
    yield Absatz(f"Undoing {was} mends {len(ursache.faelle):,} of {von}:", "stark", abgesetzt=True)
    yield from (eintrag(aenderung, ansicht) for aenderung in ursache.aenderungen)
    yield Absatz(zahlen.format(_gelungene(ursache.mit), _gelungene(ursache.ohne)))
    yield Absatz(f"Cases: {w.namen(ursache.faelle, ansicht)}.")


def dokument(bericht: Ursachenbericht, ansicht: Ansicht) -> Iterator[Block]:
    schlechtere = w.anzahl(len(bericht.faelle), "case")
    for ursache in bericht.ursachen:
        yield from _ursache(ursache, schlechtere, ansicht)
    if not bericht.ursachen:
        yield Absatz(f"No cause was confirmed for the {schlechtere} that got worse.", "stark")
    if sproede := {fall for ursache in bericht.sproede for fall in ursache.faelle}:
        yield Titel(f"Brittle ({len(sproede):,})")
        yield Absatz("Several unrelated changes each mend these cases, so none is their cause.")
        for ursache in bericht.sproede:
            *erste, letzter = (eintrag(aenderung, ansicht) for aenderung in ursache.aenderungen)
            zahlen = f"{_gelungene(ursache.mit)} -> {_gelungene(ursache.ohne)} fresh requests"
            namen = w.namen(ursache.faelle, ansicht)
            satz = f"Undone, it mends {len(ursache.faelle):,} ({zahlen}): {namen}."
            yield from (*erste, replace(letzter, saetze=(satz,)))
    if bericht.ungeklaert:
        yield Titel(f"Unexplained ({len(bericht.ungeklaert):,})")
        faelle = defaultdict(list)
        for fall, grund in bericht.ungeklaert.items():
            faelle[grund].append(fall)
        yield from (Absatz(f"{_GRUENDE[g]}: {w.namen(ids, ansicht)}.") for g, ids in faelle.items())
    if bericht.fragliche:
        yield Titel(f"Changes in question, not confirmed ({len(bericht.fragliche):,})")
        yield from (eintrag(a, ansicht) for a in bericht.fragliche[: ansicht.gezeigt])
        yield from w.weitere(len(bericht.fragliche), ansicht.gezeigt)
    frueher = f", and {bericht.wiederverwendet:,} reused" if bericht.wiederverwendet else ""
    anfragen = w.anzahl(bericht.anfragen, "request")
    yield Absatz(
        f"{bericht.alt} -> {bericht.neu}: {anfragen} sent{frueher}.", "leise", abgesetzt=True
    )
