"""A case as the page shows it: its rounds, and how any two of them stand side by side."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.kuerzung import Kuerzung
from analyse.auswertung.seitendaten import fehlorte
from analyse.auswertung.seitendaten.ausrichtung import Ausrichtung, richte_aus
from analyse.auswertung.seitendaten.rundenform import Rundenform
from analyse.auswertung.transkript import Schrittansicht, Sollansicht, Transkript
from analyse.begriffe import Rolle
from analyse.erwartung.erfolg import Rundenausgang
from analyse.erwartung.korrektur import korrigiere
from analyse.erwartung.wertdiff import Unterschied
from analyse.jsonwerte import als_text
from analyse.protokoll.zeile import Erwartung
from analyse.schnittstellen.lesen.anfrage import gespraech, nachrichten_in
from analyse.schnittstellen.lesen.bauplan import rolle_von
from analyse.urteil.ausgang import veroeffentlichter
from analyse.urteil.runde import BeurteilteRunde

_MAX_GEPLANT = 20  # as in `reihen.js`
_ROLLENNAMEN = dict(zip(Rolle, ("system", "user", "assistant", "tool"), strict=True))


class Verlaufseintrag(Struct, frozen=True):
    rolle: str
    text: str


class Seitenrunde(Struct, frozen=True, omit_defaults=True):
    runde: int
    schritte: list[Schrittansicht]
    form: int  # equal for the rounds of a case that align alike
    rufform: int  # equal for those with the same counted calls, in any order
    je_zug: bool = False
    # Of a first request in which the model has spoken already.
    vorgeschichte: list[Verlaufseintrag] = []
    soll: Sollansicht | None = None
    unterschiede: list[Unterschied] = []
    entscheidend: list[int] = []  # a step by its `zug`, and the `nummer` of its `unter` or 0
    vergebliche: list[int] = []  # calls by their numbers
    richtige: list[int] = []
    unerreicht: int = 0  # planned steps after the last
    geplant: list[Sollansicht | None] = []  # for the first of those
    offen: bool = False
    abzweig: int | None = None  # the step after which a repeat had another run's history
    veroeffentlicht: bool | None = None  # beside a verdict by its calls
    ausgang: Rundenausgang | None = None


class Seitenfall(Struct, frozen=True):
    """Per run: its stage, each round's verdict, and the rounds unless they were left out."""

    fall: str
    stufen: list[str | None]
    befunde: list[list[str]]
    runden: list[list[Seitenrunde]] | None = None
    ausrichtungen: dict[str, Ausrichtung] = {}  # by two forms, as in "0 2"
    gerufene: list[list[str]] = []  # the names of tools
    erwartete: list[list[str]] = []


def _nachrichtentext(nachricht: Any) -> str:
    """As JSON unless it is plain words, since it may hold calls in any interface's shape."""
    schlicht = isinstance(nachricht, dict) and nachricht.keys() == {"role", "content"}
    if schlicht and isinstance(nachricht["content"], str):
        return nachricht["content"]
    return als_text(nachricht)


def _gerufene(runde: BeurteilteRunde) -> Iterator[str]:
    return (a.versuch.name for a in runde.aufrufe if a.versuch.arguments is not None)


def _erwartete(runde: BeurteilteRunde) -> Iterator[str]:
    listen = [beurteilt.variante.soll for beurteilt in runde.antworten]
    listen += (variante.aufrufe for variante in runde.ziel.soll or ())
    yield from (e.name for liste in listen for e in liste or () if isinstance(e.name, str))


def _unerreicht(runde: BeurteilteRunde) -> int:
    """The plan of a round that is judged as a whole is only an upper bound."""
    geplant = 0 if runde.als_ganzes else max(s.zuege_soll or 0 for s in runde.schritte)
    return max(runde.erster_zug + geplant - 1 - runde.schritte[-1].zug, 0)


def _anfang(runde: BeurteilteRunde, bis: int) -> dict[int, object]:
    """What it was asked and was to do, by step."""
    paare = zip(runde.schritte, runde.antworten, strict=True)
    return {
        s.zug: (s.fragen, a.zeile.erwartung.soll) for s, a in paare if s.zug <= bis and not s.unter
    }


def _geplante(runde: BeurteilteRunde, alle: list[BeurteilteRunde]) -> Iterator[Erwartung]:
    """A step never reached has no line, but its case may have it, or a round that began alike."""
    if not (anzahl := min(_unerreicht(runde), _MAX_GEPLANT)):
        return
    letzte, ende = runde.antworten[-1], runde.schritte[-1].zug
    anfang = _anfang(runde, ende)
    zeilen = (a.zeile for r in alle if _anfang(r, ende) == anfang for a in r.antworten)
    bekannte = {zeile.zug: zeile.erwartung for zeile in zeilen if not zeile.unter}
    for zug in range(ende + 1, ende + 1 + anzahl):
        zeile = replace(letzte.zeile, zug=zug, unter=None, erwartung=bekannte.get(zug, Erwartung()))
        yield korrigiere(zeile, letzte.optionen.korrekturen, runde.regeln.maskiere).erwartung


