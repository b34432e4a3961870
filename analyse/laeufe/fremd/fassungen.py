"""A folder may hold one conversation in several forms. The fullest counts, and it alone.

A forked session repeats the answers of another. Those count once too.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Verbrauch
from analyse.importe.formate import FORMATE
from analyse.importe.funde import argumentsumme, kennzahl
from analyse.importe.nachbau import summe_von, verbrauchsfelder, verteile, verteile_rest
from analyse.jsonwerte import lade
from analyse.laeufe.fremd.ablage import Fassung, Verweis, Verzeichnis, texte_von
from analyse.protokoll.fallkennung import fallkennung, ist_abgeleitet
from analyse.schnittstellen.lesen.anfrage import gespraech_in


def _kern(zeile: dict[str, Any]) -> object:
    aufrufe = [(a["name"], argumentsumme(a["arguments"])) for a in zeile.get("aufrufe") or ()]
    return zeile["fall"], zeile.get("runde"), zeile.get("roh_inhalt") or "", aufrufe


def _zeilen(verweise: list[Verweis]) -> list[dict[str, Any]]:
    paare = zip(verweise, texte_von(verweise), strict=True)
    return [lade(text) | (verweis.nachtrag or {}) for verweis, text in paare]


class _Gespraech(Struct, eq=False):
    fassung: Fassung
    verweise: list[Verweis]

    @property
    def form(self) -> tuple[int, bool]:
        """Its row among the formats, which are listed from the rawest on."""
        return self.verweise[0].format or 0, Path(self.verweise[0].datei).suffix == ".parquet"

    @property
    def hat_inhalt(self) -> bool:
        """It tells more than an outcome."""
        return bool(self.fassung.aufrufe or self.fassung.gefragt or self.verweise[1:])


def _ohne_beilagen(verzeichnis: Verzeichnis) -> list[Verweis]:
    """A file that is torn may have been an agent's."""
    vom_agenten = {
        v.datei: not v.runde if v.format is None else bool(FORMATE[v.format].lies_datei)
        for v in verzeichnis.verweise
    }
    eigene = {d for d, agent in vom_agenten.items() if not verzeichnis.ist_beilage(d, agent)}
    return [verweis for verweis in verzeichnis.verweise if verweis.datei in eigene]


def _gruppen(verweise: list[Verweis]) -> Iterable[list[_Gespraech]]:
    """By the id of their session, and where forms are mixed and have none, by their content."""
    alle: dict[int, _Gespraech] = {}
    for verweis in verweise:
        if fassung := verweis.fassung:
            alle.setdefault(id(fassung), _Gespraech(fassung, [])).verweise.append(verweis)
    gemischt = len({g.form for g in alle.values() if not g.fassung.kennung}) > 1
    gruppen: dict[Hashable, list[_Gespraech]] = defaultdict(list)
    for g in alle.values():
        if g.fassung.kennung or gemischt:
            gruppen[g.fassung.kennung or kennzahl(list(map(_kern, _zeilen(g.verweise))))].append(g)
    return gruppen.values()


def _guete(teile: list[_Gespraech]) -> tuple[int, bool, int, int]:
    aufrufe, erster = sum(teil.fassung.aufrufe for teil in teile), teile[0]
    return aufrufe, erster.fassung.gefragt, -erster.form[0], len(erster.verweise)


def _bleibende(gruppe: list[_Gespraech]) -> list[_Gespraech]:
    """Within one form, equal content without an id is another round, and no copy."""
    formen: dict[Hashable, dict[object, _Gespraech]] = defaultdict(dict)
    for g in gruppe:
        teile, name = formen[g.form], g.fassung.teil if g.fassung.kennung else g
        teile[name] = max(teile.get(name, g), g, key=lambda teil: _guete([teil]))
    return max((list(teile.values()) for teile in formen.values()), key=_guete)


def _fall_von(zeilen: list[dict[str, Any]]) -> str:
    """A derived id is of the user's messages in these lines, or no case could list them."""
    fragende = (zeile for zeile in zeilen if zeile.get("gefragt") and "unter" not in zeile)
    fragen = [f for z in fragende for f in gespraech_in(z["anfrage"]).fragen[-z["gefragt"] :]]
    fall: str = zeilen[0]["fall"]
    return fallkennung(fragen) if fragen and ist_abgeleitet(fall) else fall


def _beginne_bei(g: _Gespraech, zug: int, stand: Verbrauch | None) -> None:
    """Its totals may include the `stand` that the other session had there."""
    zeilen, gesamt = _zeilen(g.verweise), verbrauchsfelder(g.fassung.gesamt)
    eigene = [zeile for zeile in zeilen if zeile["zug"] >= zug]
    if not eigene and "veroeffentlicht" in zeilen[0]:
        return  # a trial's outcome counts, even if it added nothing
    # Totals below the sum of its answers are of its own answers alone.
    ganz = gesamt.get("tokens_ein", 0) >= summe_von(zeilen, "tokens_ein")
    geerbt = verbrauchsfelder(stand) if ganz and stand else {}
    if ganz and not stand:
        gesamt = {}  # what its own answers cost cannot be told
    for zeile in eigene:
        zeile["kosten"] = None
    for name, summe in gesamt.items() if eigene else ():
        verteile(eigene, name, summe - geerbt.get(name, 0) - summe_von(eigene, name))
    g.verweise = g.verweise[len(zeilen) - len(eigene) :]
    fall = _fall_von(eigene or zeilen)
    for verweis, zeile in zip(g.verweise, eigene, strict=True):
        zahlen = {name: zeile.get(name) for name in (*gesamt, "kosten")}
        verweis.trage_nach(fall=fall, zug=zeile["zug"] - zug, **zahlen)
        if verweis.runde:
            verweis.runde = replace(verweis.runde, fall=fall, erste=zeile is eigene[0])
    if eigene and (gefragt := eigene[0].get("gefragt")):
        # With the history before its question, the joiner would take it for a chat's later turn.
        alle = (anfrage := eigene[0]["anfrage"])["messages"]
        auftakt = takewhile(lambda nachricht: nachricht["role"] == "system", alle)
        g.verweise[0].trage_nach(anfrage=anfrage | {"messages": [*auftakt, *alle[-gefragt:]]})


