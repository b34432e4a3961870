"""The documents of `bericht` and `latenz`."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from analyse.auswertung.bericht import Bericht, Laufbericht
from analyse.auswertung.fallzeilen import Fallzeile
from analyse.auswertung.latenz import Latenz
from analyse.auswertung.schnitte import Schnitte
from analyse.darstellung import kennzahlen
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Daten, Eintrag, Tabelle, Titel, Ton
from analyse.darstellung.einzelfall import kurze_gruende
from analyse.darstellung.rat import ratschlaege
from analyse.darstellung.schranke import faelle_je_grund, schrankensatz
from analyse.darstellung.sprache import FACHLICH
from analyse.erwartung.erfolg import GELUNGEN
from analyse.erwartung.wertdiff import werttext
from analyse.urteil.befund import NATIV

_MIN_RAT = 3
_ANGEFRAGTE = 10
_ORTE = {
    "denken": "in reasoning",
    "aufruf": "in a call",
    "worte": "in words",
    "unbekannt": "before any visible output",
}


def _neu_beurteilt(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Block]:
    """A verdict that follows from a new `soll` is no sign that the reading has changed."""
    satz = partial(ansicht.sprache, name=lauf.name)
    if erstmals := lauf.erstmals_mit_soll:
        yield Absatz(satz("{name}: {n:#answer} without {a soll} got one.", n=erstmals), "leise")
    if anderes := lauf.mit_anderem_soll:
        yield Absatz(satz("{name}: another {soll} changed the verdict on {n:#answer}.", n=anderes))
    geaendert = lauf.neu_beurteilt - erstmals - anderes
    if geaendert or not (ansicht.knapp or erstmals or anderes):
        anteil = w.von(geaendert, lauf.gespeichert)
        ton: Ton = "normal" if geaendert else "leise"
        yield Absatz(f"{lauf.name}: judged afresh, which changed {anteil} stored verdicts.", ton)


def massstab(lauf: Laufbericht) -> Iterator[Absatz]:
    """Whose verdicts they are, if not ours."""
    if not (lauf.ausgaenge or lauf.ohne_ausgang):
        return
    satz = FACHLICH(
        "{name}: its log's own outcome{felder:? ({felder})} decides {runden} rounds"
        "{ohne:?; without it, and so without a verdict: {ohne:,}}.",
        name=lauf.name,
        felder=", ".join(feld for feld in lauf.ausgaenge if feld != GELUNGEN),
        runden=w.von(sum(lauf.ausgaenge.values()), lauf.runden),
        ohne=lauf.ohne_ausgang,
    )
    yield Absatz(satz, "schlecht" if lauf.ohne_ausgang else "normal")


def herkunft(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Block]:
    """Notes on where a run's verdicts come from, and on what is missing from it."""
    name = lauf.name
    if lauf.uebersprungen:
        zeilen = w.anzahl(lauf.uebersprungen, "unreadable line")
        yield Absatz(f"{name}: {zeilen} skipped in {lauf.datei}.", "schlecht")
    if lauf.wie_gespeichert:
        frisch = lauf.zeilen - lauf.gespeichert
        rest = f"; {w.anzahl(frisch, 'line')} without one judged afresh" if frisch else ""
        yield Absatz(f"{name}: stored verdicts{rest}.", "leise")
    elif lauf.gespeichert:
        yield from _neu_beurteilt(lauf, ansicht)
    if quelle := lauf.veroeffentlicht:
        gleiche = w.von(quelle.gleich, quelle.runden)
        yield Absatz(f"{name}: agrees with the published verdict in {gleiche} rounds.")
    for parser in lauf.parser:
        gelesen = w.anzahl(lauf.dialekte.get(parser, 0), "answer")
        yield Absatz(f"{name}: the parser {parser} read {gelesen}; that reading stands.")


def fehlende_runden(lauf: Laufbericht) -> Iterator[Block]:
    if lauf.verloren:
        yield Absatz(
            f"{lauf.name} is incomplete: its recorder could not write all lines.", "schlecht"
        )
    if lauf.geplant and lauf.fehlende_runden:
        fehlende = w.von(lauf.fehlende_runden, lauf.geplant)
        yield Absatz(
            f"{lauf.name} is incomplete: {fehlende} planned rounds are missing.", "schlecht"
        )


def unfertige(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Absatz]:
    if not (offene := lauf.ohne_ergebnis):
        return
    alle = lauf.bewertet + offene.bewertet or 1
    satz = FACHLICH(
        "{name}: {runden} rounds are unfinished, such as {fall}"
        "{aufruf:?, which has no recorded result for {aufruf}}."
        "{bewertet:? The rate leaves them out; with them it would be {unten} to {oben}.}",
        name=lauf.name,
        runden=w.von(offene.runden, lauf.runden),
        fall=ansicht.name(offene.faelle[0]),
        aufruf=offene.aufruf and f"{offene.aufruf.name} {werttext(offene.aufruf.arguments)}",
        bewertet=offene.bewertet,
        unten=w.prozent(lauf.gelungen / alle),
        oben=w.prozent((lauf.gelungen + offene.bewertet) / alle),
    )
    yield Absatz(satz, "schlecht")


