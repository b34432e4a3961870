"""A folder may hold one conversation in several forms. The fullest counts, and it alone."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.importe.funde import argumentsumme, kennzahl
from analyse.importe.nachbau import verbrauchsfelder, verteile_rest
from analyse.jsonwerte import lade
from analyse.laeufe.fremd.ablage import Fassung, Verweis, Verzeichnis, texte_von


def _kern(zeile: dict[str, Any]) -> object:
    aufrufe = [(a["name"], argumentsumme(a["arguments"])) for a in zeile.get("aufrufe") or ()]
    return zeile["fall"], zeile.get("runde"), zeile.get("roh_inhalt") or "", aufrufe


class _Gespraech(Struct, eq=False):
    fassung: Fassung
    verweise: list[Verweis]

    @property
    def form(self) -> Hashable:
        return self.verweise[0].format, Path(self.verweise[0].datei).suffix == ".parquet"

    @property
    def guete(self) -> tuple[int, bool, int, int]:
        """The formats are listed from the rawest on."""
        reihe = self.verweise[0].format or 0
        return self.fassung.aufrufe, self.fassung.gefragt, -reihe, len(self.verweise)

    def zeilen(self) -> list[dict[str, Any]]:
        return list(map(lade, texte_von(self.verweise)))

    def inhalt(self) -> int:
        return kennzahl(list(map(_kern, self.zeilen())))


def _ohne_beilagen(verzeichnis: Verzeichnis) -> list[Verweis]:
    dateien = {verweis.datei for verweis in verzeichnis.verweise}
    eigene = {datei for datei in dateien if not verzeichnis.ist_beilage(datei)}
    return [verweis for verweis in verzeichnis.verweise if verweis.datei in eigene]


def _gruppen(verweise: list[Verweis]) -> Iterable[list[_Gespraech]]:
    """By the id of their session, and where forms are mixed and have none, by their content."""
    alle: dict[int, _Gespraech] = {}
    for verweis in verweise:
        if fassung := verweis.fassung:
            alle.setdefault(id(fassung), _Gespraech(fassung, [])).verweise.append(verweis)
    gemischt = len({g.form for g in alle.values() if not g.fassung.kennung}) > 1
    gruppen: dict[Hashable, list[_Gespraech]] = defaultdict(list)
    for gespraech in alle.values():
        if kennung := gespraech.fassung.kennung or (gemischt and gespraech.inhalt()):
            gruppen[kennung].append(gespraech)
    return gruppen.values()


def _bleibende(gruppe: list[_Gespraech]) -> list[_Gespraech]:
    """Within one form, equal content is another round, and another part of a session too."""
    bestes, *andere = sorted(gruppe, key=lambda gespraech: gespraech.guete, reverse=True)
    teile: dict[object, _Gespraech] = {}
    for g in (g for g in (bestes, *andere) if g.form == bestes.form):
        teile.setdefault(g.fassung.teil if g.fassung.kennung else g, g)
    return list(teile.values())


def _ergaenze(gespraech: _Gespraech, kopien: list[_Gespraech]) -> None:
    """With the totals that only another form states."""
    namen = {name for kopie in kopien for name in verbrauchsfelder(kopie.fassung.gesamt)}
    zeilen = gespraech.zeilen() if namen else []
    for kopie in kopien if namen else ():
        verteile_rest(zeilen, kopie.fassung.gesamt)
    for verweis, zeile in zip(gespraech.verweise, zeilen, strict=False):
        verweis.nachtrag = {name: zeile[name] for name in namen if name in zeile}


def je_eine_fassung(verzeichnis: Verzeichnis) -> None:
    verweise, kopien, mehrfache = _ohne_beilagen(verzeichnis), list[_Gespraech](), 0
    for gruppe in _gruppen(verweise):
        bleibende = _bleibende(gruppe)
        kopien += (andere := [gespraech for gespraech in gruppe if gespraech not in bleibende])
        # Others tell nothing but an outcome.
        if mit_inhalt := [
            k for k in andere if k.fassung.aufrufe or k.fassung.gefragt or k.verweise[1:]
        ]:
            mehrfache += 1
            _ergaenze(bleibende[0], [] if bleibende[1:] else mit_inhalt)
    entfallene = {id(kopie.fassung) for kopie in kopien}
    verweise = [verweis for verweis in verweise if id(verweis.fassung) not in entfallene]
    # The damage in a file that holds only copies costs nothing.
    entbehrliche = {k.verweise[0].datei for k in kopien} - {v.datei for v in verweise if v.fassung}
    vorher = {verweis.format for verweis in verzeichnis.verweise}
    verzeichnis.verweise = [verweis for verweis in verweise if verweis.datei not in entbehrliche]
    for reihe in vorher - {verweis.format for verweis in verzeichnis.verweise}:
        verzeichnis.luecken.pop(reihe, None)  # type: ignore[arg-type]
    if mehrfache:
        verzeichnis.warnungen.append(
            f"Conversations that are there in several forms, and count once: {mehrfache:,}."
        )
