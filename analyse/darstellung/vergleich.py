"""The document of `vergleich`."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import UNSET

from analyse.auswertung.bericht import Laufbericht, stufenfolge
from analyse.auswertung.fallzeilen import Stand
from analyse.auswertung.vergleich.ergebnis import (
    Aenderung,
    Aufrufpaar,
    Fallwechsel,
    Gegenueberstellung,
    Rundendiff,
    Schranke,
    Vergleich,
)
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bericht import bestaendigkeit, gespraechsverlauf, herkunft
from analyse.darstellung.bloecke import (
    Absatz,
    Ansicht,
    Befehl,
    Block,
    Daten,
    Eintrag,
    Tabelle,
    Titel,
)
from analyse.darstellung.neubewertung import uebergangstabelle
from analyse.darstellung.schlagzeile import URSACHEN, schlagzeile
from analyse.erwartung.unterschiede import pfeil

LISTEN = {
    "verschlechtert": "Worse",
    "verbessert": "Better",
    "anders_gescheitert": "Failing in both, but differently",
    "andere_aufrufe": "Other calls, without a soll",
    "neue_aufrufe": "Calls that no old round made",
}
_MAX_UNTERSCHIEDE = 6
_MAX_AUFRUFE = 12
_MAX_WORTDIFF = 600


def _maximum(lauf: Laufbericht) -> str:
    timeouts = lauf.dauer_s.timeouts
    return w.sekunden(lauf.dauer_s.max) + (
        f" + {w.anzahl(timeouts, 'timeout')}" if timeouts else ""
    )


_KENNZAHLEN: dict[str, Callable[[Laufbericht], str]] = {
    "truncations": lambda lauf: f"{lauf.schnitte.anzahl:,}",
    "format errors": lambda lauf: f"{lauf.befunde.get('formatfehler', 0):,}",
    "schema violations": lambda lauf: f"{lauf.hinweise.get('schema_verletzt', 0):,}",
    "request errors": lambda lauf: f"{lauf.anfragefehler:,}",
    "latency, median": lambda lauf: w.sekunden(lauf.dauer_s.median),
    "latency, p95": lambda lauf: w.sekunden(lauf.dauer_s.p95),
    "latency, max": _maximum,
}


def _nebeneinander(ergebnis: Gegenueberstellung, gezeigt: int | None) -> Iterator[Block]:
    laeufe, einziger = ergebnis.laeufe, ergebnis.vergleiche[0]
    quote = w.punkte(einziger.gepaart.aenderung) if einziger.gepaart else ""
    reihen = [
        ["gelungen", *(w.von(lauf.gelungen, lauf.bewertet) for lauf in laeufe), ""],
        ["rate", *(w.prozent(lauf.quote) for lauf in laeufe), quote],
    ]
    stufen = sorted({stufe for lauf in laeufe for stufe in lauf.stufen}, key=stufenfolge)
    hoechstens = gezeigt and 3 * gezeigt
    for stufe in stufen[:hoechstens] if stufen != [""] else ():
        zellen = (lauf.stufen.get(stufe) for lauf in laeufe)
        paar = einziger.stufen.get(stufe)
        staende = (w.von(s.gelungen, s.bewertet) if s else "-" for s in zellen)
        reihen.append([f"  {stufe or '-'}", *staende, w.punkte(paar.aenderung) if paar else ""])
    for name, zelle in _KENNZAHLEN.items():
        faktor = einziger.latenzfaktor if name.endswith("median") else None
        reihen.append([name, *map(zelle, laeufe), f"x{faktor:.2f}" if faktor else ""])
    kopf = ["", *(lauf.name for lauf in laeufe), "paired change"]
    bis = None if len(laeufe) == 2 else -1
    yield Tabelle(kopf[:bis], [reihe[:bis] for reihe in reihen])
    yield from w.weitere(len(stufen), hoechstens)


def _aenderung(aenderung: Aenderung, ansicht: Ansicht) -> Eintrag:
    kopf, ganz = (
        f"{'tool ' if aenderung.bereich == 'werkzeug' else ''}{aenderung.name}",
        ansicht.alle,
    )
    if aenderung.bereich in ("frage", "soll"):
        was, von, fall = kopf.partition(" of ")
        kopf = was + von + ansicht.name(fall)
    weitere = f" (one of {aenderung.varianten:,} such changes)" if aenderung.varianten > 1 else ""
    if aenderung.alt is UNSET and aenderung.neu is UNSET:
        return Eintrag(kopf + weitere)
    zeile = aenderung.wortdiff or pfeil(aenderung.alt, aenderung.neu, ganz)
    if not ganz and len(zeile) > _MAX_WORTDIFF:
        zeile = (
            f"{zeile[:_MAX_WORTDIFF]} ... ({len(zeile) - _MAX_WORTDIFF:,} more characters; --alle)"
        )
    return Eintrag(f"{kopf}{weitere}:", (zeile,))


def _stand(stand: Stand) -> str:
    return f"{stand.befund} {stand.gelungen}/{stand.runden}" if stand.runden > 1 else stand.befund


def _aufrufpaar(paar: Aufrufpaar) -> str:
    alt, neu = ("-" if zug is None else str(zug) for zug in (paar.zug_alt, paar.zug_neu))
    anders = "" if paar.gleich or "-" in (alt, neu) else ", other arguments"
    return f"{paar.name} ({alt} -> {neu}{anders})"


def _gespraech(diff: Rundendiff, ganz: bool) -> list[str]:
    ort = (
        str(diff.zug_neu)
        if diff.zug_alt == diff.zug_neu
        else f"{diff.zug_alt} (old), {diff.zug_neu} (new)"
    )
    zeilen = [f"they part at step {ort}; {w.aufwand(diff.aufwand_alt, diff.aufwand_neu)}"]
    if aufrufe := diff.aufrufe if ganz else diff.aufrufe[:_MAX_AUFRUFE]:
        rest = f" and {n:,} more" if (n := len(diff.aufrufe) - len(aufrufe)) else ""
        zeilen.append(f"counted calls, by step: {', '.join(map(_aufrufpaar, aufrufe))}{rest}")
    return zeilen


def fallwechsel(wechsel: Fallwechsel, ansicht: Ansicht) -> Eintrag:
    ganz = ansicht.alle
    stufe = f" ({wechsel.stufe})" if wechsel.stufe else ""
    ursache = f", cause: {URSACHEN[wechsel.ursache]}" if wechsel.ursache else ""
    zeilen = [u.als_text(ganz) for u in wechsel.unterschiede or ()]
    if not ganz and len(zeilen) > _MAX_UNTERSCHIEDE:
        zeilen[_MAX_UNTERSCHIEDE:] = [f"... and {len(zeilen) - _MAX_UNTERSCHIEDE} more"]
    belegt = ", beyond noise" if wechsel.belegt else ""
    staende = f"{_stand(wechsel.alt)} -> {_stand(wechsel.neu)}"
    zeilen += _gespraech(wechsel.gespraech, ganz) if wechsel.gespraech else ()
    return Eintrag(
        f"{ansicht.name(wechsel.fall)}{stufe}: {staende}{ursache}{belegt}", tuple(zeilen)
    )


def verluste(vergleich: Vergleich) -> dict[str, list[str]]:
    """Beside the worse cases, those in which the new run has less than the old."""
    return {
        f"Only in {vergleich.alt}": vergleich.nur_alt,
        "Lost to request errors or a missing soll": vergleich.ausgefallen,
        "Worse, and with a changed question": vergleich.andere_frage_schlechter,
        "Worse as delivered, since the server left their calls as text": vergleich.durch_server,
        "With fewer rounds than the others": vergleich.luecken.runden,
        f"Breaking off where {vergleich.alt} went on": vergleich.luecken.zuege,
        "With a step that lost its soll": vergleich.luecken.soll,
        "With more rounds that got no answer": vergleich.luecken.antworten,
    }


def _ungepaarte_faelle(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    listen: list[tuple[str, Sequence[str]]] = [
        *verluste(vergleich).items(),
        (f"Only in {vergleich.neu}", vergleich.nur_neu),
        ("Left out, since their question changed", vergleich.andere_frage),
        ("With a changed soll", vergleich.anderes_soll),
    ]
    if vergleich.gepaart:
        listen.append((f"Without an answer or a soll in {vergleich.alt}", vergleich.ungewertet))
    if any(faelle for _, faelle in listen):
        yield Titel("Cases to be aware of")
    for titel, faelle in listen:
        if faelle:
            yield Absatz(f"{titel} ({len(faelle):,}): {w.namen(faelle, ansicht)}.")


def _im_einzelnen(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    gezeigt = ansicht.gezeigt
    if vergleich.aenderungen:
        yield Titel(f"What was changed ({len(vergleich.aenderungen):,})")
        yield from (_aenderung(a, ansicht) for a in vergleich.aenderungen[:gezeigt])
        yield from w.weitere(len(vergleich.aenderungen), gezeigt)
    if vergleich.uebergaenge:
        yield uebergangstabelle(vergleich.uebergaenge[:gezeigt], "rounds")
        yield from w.weitere(len(vergleich.uebergaenge), gezeigt)
    for feld, titel in LISTEN.items():
        # The gate's list says the same, and more strictly.
        doppelt = feld == "andere_aufrufe" and vergleich.neue_aufrufe
        if (liste := getattr(vergleich, feld)) and not doppelt:
            yield Titel(f"{titel} ({len(liste):,})")
            yield from (fallwechsel(wechsel, ansicht) for wechsel in liste[:gezeigt])
            yield from w.weitere(len(liste), gezeigt)
    if vergleich.maengel:
        reihen = [
            [Daten(w.mangel(m)), "{:,} -> {:,}".format(*m.anzahlen)]
            for m in vergleich.maengel[:gezeigt]
        ]
        yield Tabelle(["Failures in shared cases", "rounds"], reihen)
        yield from w.weitere(len(vergleich.maengel), gezeigt)
    yield from _ungepaarte_faelle(vergleich, ansicht)


def _faktoren(vergleich: Vergleich) -> Iterator[Block]:
    faktoren = {"latency": vergleich.latenzfaktor, "output tokens": vergleich.tokenfaktor}
    if teile := [f"{name} x{faktor:.2f}" for name, faktor in faktoren.items() if faktor]:
        yield Absatz(f"In the median case, {vergleich.neu} has {' and '.join(teile)}.")


def schrankensatz(schranke: Schranke) -> Absatz:
    urteil = "passed" if schranke.bestanden else f"failed. {'; '.join(schranke.gruende)}"
    text = f"Gate {urteil}. Checked: {schranke.geprueft}."
    return Absatz(text, "gut" if schranke.bestanden else "schlecht", am_stueck=True)


def schrankenbloecke(schranke: Schranke) -> Iterator[Block]:
    yield from (Befehl(abhilfe.wann, abhilfe.befehl) for abhilfe in schranke.abhilfen)
    yield schrankensatz(schranke)


def dokument(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    gezeigt = ansicht.gezeigt
    laeufe, mehrere = ergebnis.laeufe, len(ergebnis.vergleiche) > 1
    schranke = list(schrankenbloecke(ergebnis.schranke)) if ergebnis.schranke else []
    # A comment is read from the top, and a log from its end.
    yield from reversed(schranke) if ansicht.format == "markdown" else ()
    for lauf, vergleich in zip(laeufe[1:], ergebnis.vergleiche, strict=True):
        yield from schlagzeile(laeufe[0], lauf, vergleich)
    for lauf in laeufe:
        yield from w.regelsatz(lauf.name, lauf.regeln)
    yield from schranke[-1:] if ansicht.ist_seite else ()
    yield from _nebeneinander(ergebnis, gezeigt)
    for vergleich in ergebnis.vergleiche:
        if mehrere:
            yield Titel(f"=== {vergleich.alt} -> {vergleich.neu} ===")
        yield from _im_einzelnen(vergleich, ansicht)
    notizen = [block for vergleich in ergebnis.vergleiche for block in _faktoren(vergleich)]
    notizen += (block for lauf in laeufe for block in bestaendigkeit(lauf, ansicht))
    notizen += (block for lauf in laeufe for block in gespraechsverlauf(lauf))
    notizen += (block for lauf in laeufe for block in herkunft(lauf))
    yield from [Titel("Notes"), *notizen] if notizen else ()
    if ansicht.ist_seite and ergebnis.histogramm:
        yield from (Titel("Latency"), ergebnis.histogramm)
    yield from schranke if ansicht.format == "text" else ()