def _quote(lauf: Laufbericht) -> str:
    if lauf.intervall:
        unten, oben = map(w.prozent, lauf.intervall)
        quote = f"{w.von(lauf.gelungen, lauf.bewertet)} gelungen, {w.prozent(lauf.quote)}"
        offene = f"; {lauf.unfertig:,} unfinished" if lauf.unfertig else ""
        return f"{lauf.name}: {quote} (95 % interval {unten} to {oben}){offene}"
    if lauf.ohne_ergebnis and lauf.ohne_ergebnis.bewertet:
        return f"{lauf.name}: no round with a soll is finished, so there is no rate"
    return f"{lauf.name}: no line has a soll, so there is no rate (--faelle)"


def _kopf(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Block]:
    yield Absatz(_quote(lauf), "stark")
    fehler = f", with {w.anzahl(lauf.ohne_antwort, 'request error')}" if lauf.ohne_antwort else ""
    umfang = f"{w.anzahl(lauf.faelle, 'case')}, {w.anzahl(lauf.runden, 'round')}{fehler}"
    yield Absatz(f"{umfang}; {w.anzahl(lauf.zeilen, 'line')} of {lauf.datei}.")
    yield from massstab(lauf)
    yield from fehlende_runden(lauf)
    yield from unfertige(lauf, ansicht)
    yield from w.regelsatz(lauf.name, lauf.regeln)
    yield from herkunft(lauf, ansicht)


def _tabellen(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Block]:
    if list(lauf.stufen) != [""]:
        hoechstens = ansicht.gezeigte_stufen
        reihen = [
            [name or "-", w.von(s.gelungen, s.bewertet), w.prozent(s.quote), w.sekunden(s.median_s)]
            for name, s in list(lauf.stufen.items())[:hoechstens]
        ]
        yield Tabelle(["Stage", "gelungen", "rate", "median"], reihen)
        yield from w.weitere(len(lauf.stufen), hoechstens, "stage")
    befunde = kennzahlen.befunde(lauf)
    if ansicht.knapp:
        yield Absatz(f"Rounds by verdict: {kennzahlen.aufgereiht(befunde)}.")
    else:
        yield Tabelle(["Verdict", "rounds"], [[zahl.name, zahl.text] for zahl in befunde])


def zu_den_schnitten(schnitte: Schnitte) -> Iterator[Block]:
    if not schnitte.anzahl:
        return
    orte = ", ".join(f"{n:,} {_ORTE[ort]}" for ort, n in schnitte.orte.items())
    yield Absatz(
        f"{w.anzahl(schnitte.anzahl, 'truncation')}: {schnitte.gemeldet:,} stated by the server, "
        f"{schnitte.vermutet:,} inferred from the token count. They fell: {orte}."
    )
    if anzahl := schnitte.wie_formatfehler:
        yield Absatz(f"Apparent format errors that were really truncations: {anzahl:,}.")
    if schnitte.schon_falsch:
        offene = schnitte.zu_gewinnen
        yield Absatz(
            f"Already wrong before the cut: {schnitte.schon_falsch:,}, so a higher limit can win "
            f"{f'at most {offene:,}' if offene else 'none'}."
        )
    grenzen = schnitte.tokengrenzen
    grenze = (
        f"{grenzen[0]:,}" + (f" to {grenzen[-1]:,}" if grenzen[1:] else "")
        if grenzen
        else "unknown"
    )
    if schnitte.tokens_median is not None:
        bedarf = f"a median of {schnitte.tokens_median:g} tokens, at most {schnitte.tokens_max:,}"
        yield Absatz(f"Token limit {grenze}; finished answers needed {bedarf}.")
    elif grenzen:
        yield Absatz(f"Token limit {grenze}; no finished answer has a token count.")


def bestaendigkeit(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Block]:
    if lauf.pass_k and (lauf.wackelnd or not ansicht.knapp):
        werte = ", ".join(f"pass^{k} {w.prozent(wert)}" for k, wert in lauf.pass_k.items())
        yield Absatz(f"Chance that k tries of {lauf.name} all succeed: {werte}.")
    if lauf.wackelnd:
        yield Absatz(f"Flaky in {lauf.name}: {w.namen(lauf.wackelnd, ansicht)}.")


def gespraechsverlauf(lauf: Laufbericht) -> Iterator[Block]:
    if not (gespraeche := lauf.gespraeche):
        return
    if gespraeche.ueberwunden:
        antworten = w.anzahl(gespraeche.ueberwunden, "broken answer")
        yield Absatz(
            f"{lauf.name}: conversations went on after {antworten}, which no verdict shows."
        )
    if gespraeche.offen:
        offene = w.von(gespraeche.offen, gespraeche.runden)
        yield Absatz(f"{lauf.name}: in {offene} conversations the last call has no result.")


