"""Tools and a system prompt, from a file of their own or as a recorded run had them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from analyse.erwartung.muster import maskiere
from analyse.erwartung.wertdiff import pfeil
from analyse.fehler import Eingabefehler, warne
from analyse.jsonwerte import ist_gleich
from analyse.laeufe.auswahl import zerlege
from analyse.laeufe.fremd.saetze import ist_lauf
from analyse.protokoll.textdatei import lies_textdatei
from analyse.protokoll.werkzeuge import Werkzeuge, lies_werkzeuge
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.anfrage import lies_anfrage, prompt_von


def _nennt_lauf(angabe: str) -> bool:
    """A pipe can be read only once, so it is taken for the plain file."""
    datei = zerlege(angabe).datei
    return os.path.isdir(datei) or (os.path.isfile(datei) and ist_lauf(datei))


@contextmanager
def _je_eine_zeile(angabe: str, spalte: str) -> Iterator[Iterator[tuple[int, Zeile]]]:
    """The first line for each value of this checksum, with its number."""
    from analyse.laeufe.lader import Lader
    from analyse.laeufe.spalten import Summen

    with Lader() as lader:
        lauf = lader.lauf(angabe, zusatz=Summen)
        # What could not be read matters here, but not how the run would be judged.
        warne(*(text for text in lauf.lesewarnungen if isinstance(text, str)))
        orte = lauf.antworten.drop_nulls(spalte).unique(spalte, keep="first", maintain_order=True)
        stellen = orte.select("zeile", "position").iter_rows()
        yield ((nummer, lauf.zeile_bei(position)) for nummer, position in stellen)


def werkzeuge_von(angabe: str) -> Werkzeuge:
    if not _nennt_lauf(angabe):
        return lies_werkzeuge(angabe)
    with _je_eine_zeile(angabe, "werkzeug_summe") as zeilen:
        angebote = {n: w for n, z in zeilen if (w := lies_anfrage(z.anfrage, None).werkzeuge)}
    if not angebote:
        raise Eingabefehler(f"{angabe}: no request of this run offered tools")
    alle = Werkzeuge({})
    for nummer, angebot in angebote.items():
        for name, funktion in angebot.funktionen.items():
            if not ist_gleich(alle.funktionen.setdefault(name, funktion), funktion):
                grund = f"defines {name} otherwise than an earlier line; pass a file of tools"
                raise Eingabefehler(f"{angabe}, line {nummer}: {grund}")
    if any(len(angebot.funktionen) < len(alle.funktionen) for angebot in angebote.values()):
        warne(f"{angabe}: its requests offer different tools; all of them are taken.")
    return alle


def auftakt_von(angabe: str, masken: Sequence[str] = ()) -> str:
    """A text file loses its last line break, however an editor saved it."""
    if not _nennt_lauf(angabe):
        return lies_textdatei(angabe).text.removesuffix("\n")
    with _je_eine_zeile(angabe, "auftakt_summe") as zeilen:
        texte = {n: text for n, z in zeilen if (text := prompt_von(z.anfrage).auftakt)}
    if not (erster := next(iter(texte.values()), None)):
        raise Eingabefehler(f"{angabe}: no request of this run has a system prompt")
    for nummer, text in texte.items():
        if maskiere(text, masken) != maskiere(erster, masken):
            raise Eingabefehler(
                f"{angabe}, line {nummer}: has another system prompt than an earlier line "
                f"({pfeil(erster, text)}); mask the difference, or pass a text file"
            )
    return erster
