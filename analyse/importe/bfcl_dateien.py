"""Finding BFCL's files in its three layouts."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.protokoll.quelle import saetze

_ERGEBNIS = re.compile(r"(gorilla_openfunctions_v1_test_|BFCL_v\d+_)(\w+)_result\.json")
_V1 = "gorilla_openfunctions_v1_test_"


class Kategorie(Struct, frozen=True):
    praefix: str
    name: str
    ergebnisse: Path

    @property
    def ist_v1(self) -> bool:
        return self.praefix == _V1

    @property
    def modell(self) -> str:
        ordner = self.ergebnisse.resolve().parent
        ist_gruppe = ordner.name in (
            "live",
            "non_live",
            "multi_turn",
            "agentic",
            "format_sensitivity",
        )
        return (ordner.parent if ist_gruppe else ordner).name

    def in_daten(self, daten: Path, *unterordner: str) -> Path:
        wurzel = daten / "data" if (daten / "data").is_dir() else daten
        datei = wurzel.joinpath(*unterordner, f"{self.praefix}{self.name}.json")
        if not datei.is_file():
            raise Eingabefehler(
                f"{datei}: missing; --daten must be the data folder of the results' version"
            )
        return datei

    def in_scores(self, scores: Path) -> Path:
        name = f"{'' if self.ist_v1 else self.praefix}{self.name}_score.json"
        ordner = scores / self.modell if (scores / self.modell).is_dir() else scores
        funde = (
            [scores] if scores.name == name else [*ordner.glob(name), *ordner.glob(f"*live/{name}")]
        )
        if not funde:
            raise Eingabefehler(f"{scores}: has no {name} for {self.modell}")
        return funde[0]


def kategorien(ergebnisse: Path) -> list[Kategorie]:
    if not ergebnisse.exists():
        raise Eingabefehler(f"{ergebnisse}: no such file or folder")
    dateien = sorted(ergebnisse.rglob("*_result.json")) if ergebnisse.is_dir() else [ergebnisse]
    alle = [Kategorie(t[1], t[2], d) for d in dateien if (t := _ERGEBNIS.search(d.name))]
    if not alle:
        raise Eingabefehler(f"{ergebnisse}: no BFCL results (such as BFCL_v3_simple_result.json)")
    modelle = sorted({kategorie.modell for kategorie in alle})
    if len(modelle) > 1 or len({kategorie.name for kategorie in alle}) < len(alle):
        raise Eingabefehler(
            f"{ergebnisse}: holds more than one run ({', '.join(modelle)}); name one"
        )
    return alle


def scores_zu(ergebnisse: Path) -> Path | None:
    """Beside the results, or at the same place below `score` as those are below `result`."""
    stamm, endung, packung = ergebnisse.name.rpartition("_result.json")
    ordner = [ergebnisse.parent]
    ordner += (
        wurzel.with_name("score") / ergebnisse.resolve().parent.relative_to(wurzel)
        for wurzel in ergebnisse.resolve().parents
        if wurzel.name == "result"
    )
    dateien = (o / f"{stamm}_score.json{p}" for o in ordner for p in (packung, "") if endung)
    return next(filter(Path.is_file, dateien), None)


def eintraege(datei: Path, *felder: str, ab: int = 0) -> list[tuple[int, dict[str, Any]]]:
    """A file's entries with their line numbers, each known to have these fields."""
    alle = [(satz.zeile, satz.wert) for satz in saetze(str(datei))[ab:]]
    for nummer, eintrag in alle:
        if fehlende := [f for f in felder if not isinstance(eintrag, dict) or f not in eintrag]:
            raise Eingabefehler(f"{datei}, line {nummer}: the entry has no `{fehlende[0]}`")
    return alle


def nach_id(datei: Path, *felder: str, ab: int = 0) -> dict[str, dict[str, Any]]:
    return {str(eintrag["id"]): eintrag for _, eintrag in eintraege(datei, "id", *felder, ab=ab)}
