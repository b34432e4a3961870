"""The commands that accept what a gate has failed on, or find its cause, ready to be copied."""

import shlex
from collections.abc import Iterator

from analyse.auswertung.fallnamen import fallnamen
from analyse.auswertung.maengel import mit_mangel
from analyse.auswertung.schranke.ergebnis import Abhilfe
from analyse.auswertung.ursachensuche.anlass import lohnt_suche
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung, Vergleich
from analyse.befehle.optionen import Laufoptionen
from analyse.begriffe import OHNE_URTEILE, Schrankenart
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import ANDERE_AUFRUFE
from analyse.protokoll.platzhalter import hat_platzhalter

_NEUE_DATEI = "faelle.yaml"


def _option(name: str, wert: str) -> list[str]:
    return [f"--{name}={wert}"] if wert.startswith("-") else [f"--{name}", wert]


def _getippte(ein: Laufoptionen) -> Iterator[str]:
    """The project's defaults apply to the next command by themselves."""
    for name in ("frei", "fehlschlag", "ignoriere", "maskiere", "stufe"):
        yield from (wort for wert in getattr(ein, name) or () for wort in _option(name, wert))
    for name in ("parser", "dialekt", "werkzeuge", "erfolg"):
        yield from _option(name, wert) if (wert := getattr(ein, name)) else ()
    yield from ["--ohne-vorgaben"] * ein.ohne_vorgaben


def _befehl(lauf: Lauf, ziel: str, ein: Laufoptionen, faelle: list[str]) -> str:
    worte = ["analyse", "faelle", lauf.angabe, "-o", ziel]
    worte += (wort for fall in faelle for wort in _option("uebernimm", fall))
    return shlex.join([*worte, *_getippte(ein)])


def ursachenbefehl(paar: Laufpaar, vergleich: Vergleich, ein: Laufoptionen) -> str | None:
    if not lohnt_suche(alt := paar.alt.lauf, neu := paar.neu.lauf, vergleich):
        return None
    url = str(neu.erste.kopf.felder.get("url"))
    url = url if url.startswith("http") and not hat_platzhalter(url) else "URL"
    faelle = _option("faelle", ein.faelle) if ein.faelle else ()
    return shlex.join(
        ["aufnahme", "ursache", alt.angabe, neu.angabe, "--url", url, *faelle, *_getippte(ein)]
    )


def _annehmbare(vergleich: Vergleich, neu: Lauf, mit_faellen: bool) -> list[str]:
    an_aufrufen = set(neu.faelle.filter(ANDERE_AUFRUFE)["fall"])
    faelle = [
        w.fall for w in vergleich.verschlechtert + vergleich.rueckfaelle if w.fall in an_aufrufen
    ]
    verbotene = set(neu.runden.filter(mit_mangel(neu.runden, "verboten"))["fall"])
    faelle = [f for f in faelle + vergleich.andere_frage_schlechter if f not in verbotene]
    namen = fallnamen([neu], faelle)
    ids = [(fall in namen and namen[fall].name) or fall for fall in faelle]
    return [fall for fall in ids if not mit_faellen or fall in neu.optionen.korrekturen]


def abhilfen(
    ergebnis: Gegenueberstellung, laeufe: list[Lauf], ein: Laufoptionen
) -> Iterator[Abhilfe]:
    """`laeufe` are the old run and each new one."""
    art, datei = ergebnis.schranke and ergebnis.schranke.art, ein.falldatei
    for vergleich, neu in zip(ergebnis.vergleiche, laeufe[1:], strict=True):
        if not ergebnis.gruende_gegen(vergleich):
            continue
        faelle = _annehmbare(vergleich, neu, bool(datei)) if art else []
        anders = (
            art is Schrankenart.VERHALTEN
            and vergleich.verhalten
            and vergleich.verhalten.signifikant
        )
        if anders or (
            art is Schrankenart.AUFRUFE and (vergleich.mit_neuen_aufrufen or vergleich.nur_neu)
        ):
            wann = f"If that is intended, let {neu.name} be the old run from now on, or keep cases"
            yield Abhilfe(wann, _befehl(neu, datei or _NEUE_DATEI, ein, faelle if datei else []))
        elif faelle:
            ort = "" if datei else ", with your file of cases as FAELLE"
            wann = f"If that is intended, accept it{ort} (--variante allows both behaviours)"
            yield Abhilfe(wann, _befehl(neu, datei or "FAELLE", ein, faelle))
        elif art not in (None, *OHNE_URTEILE) and not ergebnis.laeufe[0].bewertet:
            wann = (
                "Without a soll, use --schranke verhalten, or for stable runs --schranke aufrufe"
                ", or make cases and pass them as --faelle"
            )
            yield Abhilfe(
                wann, _befehl(laeufe[0], datei or _NEUE_DATEI, ein, ["*"] if datei else [])
            )