def _trenne_abzweige(alle: list[_Gespraech]) -> int:
    """Shared answers stay with the session that has their sub-agents, or ended or went on first."""
    staende = {m.kennung: m.stand for g in alle for m in g.fassung.wegmarken if m.stand}
    gesehene, abzweige = set[str](), 0
    alle.sort(key=lambda g: [(m.kennung, -m.unterschritte) for m in g.fassung.wegmarken])
    for g in alle:
        if geerbte := list(takewhile(lambda m: m.kennung in gesehene, g.fassung.wegmarken)):
            _beginne_bei(g, geerbte[-1].zug + 1, staende.get(geerbte[-1].kennung))
            abzweige += 1
        gesehene.update(marke.kennung for marke in g.fassung.wegmarken)
    return abzweige


def _vereine(teile: list[_Gespraech]) -> None:
    """The sessions of one trial are one round."""
    erste, zug = teile[0].verweise[0].runde, 0
    for teil in teile:
        if not (erste and (eigene := teil.verweise[0].runde) and eigene.fall == erste.fall):
            continue
        zuege = [zeile["zug"] for zeile in _zeilen(teil.verweise)]
        for verweis, eigener in zip(teil.verweise, zuege, strict=True) if zug else ():
            verweis.runde = replace(erste, erste=False)
            verweis.trage_nach(zug=zug + eigener)
        zug += max(zuege) + 1


def _ergaenze(teile: list[_Gespraech], kopien: list[_Gespraech]) -> None:
    """With the totals that only another form states."""
    eigene = verbrauchsfelder(teile[0].fassung.gesamt)
    summen = [kopie.fassung.gesamt for kopie in kopien]
    namen = {n for s in summen for n, w in verbrauchsfelder(s).items() if w > eigene.get(n, 0)}
    verweise = [verweis for teil in teile for verweis in teil.verweise] if namen else []
    zeilen = _zeilen(verweise)
    for gesamt in summen if namen else ():
        verteile_rest(zeilen, gesamt)
    for verweis, zeile in zip(verweise, zeilen, strict=True):
        verweis.trage_nach(**{name: zeile[name] for name in namen if name in zeile})


def _trenne_bereiche(verweise: list[Verweis]) -> None:
    """Each domain of a benchmark may number its tasks from 0."""
    if len({v.fassung.bereich for v in verweise if v.fassung} - {None}) > 1:
        for v in verweise:
            if v.fassung and v.fassung.bereich and v.runde:
                v.runde = replace(v.runde, fall=f"{v.fassung.bereich}/{v.runde.fall}")
                v.trage_nach(fall=v.runde.fall, stufe=v.fassung.bereich)


def je_eine_fassung(verzeichnis: Verzeichnis) -> None:
    verweise, kopien = _ohne_beilagen(verzeichnis), list[_Gespraech]()
    gruppen = [(gruppe, _bleibende(gruppe)) for gruppe in _gruppen(verweise)]
    entfallene = {id(v) for gruppe, _ in gruppen for g in gruppe for v in g.verweise}
    mehrfache = _trenne_abzweige([g for _, bleibende in gruppen for g in bleibende])
    for gruppe, bleibende in gruppen:
        kopien += (andere := [gespraech for gespraech in gruppe if gespraech not in bleibende])
        mehrfache += any(kopie.hat_inhalt for kopie in andere)
        if not (bleibende := [g for g in bleibende if g.verweise]):
            continue
        if bleibende[1:] and bleibende[0].fassung.kennung:
            _vereine(bleibende)
        _ergaenze(bleibende, andere)
        entfallene -= {id(verweis) for g in bleibende for verweis in g.verweise}
    verweise = [verweis for verweis in verweise if id(verweis) not in entfallene]
    # The damage in a file that holds only copies costs nothing.
    entbehrliche = {k.verweise[0].datei for k in kopien} - {v.datei for v in verweise if v.fassung}
    vorher = {verweis.format for verweis in verzeichnis.verweise}
    verzeichnis.verweise = [verweis for verweis in verweise if verweis.datei not in entbehrliche]
    _trenne_bereiche(verzeichnis.verweise)
    ungenutzte = vorher - {verweis.format for verweis in verzeichnis.verweise}
    verzeichnis.luecken = {n: w for n, w in verzeichnis.luecken.items() if n not in ungenutzte}
    if mehrfache:
        verzeichnis.warnungen.append(
            f"Conversations that repeat all or part of another, which counts once: {mehrfache:,}."
        )
