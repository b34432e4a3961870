"""Names for the cases that a result shows, and the way back from such a name to its case."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

import polars as pl

from analyse.fehler import Eingabefehler
from analyse.laeufe.fallname import Fallname, fallname, ist_hash, zitiert
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import EIGENE
from analyse.protokoll.fallkennung import fallkennung
from analyse.schnittstellen.lesen.anfrage import gespraech

_MAX_VORSCHLAGSSUCHE = 5000


def _eigene_zeilen(lauf: Lauf, faelle: Sequence[str]) -> pl.DataFrame:
    """In the order of their steps. A sub-agent is not asked the case's question."""
    zeilen = lauf.antworten.select("fall", "zug", "unterzug", "position")
    zeilen = zeilen.filter(pl.col("fall").is_in(faelle))
    return zeilen.filter(EIGENE | ~EIGENE.any().over("fall")).sort("zug", "position")


def fallnamen(laeufe: Sequence[Lauf], faelle: Iterable[str]) -> dict[str, Fallname]:
    """Only for ids that are hashes."""
    gesuchte, namen = list(filter(ist_hash, dict.fromkeys(faelle))), dict[str, Fallname]()
    for lauf in laeufe:
        if not (offene := [fall for fall in gesuchte if fall not in namen]):
            break
        erste = _eigene_zeilen(lauf, offene).unique("fall", keep="first").sort("position")
        for fall, zeile in zip(erste["fall"], lauf.quelle.zeilen(erste["position"]), strict=True):
            namen[fall] = fallname(zeile, lauf.optionen)
    return {fall: namen[fall] for fall in gesuchte if fall in namen}


def _fragen_je_id(lauf: Lauf) -> Iterator[tuple[str, list[str]]]:
    yield from ((k.name, k.gefragt) for k in lauf.optionen.korrekturen.values() if k.name)
    zeilen = _eigene_zeilen(lauf, [f for f in lauf.antworten["fall"].unique() if not ist_hash(f)])
    # A chat's last line has all its questions, unless its history was trimmed or handed over.
    erste, letzte = (set(zeilen.unique("fall", keep=k)["position"]) for k in ("first", "last"))
    positionen = sorted(erste | letzte)
    for position, zeile in zip(positionen, lauf.quelle.zeilen(positionen), strict=True):
        anfrage = zeile.anfrage
        fragen = [*gespraech(anfrage.koerper).fragen, *filter(None, [anfrage.frage])]
        # The id of a chat that broke off may quote a message that was never sent.
        abgebrochen = position in letzte and len(fragen) < (zeile.erwartung.fragen or 0)
        yield zeile.fall, [zeile.fall] if abgebrochen else fragen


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
