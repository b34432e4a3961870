"""The lists of cases in a comparison. On one screen, like cases share an entry."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from analyse.auswertung.vergleich.ergebnis import (
    Aufrufpaar,
    Einigkeit,
    Fallwechsel,
    Rundendiff,
    Vergleich,
)
from analyse.auswertung.vergleich.wechsel import MIN_WORTDIFFS
from analyse.begriffe import Befund
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Eintrag, Titel
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.darstellung.vergleich.eingriffe import gekuerzt, ursache
from analyse.erwartung.wertdiff import Unterschied

LISTEN = {
    "verschlechtert": "Worse",
    "rueckfaelle": "Worse than they once were",
    "neue_aufrufe": "Calls that no old round made",
    "verbessert": "Better",
    "anders_gescheitert": "Failing in both, but differently",
    "andere_aufrufe": "Other calls",
    "andere_worte": "Other last words",
}
_DRINGENDE = ("verschlechtert", "rueckfaelle", "neue_aufrufe", "andere_aufrufe")
_MAX_UNTERSCHIEDE = 6
_MAX_AUFRUFE = 12


def im_rauschen(vergleich: Vergleich) -> bool:
    test = vergleich.verhalten
    return test is not None and not (test.signifikant or test.zu_wenige or vergleich.ohne_ergebnis)


def listentitel(feld: str, vergleich: Vergleich) -> str:
    """An agent that samples differs from itself in many single cases."""
    test = vergleich.verhalten
    if feld not in ("andere_aufrufe", "andere_worte") or not test or test.zu_wenige:
        return LISTEN[feld]
    return f"Examples of {LISTEN[feld].lower()}{', within noise' if im_rauschen(vergleich) else ''}"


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


def _diffzeilen(unterschiede: Sequence[Unterschied] | None, ansicht: Ansicht) -> list[str]:
    zeilen = [u.als_text(ansicht.alle) for u in unterschiede or ()]
    hoechstens = min(ansicht.eintraege, _MAX_UNTERSCHIEDE)
    if not ansicht.alle and len(zeilen) > hoechstens + 1:
        zeilen[hoechstens:] = [f"... and {len(zeilen) - hoechstens} more"]
    return zeilen


def _in_beiden_gescheitert(wechsel: Fallwechsel) -> bool:
    return all(stand.runden and not stand.gelungen for stand in (wechsel.alt, wechsel.neu))


def _ohne_urteile(wechsel: Fallwechsel) -> bool:
    return wechsel.alt.befund == wechsel.neu.befund == Befund.OHNE_SOLL


def _gezeigte_unterschiede(wechsel: Fallwechsel) -> list[Unterschied] | None:
    """Between two failures, what is still wrong matters more than what changed."""
    noch_falsch = _in_beiden_gescheitert(wechsel) and wechsel.noch_falsch is not None
    return wechsel.noch_falsch if noch_falsch else wechsel.unterschiede


def _befunde(wechsel: Fallwechsel) -> str:
    alt, neu = wechsel.alt.befund, wechsel.neu.befund
    return f"still {neu}" if alt == neu and _in_beiden_gescheitert(wechsel) else f"{alt} -> {neu}"


def _wie(wechsel: Fallwechsel, vergleich: Vergleich, staende: str, ansicht: Ansicht) -> str:
    grund = f", cause: {ursache(wechsel.ursache, vergleich)}" if wechsel.ursache else ""
    if ansicht.knapp and wechsel.ursache == "modell" and not vergleich.ursachen["limit"]:
        grund = ""  # the headline names it, and no other
    if vergleich.wie_zuvor and wechsel.ursache == "modell" and not vergleich.eingriffe:
        grund = ""  # nothing was changed, so it may well be noise
    return f"{staende}{grund}{', beyond noise' if wechsel.belegt else ''}"


def fallwechsel(wechsel: Fallwechsel, vergleich: Vergleich, ansicht: Ansicht) -> Eintrag:
    stufe = f" ({wechsel.stufe})" if wechsel.stufe else ""
    staende = f"{w.stand(wechsel.alt)} -> {w.stand(wechsel.neu)}"
    if _in_beiden_gescheitert(wechsel):
        staende = _befunde(wechsel)
    zeilen = _diffzeilen(_gezeigte_unterschiede(wechsel), ansicht)
    if wechsel.gespraech and (not ansicht.knapp or ansicht.eintraege > 2):
        zeilen += _gespraech(wechsel.gespraech, ansicht.alle)
    kopf = f"{ansicht.name(wechsel.fall)}{stufe}"
    if not _ohne_urteile(wechsel):
        kopf += f": {_wie(wechsel, vergleich, staende, ansicht)}"
    return Eintrag(kopf, tuple(zeilen))


def _gruppen(liste: list[Fallwechsel], nach_diff: bool) -> list[list[Fallwechsel]]:
    """Cases beyond noise first, then the largest groups. By their diffs, only if all have one."""
    nach_diff &= all(_gezeigte_unterschiede(wechsel) is not None for wechsel in liste)
    gruppen: dict[object, list[Fallwechsel]] = defaultdict(list)
    for wechsel in liste:
        orte = frozenset(
            (u.pfad, u.art) for u in _gezeigte_unterschiede(wechsel) or () if nach_diff
        )
        gruppen[
            wechsel.alt.befund, wechsel.neu.befund, wechsel.ursache, wechsel.belegt, orte
        ].append(wechsel)
    return sorted(gruppen.values(), key=lambda g: (not g[0].belegt, -len(g)))


def _teils(wechsel: Fallwechsel) -> str:
    """Two verdicts of failure do not show which way a case moved."""
    alt, neu = wechsel.alt, wechsel.neu
    zuwachs = neu.gelungen * alt.runden - alt.gelungen * neu.runden
    if not zuwachs or Befund.GELUNGEN in (alt.befund, neu.befund):
        return f"{_befunde(wechsel)} in some rounds"
    return f"{_befunde(wechsel)}, failing {'less' if zuwachs > 0 else 'more'} often"


def _gruppe(gruppe: list[Fallwechsel], vergleich: Vergleich, ansicht: Ansicht) -> Eintrag:
    erster = gruppe[0]
    if len(gruppe) == 1:
        return fallwechsel(erster, vergleich, ansicht)
    staende = {f"{w.stand(wechsel.alt)} -> {w.stand(wechsel.neu)}" for wechsel in gruppe}
    alle_oder_keine = all(s.gelungen in (0, s.runden) for f in gruppe for s in (f.alt, f.neu))
    teils = staende.pop() if len(staende) == 1 else _teils(erster)
    wie = _wie(erster, vergleich, _befunde(erster) if alle_oder_keine else teils, ansicht)
    namen = w.namen([wechsel.fall for wechsel in gruppe], ansicht)
    zeilen = _diffzeilen(_gezeigte_unterschiede(erster), ansicht)
    # What a cut call became says nothing about the others.
    beispiel = [] if erster.ursache == "limit" else [f"e.g. {z}" for z in zeilen[:1]]
    wie = "" if _ohne_urteile(erster) else f", {wie}"
    return Eintrag(f"{len(gruppe):,} cases{wie}: {namen}", tuple(beispiel))


def _liste(feld: str, vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    liste: list[Fallwechsel] = getattr(vergleich, feld)
    gezeigt, gruppen = ansicht.gezeigt, [[wechsel] for wechsel in liste]
    if ansicht.knapp:
        dringend = feld in _DRINGENDE and listentitel(feld, vergleich) == LISTEN[feld]
        gezeigt = ansicht.dringende if dringend else ansicht.eintraege
        if len(liste) > gezeigt:
            gruppen = _gruppen(liste, nach_diff=feld in _DRINGENDE)
    gegen_soll = feld in ("anders_gescheitert", "rueckfaelle") and any(f.noch_falsch for f in liste)
    zusatz = "; soll -> ist" if gegen_soll else ""
    yield Titel(f"{listentitel(feld, vergleich)} ({len(liste):,}{zusatz})")
    yield from (_gruppe(gruppe, vergleich, ansicht) for gruppe in gruppen[:gezeigt])
    yield from w.weitere(len(liste), gezeigt and sum(map(len, gruppen[:gezeigt])))


def falllisten(vergleich: Vergleich, ansicht: Ansicht, *felder: str) -> Iterator[Block]:
    for feld in felder:
        # The gate's list says the same, and more strictly.
        doppelt = feld == "andere_aufrufe" and vergleich.neue_aufrufe
        if getattr(vergleich, feld) and not doppelt:
            yield from _liste(feld, vergleich, ansicht)


def andere_worte(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    if alle := vergleich.andere_worte:
        gezeigt = min(ansicht.eintraege, MIN_WORTDIFFS) if ansicht.knapp else ansicht.gezeigt
        yield Titel(f"{listentitel('andere_worte', vergleich)} ({len(alle):,})")
        for wechsel in alle[:gezeigt]:
            diff = (
                [gekuerzt(" ".join(wechsel.wortdiff.split()), ansicht)] if wechsel.wortdiff else []
            )
            yield Eintrag(ansicht.name(wechsel.fall), tuple(diff))
        yield from w.weitere(len(alle), gezeigt)


def nur_in(lauf: str) -> str:
    return f"Only in {lauf}"


def verluste(vergleich: Vergleich, sprache: Sprache = FACHLICH) -> dict[str, list[str]]:
    """Beside the worse cases, those in which the new run has less than the old."""
    verbotene: dict[str, list[str]] = defaultdict(list)
    for fall, werkzeuge in vergleich.verbotene.items():
        verbotene[f"With a new call of the forbidden {', '.join(werkzeuge)}"].append(fall)
    return {
        **verbotene,
        nur_in(vergleich.alt): vergleich.nur_alt,
        sprache("Lost to request errors or a missing {soll}"): vergleich.sonst(
            vergleich.ausgefallen
        ),
        "With an unfinished round": vergleich.ohne_ergebnis,
        "Not checkable, since they expect a redacted value": vergleich.unpruefbar,
        "Worse, and with a changed question": vergleich.andere_frage_schlechter,
        "Worse as delivered to the application": vergleich.durch_server,
        "With fewer rounds than the others": vergleich.luecken.runden,
        f"Breaking off where {vergleich.alt} went on": vergleich.luecken.zuege,
        sprache("With a step that lost its {soll}"): vergleich.luecken.soll,
        "With more rounds that got no answer": vergleich.sonst(vergleich.luecken.antworten),
    }


def nicht_verglichene(vergleich: Vergleich, sprache: Sprache = FACHLICH) -> dict[str, list[str]]:
    """Cases that are no loss, yet are not compared like for like."""
    listen = {
        nur_in(vergleich.neu): vergleich.nur_neu,
        "Left out, since their question changed": vergleich.andere_frage,
        sprache("With a changed {soll}"): vergleich.anderes_soll,
    }
    if vergleich.gepaart:
        titel = sprache("Without an answer or {a soll} in {alt}", alt=vergleich.alt)
        listen[titel] = vergleich.ungewertet
    return listen


def ungepaarte_faelle(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    listen = verluste(vergleich) | nicht_verglichene(vergleich)
    if any(listen.values()):
        yield Titel("Cases to be aware of")
    for titel, faelle in listen.items():
        if faelle:
            yield Absatz(f"{titel} ({len(faelle):,}): {w.namen(faelle, ansicht)}.")


def einige_faelle(einig: list[Einigkeit], ansicht: Ansicht) -> Iterator[Block]:
    if not einig:
        return
    if all(eintrag.modelle > 1 for eintrag in einig):
        yield Titel(f"Is the soll wrong? Runs agree on another answer ({len(einig):,})")
    else:
        yield Titel(f"The same other answer in runs that may be of one model ({len(einig):,})")
    if ansicht.knapp:
        yield Eintrag(w.namen([eintrag.fall for eintrag in einig], ansicht))
        return
    for eintrag in einig[: ansicht.gezeigt]:
        kopf = f"{ansicht.name(eintrag.fall)}, in {', '.join(eintrag.laeufe)} (soll -> ist)"
        yield Eintrag(kopf, tuple(_diffzeilen(eintrag.unterschiede, ansicht)))
    yield from w.weitere(len(einig), ansicht.gezeigt)