def _lauf(lauf: Laufbericht, ansicht: Ansicht) -> Iterator[Block]:
    gezeigt = ansicht.gezeigt
    yield from _kopf(lauf, ansicht)
    if lauf.gespraeche and lauf.gespraeche.mittel.zuege is not None:
        yield Absatz(f"Mean per conversation: {w.aufwand(lauf.gespraeche.mittel)}.")
    if summen := kennzahlen.summensatz(lauf):
        yield Absatz(summen)
    yield from gespraechsverlauf(lauf)
    yield from _tabellen(lauf, ansicht)
    yield from zu_den_schnitten(lauf.schnitte)
    weitere = [zahl for zahl in kennzahlen.betrieb(lauf) if zahl.wert and not zahl.erzaehlt]
    for titel, zahlen in (("Figures", weitere), ("Hints", kennzahlen.hinweise(lauf))):
        if zahlen:
            yield Absatz(f"{titel}: {kennzahlen.aufgereiht(zahlen)}.")
    if lauf.dialekte and not (ansicht.knapp and list(lauf.dialekte) == [NATIV]):
        yield Absatz(f"Calls were written as: {w.aufzaehlung(lauf.dialekte)}.")
    yield from bestaendigkeit(lauf, ansicht)
    # Where room is short, the advice names the same faults.
    if lauf.maengel and not (lauf.rat and gezeigt and gezeigt < 10):
        reihen = [[Daten(zahl.name), zahl.text] for zahl in kennzahlen.maengel(lauf)[:gezeigt]]
        yield Tabelle(["What fails most", "rounds"], reihen)
        yield from w.weitere(len(lauf.maengel), gezeigt)


def _latenz(bericht: Bericht) -> Iterator[Block]:
    if not any(lauf.dauer_s.anzahl or lauf.dauer_s.timeouts for lauf in bericht.laeufe):
        return
    yield Titel("Latency")
    for lauf in bericht.laeufe:
        if spanne := lauf.dauer_s.spanne:
            yield Absatz(f"{lauf.name}: the slowest answer took {spanne:.1f} times the fastest.")
        if lauf.erstes_token_s.anzahl:
            yield Absatz(f"{lauf.name}, first token: {w.latenzsatz(lauf.erstes_token_s)}.")
        if not bericht.histogramm:
            yield Absatz(f"{lauf.name}: {w.latenzsatz(lauf.dauer_s)}.")
    if bericht.histogramm:
        yield bericht.histogramm


def latenzdokument(latenz: Latenz, _: Ansicht) -> Iterator[Block]:
    if latenz.groesse == "erstes_token_s":
        yield Titel("Time to the first token")
    yield latenz.histogramm


def _faelle(faelle: Sequence[Fallzeile], ansicht: Ansicht) -> Iterator[Block]:
    gezeigt = ansicht.gezeigt
    yield Titel(f"Cases ({len(faelle):,})")
    for fall in faelle[:gezeigt]:
        befunde = ", ".join(stand.befund if stand else "-" for stand in fall.staende)
        gruende = [zeile for e in fall.einzelheiten if e for zeile in kurze_gruende(e)]
        yield Eintrag(f"{ansicht.name(fall.fall)}: {befunde}", tuple(gruende))
    yield from w.weitere(len(faelle), gezeigt)


def dokument(bericht: Bericht, ansicht: Ansicht) -> Iterator[Block]:
    """A comment is read from the top, and a terminal or a log from its end."""
    gruende, urteil = [], []
    if schranke := bericht.schranke:
        saetze = enumerate(faelle_je_grund(schranke, ansicht))
        gruende = [Absatz(satz, "schlecht", abgesetzt=not nummer) for nummer, satz in saetze]
        urteil = [schrankensatz(schranke)]
    if ansicht.format != "text":
        yield from (*urteil, *gruende)
    for nummer, lauf in enumerate(bericht.laeufe):
        if nummer:
            yield Titel(f"Run {nummer + 1}")
        yield from _lauf(lauf, ansicht)
    yield from _latenz(bericht)
    for lauf in bericht.laeufe:
        yield from ratschlaege(lauf, ansicht, ansicht.gezeigt and max(ansicht.gezeigt, _MIN_RAT))
    if bericht.falltabelle:
        # They were asked for or fail a gate, so they do not give way to the screen.
        yield from _faelle(bericht.falltabelle, replace(ansicht, eintraege=_ANGEFRAGTE))
    if ansicht.format == "text":
        yield from gruende
        for nummer, lauf in enumerate(bericht.laeufe):
            yield Absatz(_quote(lauf), "stark", abgesetzt=not nummer)
        yield from urteil