def _entscheidend(runde: BeurteilteRunde) -> list[int]:
    if (index := fehlorte.entscheidender_schritt(runde)) is None:
        return []
    schritt = runde.schritte[index]
    return [schritt.zug, schritt.unter.nummer if schritt.unter else 0]


class _Formen(Struct):
    """Those of one case. They get numbers rather than checksums, which would give values away."""

    je_zug: bool
    mit_wahl: bool  # a run has several rounds, of which the page picks one by its calls
    alle: list[Rundenform] = []
    _nummern: dict[Hashable, int] = {}
    _rufformen: dict[Hashable, int] = {}

    def form(self, runde: BeurteilteRunde, schritte: list[Schrittansicht]) -> int:
        form = Rundenform.von(runde, schritte, self.je_zug)
        if (nummer := self._nummern.setdefault(form.schluessel, len(self.alle))) == len(self.alle):
            self.alle.append(form)
        return nummer

    def rufform(self, runde: BeurteilteRunde) -> int:
        formen = runde.vergleichsformen if self.mit_wahl else ()
        return self._rufformen.setdefault(formen, len(self._rufformen))


def _seitenrunde(
    transkript: Transkript, alle: list[BeurteilteRunde], formen: _Formen, kurz: Kuerzung
) -> Seitenrunde:
    runde = transkript.runde
    koerper = runde.antworten[0].zeile.anfrage.koerper
    schritte, vorgeschichte = transkript.schritte(), []
    if (beginn := gespraech(koerper)).zuege:
        vorgeschichte = [
            Verlaufseintrag(
                _ROLLENNAMEN[rolle_von(nachricht)], kurz.text(_nachrichtentext(nachricht))
            )
            for nachricht in nachrichten_in(koerper)
        ]
        # The earlier questions stand in the history.
        fragen = schritte[0].fragen
        schritte[0] = replace(schritte[0], fragen=fragen[len(fragen) - beginn.neue_fragen :])
    entscheidend = runde.antworten[runde.urteil.entscheidend]
    laut_log = veroeffentlichter(entscheidend.zeile, entscheidend.optionen)
    return Seitenrunde(
        runde=runde.nummer,
        schritte=schritte,
        form=formen.form(runde, schritte),
        rufform=formen.rufform(runde),
        je_zug=runde.je_zug,
        vorgeschichte=vorgeschichte,
        soll=transkript.soll(),
        unterschiede=transkript.unterschiede,
        entscheidend=_entscheidend(runde),
        vergebliche=list(fehlorte.vergebliche_aufrufe(runde)),
        richtige=fehlorte.richtige_aufrufe(runde),
        unerreicht=_unerreicht(runde),
        geplant=list(map(transkript.schrittsoll, _geplante(runde, alle))),
        offen=runde.offen,
        abzweig=None if runde.abzweig is None else runde.schritte[runde.abzweig].zug,
        veroeffentlicht=laut_log.gelungen if laut_log and not runde.ausgang else None,
        ausgang=runde.ausgang,
    )


def _formpaare(je_lauf: list[list[Seitenrunde]]) -> Iterator[tuple[int, int]]:
    """Those that a reader can put side by side, each once, and the latest runs' first."""
    formen = [dict.fromkeys(runde.form for runde in runden) for runden in je_lauf[::-1] if runden]
    gesehene = set()
    for spaetere, fruehere in combinations(formen if formen[1:] else formen * 2, 2):
        for a, b in product(spaetere, fruehere):
            if a != b and (paar := (min(a, b), max(a, b))) not in gesehene:
                gesehene.add(paar)
                yield paar


def mit_runden(
    fall: Seitenfall,
    je_lauf: Sequence[Sequence[Transkript]],
    kurz: Kuerzung,
    max_ausrichtungen: int | None,
) -> Seitenfall:
    alle = [transkript.runde for transkripte in je_lauf for transkript in transkripte]
    formen = _Formen(all(runde.je_zug for runde in alle), max(map(len, je_lauf)) > 1)
    gezeigte = [
        [_seitenrunde(t, alle, formen, kurz) for t in transkripte] for transkripte in je_lauf
    ]
    ausrichtungen = {
        f"{a} {b}": richte_aus(formen.alle[a], formen.alle[b])
        for a, b in islice(_formpaare(gezeigte), max_ausrichtungen)
    }
    gerufene, erwartete = (
        [sorted({name for t in lauf for name in namen(t.runde) if name}) for lauf in je_lauf]
        for namen in (_gerufene, _erwartete)
    )
    return replace(
        fall, runden=gezeigte, ausrichtungen=ausrichtungen, gerufene=gerufene, erwartete=erwartete
    )
