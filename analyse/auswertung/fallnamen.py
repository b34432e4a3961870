"""Names for the cases that a result shows, and the way back from such a name to its case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import chain, islice

import polars as pl
from msgspec.structs import replace

from analyse.erwartung.muster import maskiere
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import ohne_geheimes
from analyse.laeufe.fallname import Fallname, fallname, ist_hash, zitiert
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import EIGENE
from analyse.protokoll.fallkennung import fallkennung, ist_abgeleitet
from analyse.protokoll.zeile import Zeile
from analyse.runden.rahmen import rahmen_von
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.schnittstellen.lesen.angebot import angebot_in

_MAX_VORSCHLAGSSUCHE = 5000
_MAX_MERKMALE = 4


def _erste_zeilen(lauf: Lauf, faelle: Iterable[str]) -> Iterator[Zeile]:
    """Of each case, its first own step."""
    zeilen = lauf.antworten.select("fall", "zug", "unterzug", "position")
    zeilen = zeilen.filter(pl.col("fall").is_in(list(faelle))).sort(~EIGENE, "zug", "position")
    return lauf.quelle.zeilen(zeilen.unique("fall", keep="first")["position"].sort())


def _frage(zeile: Zeile, lauf: Lauf) -> str:
    """As the joiner compares it."""
    fragen = gespraech(zeile.anfrage.koerper).fragen
    return fallkennung(maskiere(fragen, lauf.optionen.regeln.maskiere))


def _merkmale(zeile: Zeile, lauf: Lauf) -> list[str]:
    auftakt = ohne_geheimes(gespraech(zeile.anfrage.koerper).auftakt)
    worte = re.findall(r"[\w-]+", rahmen_von(auftakt, (), lauf.optionen.regeln.maskiere).auftakt)
    werkzeuge = angebot_in(zeile.anfrage.koerper)
    return list(dict.fromkeys([*worte, *(werkzeuge.funktionen if werkzeuge else ())]))


def _mit_rollen(namen: dict[str, Fallname], lauf: Lauf, fragen: set[str]) -> dict[str, Fallname]:
    """What tells apart the run's cases that ask one of these questions."""
    gruppen: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for zeile in _erste_zeilen(lauf, filter(ist_abgeleitet, lauf.antworten["fall"].unique())):
        if (frage := _frage(zeile, lauf)) in fragen:
            gruppen[frage][zeile.fall] = _merkmale(zeile, lauf)
    for gruppe in gruppen.values():
        anzahl = Counter(chain(*gruppe.values()))
        for fall in gruppe.keys() & namen.keys():
            eigene = set(gruppe[fall])
            mit = [merkmal for merkmal in gruppe[fall] if anzahl[merkmal] < len(gruppe)]
            ohne = () if mit else (merkmal for merkmal in anzahl if merkmal not in eigene)
            namen[fall] = replace(
                namen[fall], mit=mit[:_MAX_MERKMALE], ohne=list(islice(ohne, _MAX_MERKMALE))
            )
    return namen


def _namen_in(lauf: Lauf, faelle: list[str]) -> dict[str, Fallname]:
    namen, geteilte = {}, set()
    for zeile in _erste_zeilen(lauf, faelle):
        namen[zeile.fall] = fallname(zeile, lauf.optionen)
        # Only an id that does not stem from the question alone is worth reading the other cases.
        fragen = gespraech(zeile.anfrage.koerper).fragen
        if fragen and ist_abgeleitet(zeile.fall) and zeile.fall != fallkennung(fragen):
            geteilte.add(_frage(zeile, lauf))
    return _mit_rollen(namen, lauf, geteilte) if geteilte else namen


def fallnamen(laeufe: Sequence[Lauf], faelle: Iterable[str]) -> dict[str, Fallname]:
    """Only for ids that are hashes."""
    gesuchte, namen = list(filter(ist_hash, dict.fromkeys(faelle))), dict[str, Fallname]()
    for lauf in laeufe:
        if offene := [fall for fall in gesuchte if fall not in namen]:
            namen |= _namen_in(lauf, offene)
    return {fall: namen[fall] for fall in gesuchte if fall in namen}


def _fragen_je_id(lauf: Lauf) -> Iterator[tuple[str, list[str]]]:
    yield from ((k.name, k.gefragt) for k in lauf.optionen.korrekturen.values() if k.name)
    laengste = lauf.antworten.select(*RUNDE, "zug").sort("zug").unique("fall", keep="last")
    lesbare = laengste.filter(
        pl.Series([not ist_hash(f) for f in laengste["fall"]], dtype=pl.Boolean)
    )
    for runde in lauf.runden_zu(lesbare, mit_texten=True):
        erste = runde.antworten[0].zeile
        fragen = [frage for schritt in runde.eigene for frage in schritt.fragen]
        # The id of a chat that broke off may quote a message that was never sent.
        fehlen = len(fragen) < (erste.erwartung.fragen or 0)
        yield runde.fall, [runde.fall] if fehlen else [*fragen, erste.anfrage.frage or ""]


def decknamen(laeufe: Sequence[Lauf]) -> dict[str, str]:
    """For each id that quotes its question, a derived one, which does not."""
    alle = (paar for lauf in laeufe for paar in _fragen_je_id(lauf))
    return {fall: fallkennung([fall]) for fall, fragen in alle if zitiert(fall, fragen)}


def _schlicht(text: str | None) -> str:
    return " ".join((text or "").split()).casefold()


def _nach_name(namen: dict[str, Fallname], angabe: str) -> list[str]:
    """As reports print a question, it has quotes, and perhaps dots for its middle."""
    gesucht = _schlicht(angabe)
    teile = [teil.strip() for teil in gesucht.strip('"').split("...")]
    fragen = {fall: _schlicht(name.frage) for fall, name in namen.items()}
    return (
        [fall for fall, name in namen.items() if name.name == angabe]
        or [fall for fall, frage in fragen.items() if frage in (gesucht, gesucht.strip('"'))]
        or [fall for fall, frage in fragen.items() if all(teil in frage for teil in teile)]
    )


def finde_fall(laeufe: Sequence[Lauf], angabe: str) -> str:
    """By its id, its name in --faelle, or its question or a part of that."""
    faelle = pl.concat([lauf.antworten["fall"] for lauf in laeufe]).unique(maintain_order=True)
    if angabe in faelle:
        return angabe
    namen, datei = fallnamen(laeufe, faelle), laeufe[0].quelle.name
    if len(gefunden := _nach_name(namen, angabe)) == 1:
        return gefunden[0]
    aehnliche = get_close_matches(angabe, faelle.head(_MAX_VORSCHLAGSSUCHE).to_list())
    beispiele = ", ".join(
        f"{fall} ({(namen[fall].name or namen[fall].frage or '')[:60]})" if fall in namen else fall
        for fall in gefunden[:5] or aehnliche or faelle.head(3)
    )
    if gefunden:
        raise Eingabefehler(f"{datei}: {len(gefunden)} cases ask {angabe}; choose one: {beispiele}")
    meldung = f"{datei}: there is no case {angabe}; it has, for example: {beispiele}"
    if any(lauf.uebersprungen for lauf in laeufe):
        meldung += ". It may be on a line that was skipped; `analyse bericht` names those."
    raise Eingabefehler(meldung)
