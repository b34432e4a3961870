"""Runs: one tag and one recording in one file, and how a user selects them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.fehler import Eingabefehler
from analyse.protokoll.quelle import Quelle, dateitag, oeffne, zerlege
from analyse.protokoll.zeile import lies_zeile, objekt_in
from analyse.tabelle.durchgang import Betrieb, Durchgang
from analyse.tabelle.rahmen import sammle, zaehle
from analyse.tabelle.reihe import Reihen, Spalten
from analyse.tabelle.runden import bereinige, fehlende_runden, runden_aus
from analyse.urteil.bewertung import Bewertung, bewerte
from analyse.urteil.regeln import Regeln

MAX_LAEUFE = 200


class Lesart(Struct, frozen=True):
    """Everything that decides how files become runs."""

    regeln: Regeln = Regeln()
    zusatz: Spalten | None = None
    tags: Sequence[str] = ()
    stufen: Sequence[str] = ()
    betrieb: Betrieb = Betrieb()
    streng: bool = False  # a selector that matches nothing is an error, not a warning


class Lauf(Struct, frozen=True):
    """`name` is the tag, made unique; `kopf` and `marke` are the `lauf` and `bewertung` fields."""

    name: str
    tag: str
    angabe: str  # what selects this run on a command line
    schluessel: tuple[str, str]
    quelle: Quelle
    lesart: Lesart
    zeilen: pl.DataFrame
    runden: pl.DataFrame
    uebersprungen: int
    kopf: dict[str, Any]
    marke: dict[str, Any]
    warnungen: list[str]
    geplant: int | None  # rounds, where the lines state a plan
    fehlende_runden: int

    @property
    def nur_gescheiterte(self) -> Any:
        """The verdicts by which this run was selected from another, if it was."""
        auswahl = self.kopf.get("auswahl")
        return auswahl.get("nur") if isinstance(auswahl, dict) else auswahl

    def bewertung_bei(self, position: int) -> Bewertung:
        return bewerte(lies_zeile(self.quelle.zeile_bei(position)), self.lesart.regeln)


def _warnungen(name: str, tag: str, zeilen: pl.DataFrame, runden: pl.DataFrame) -> list[str]:
    warnungen = []
    doppelte = zeilen.select("zeile", "fall", "doppelt").filter("doppelt")
    if doppelte.height:
        zeile, fall, _ = doppelte.row(0)
        warnungen.append(
            f"{name}, line {zeile}: repeats an earlier line's round of {fall}. "
            f"Each repeat counts as one more round; {tag} has {doppelte.height}."
        )
    if unfertige := zaehle(runden, pl.col("unfertig")):
        warnungen.append(
            f"{name}: dialogues of {tag} that stop early without having failed: {unfertige}. "
            "They count as request errors."
        )
    return warnungen


def _lauf(quelle: Quelle, lesart: Lesart, zeilen: pl.DataFrame, durchgang: Durchgang[Any]) -> Lauf:
    roher_tag, kennung, position = zeilen.select("tag", "lauf", "position").row(0)
    erste = lies_zeile(quelle.zeile_bei(position))
    tag = roher_tag or dateitag(quelle.name)
    zeilen = bereinige(zeilen)
    if lesart.stufen:
        zeilen = zeilen.filter(pl.col("stufe").cast(pl.String).is_in(lesart.stufen))
    runden, kopf = runden_aus(zeilen), objekt_in(erste.lauf)
    je_fall, gesamt = (
        n if type(n := kopf.get(name)) is int else 0 for name in ("runden", "geplant")
    )
    vorhanden = zaehle(runden, ~pl.col("doppelt"))
    fehlende = fehlende_runden(runden, je_fall) if je_fall > 1 else 0
    if not lesart.stufen:
        fehlende = max(fehlende, gesamt - vorhanden)
    return Lauf(
        tag,
        tag,
        quelle.name,
        (roher_tag, kennung),
        quelle,
        lesart,
        zeilen,
        runden,
        durchgang.uebersprungen,
        kopf,
        objekt_in(erste.bewertung),
        durchgang.warnungen() + _warnungen(quelle.name, tag, zeilen, runden),
        vorhanden + fehlende if je_fall or gesamt else None,
        fehlende,
    )


def _nummeriert(laeufe: list[Lauf]) -> list[Lauf]:
    anzahl, gesehen = Counter(lauf.name for lauf in laeufe), Counter[str]()
    benannt = []
    for lauf in laeufe:
        gesehen[lauf.name] += 1
        name = f"{lauf.name}#{gesehen[lauf.name]}" if anzahl[lauf.name] > 1 else lauf.name
        benannt.append(replace(lauf, name=name))
    return benannt


def laeufe_in(quelle: Quelle, lesart: Lesart) -> list[Lauf]:
    arbeit = Reihen(lesart.zusatz)
    durchgang = Durchgang(quelle, lesart.regeln, arbeit, lesart.betrieb)
    zeilen = sammle(durchgang, arbeit.arten)
    if zeilen["tag"].n_unique() == 1 == zeilen["lauf"].n_unique():
        return [_lauf(quelle, lesart, zeilen, durchgang)]
    if zeilen.n_unique(["tag", "lauf"]) > MAX_LAEUFE:
        raise Eingabefehler(f"{quelle.name}: holds more runs than the limit of {MAX_LAEUFE}")
    teile = zeilen.partition_by("tag", "lauf", maintain_order=True)
    laeufe = _nummeriert([_lauf(quelle, lesart, teil, durchgang) for teil in teile])
    return [replace(lauf, angabe=f"{quelle.name}:{lauf.name}") for lauf in laeufe]


def mit_anderen_regeln(lauf: Lauf, regeln: Regeln) -> Lauf:
    laeufe = laeufe_in(lauf.quelle, replace(lauf.lesart, regeln=regeln))
    return replace(next(a for a in laeufe if a.schluessel == lauf.schluessel), name=lauf.name)


def _heisst(lauf: Lauf, tag: str) -> bool:
    return tag in (lauf.tag, lauf.name, lauf.schluessel[1])


def _verlange(laeufe: list[Lauf], tag: str, ort: str) -> list[Lauf]:
    if not (gewaehlt := [lauf for lauf in laeufe if _heisst(lauf, tag)]):
        vorhanden = ", ".join(lauf.name for lauf in laeufe)
        raise Eingabefehler(f"{ort}: no run is tagged {tag}; there are: {vorhanden}")
    return gewaehlt


def _eindeutig(laeufe: list[Lauf]) -> list[Lauf]:
    anzahl = Counter(lauf.name for lauf in laeufe)
    return _nummeriert(
        [
            replace(lauf, name=Path(lauf.quelle.name).name) if anzahl[lauf.name] > 1 else lauf
            for lauf in laeufe
        ]
    )


def _pruefe_auswahl(laeufe: list[Lauf], lesart: Lesart) -> None:
    ohne_fall = 0
    for lauf in laeufe:
        if lauf.zeilen.is_empty():
            stufen = " or ".join(lesart.stufen)
            raise Eingabefehler(f"{lauf.quelle.name}: {lauf.name} has no line of stage {stufen}")
        if vorgaben := lesart.regeln.vorgaben:
            genannt = pl.col("fall").is_in([fall for fall, _ in vorgaben])
            if not zaehle(lauf.zeilen, genannt):
                lauf.warnungen.append(f"--faelle names no case of {lauf.name}.")
                ohne_fall += 1
    da = {stufe for lauf in laeufe for stufe in lauf.zeilen["stufe"].unique()}
    leere = [f"--stufe {stufe} matches no line" for stufe in lesart.stufen if stufe not in da]
    laeufe[0].warnungen.extend(f"{meldung}." for meldung in leere)
    leere += ["--faelle names no case of these runs"] if ohne_fall == len(laeufe) else []
    if leere and lesart.streng:
        raise Eingabefehler(f"{'; '.join(leere)}, and a gate passes only what it has checked")


def lies_laeufe(angaben: Sequence[str], lesart: Lesart) -> list[Lauf]:
    """The runs that `DATEI` or `DATEI:TAG` arguments name, in order."""
    zerlegt = [zerlege(angabe) for angabe in angaben]
    # All files are opened first, so that a typo in the last does not wait for the first.
    quellen = {datei: oeffne(datei) for datei in dict.fromkeys(datei for datei, _ in zerlegt)}
    dateien = {datei: laeufe_in(quelle, lesart) for datei, quelle in quellen.items()}
    laeufe = []
    for datei, tag in zerlegt:
        laeufe += _verlange(dateien[datei], tag, datei) if tag else dateien[datei]
    if lesart.tags:
        laeufe = [lauf for tag in lesart.tags for lauf in _verlange(laeufe, tag, "--tag")]
    _pruefe_auswahl(laeufe, lesart)
    return _eindeutig(laeufe)


def ein_lauf(angabe: str, lesart: Lesart) -> Lauf:
    laeufe = lies_laeufe([angabe], lesart)
    if len(laeufe) > 1:
        namen = ", ".join(lauf.name for lauf in laeufe)
        raise Eingabefehler(f"{angabe}: holds several runs ({namen}); choose one as DATEI:TAG")
    return laeufe[0]


def warnungen_von(laeufe: Sequence[Lauf]) -> list[str]:
    return list(dict.fromkeys(text for lauf in laeufe for text in lauf.warnungen))
