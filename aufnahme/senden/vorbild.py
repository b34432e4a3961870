"""A run's rounds as what `lauf --wie` asks again: their messages, requests and results."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import UNAUFFAELLIG, ZERBROCHEN
from analyse.erwartung.falldatei import Fall, Schleife, Zug
from analyse.erwartung.muster import maskiere
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.rundenziel import rundenziel_aus
from analyse.jsonwerte import lade
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.format import Zeilenfelder, anfragefelder, lies_felder
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Anfrage, Erwartung, Unterort, Zeile
from analyse.runden.rahmen import ist_anderer_agent
from analyse.runden.runde import ordne_zu
from analyse.runden.schritt import Schritt, Versuch
from analyse.runden.verlaufsende import Verlaufsende, rueckwaerts
from analyse.schnittstellen.lesen.anfrage import ANSCHLUSSFELDER
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.schnittstellen.schnittstelle import Koerper
from analyse.schnittstellen.senden.muster import Anfragemuster, nutzerzug
from analyse.schnittstellen.senden.uebernahme import (
    Uebernahme,
    ist_woertlich,
    vorspann,
)
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.schritt import als_ergebnis
from analyse.urteil.versuche import nativer_versuch
from aufnahme.senden.ergebnisbuch import Eintrag, Geschichte
from aufnahme.senden.vorgaenger import Vorgaenger


class Unterzeile(Struct, frozen=True):
    """A sub-agent's line, which is part of the result of the call that caused it."""

    ort: Unterort
    felder: Zeilenfelder


class Etappe(Struct, frozen=True):
    """One recorded step. It has its `verlauf` where no result or message of the user led to it."""

    schritt: Schritt
    muster: Anfragemuster
    erwartung: Erwartung
    verlauf: list[Koerper] | None
    unterzeilen: list[list[Unterzeile]]  # for each of its calls

    @property
    def frage(self) -> str | None:
        return _frage(self.schritt)


class Vorbild(Struct, frozen=True):
    """One recorded round."""

    fall: Fall
    etappen: list[Etappe]
    aufgabe: str | None
    alte_fragen: int | None
    echt: bool  # its requests are those that were sent
    rolle: str  # its interface and its masked system prompt
    geschichte: Geschichte


def _frage(schritt: Schritt) -> str | None:
    return "\n".join(schritt.fragen[schritt.eingeschoben :]) or None


def _fruehere_zuege(
    anfrage: Anfrage, regeln: Regeln
) -> Iterator[tuple[Verlaufsende, list[Versuch]]]:
    """The turns in a history, each with its calls that got a result."""
    for ende in reversed(list(rueckwaerts(Nachrichtenfolge(anfrage.koerper)))):
        versuche = [nativer_versuch(roh) for teil in ende.modellzug for roh in teil.aufrufe]
        ergebnisse = ordne_zu(versuche, [als_ergebnis(e, regeln, True) for e in ende.ergebnisse])
        yield ende, [replace(v, ergebnis=e) for v, e in zip(versuche, ergebnisse, strict=True) if e]


def _schreibt(versuch: Versuch, regeln: Regeln) -> bool:
    beiseite = versuch.wartet or (versuch.ergebnis and versuch.ergebnis.fehlschlaege)
    return not (beiseite or regeln.ist_frei(versuch.name))


def _unteragent(runde: BeurteilteRunde, rufer: Schritt, stelle: int) -> list[Schritt]:
    """The steps below a call, at any depth."""
    schritte, nummern = [], set[int]()
    for schritt in (s for s in runde.schritte if s.zug == rufer.zug):
        if (ort := schritt.unter) and (ort.von in nummern or (ort.von, ort.aufruf) == (0, stelle)):
            schritte.append(schritt)
            nummern.add(ort.nummer)
    return schritte


def _hat_text(versuch: Versuch) -> bool:
    """A picture is in the recorded history alone."""
    return versuch.ergebnis is not None and not versuch.ergebnis.mit_medien


def _beginnt_neu(schritte: list[Schritt], zug: int) -> bool:
    """The application went on by itself, as from a broken answer or a handoff."""
    if not 0 < zug < len(schritte):
        return not zug
    davor = schritte[zug - 1]
    beantwortet = davor.versuche and all(map(_hat_text, davor.versuche))
    beantwortet = beantwortet and davor.befund not in ZERBROCHEN
    lueckenlos = schritte[zug].zug == davor.zug + 1 and not davor.abgezweigt
    return lueckenlos and not (beantwortet or _frage(schritte[zug]))


def _eintraege(runde: BeurteilteRunde, erste: Anfrage) -> Iterator[Eintrag]:
    """Up to where a step is lost, or the later ones were given another history."""
    regeln, gestellt = runde.regeln, 0
    for _, versuche in _fruehere_zuege(erste, regeln):
        yield from (Eintrag(v.aufruf, v.ergebnis, _schreibt(v, regeln)) for v in versuche)
    for zug, schritt in enumerate(runde.eigene):
        if schritt.abgezweigt or schritt.zug != runde.erster_zug + zug:
            return
        gestellt += bool(_frage(schritt))
        for stelle, v in enumerate(schritt.versuche):
            if v.arguments is not None and (v.ergebnis or schritt.befund not in ZERBROCHEN):
                darunter = (u for s in _unteragent(runde, schritt, stelle) for u in s.versuche)
                schreibt = any(_schreibt(versuch, regeln) for versuch in (v, *darunter))
                uebergibt = not _hat_text(v) and _beginnt_neu(runde.eigene, zug + 1)
                yield Eintrag(v.aufruf, v.ergebnis, schreibt, uebergibt, zug, stelle, gestellt)


class Vorbildleser:
    """`ausgelassene` are the cases of rounds whose beginning the run lacks."""

    def __init__(self, lauf: Lauf, uebernahme: Uebernahme) -> None:
        self._lauf, self.uebernahme, self._vorgaenger = lauf, uebernahme, Vorgaenger(lauf)
        self.ausgelassene: list[str] = []

    def _anfrage(self, position: int, zeile: Zeile) -> Anfrage:
        """With the history that a server held."""
        if ANSCHLUSSFELDER.isdisjoint(zeile.anfrage.koerper):
            return zeile.anfrage
        ganz = self._vorgaenger.schreibe_aus(zeile, position)
        koerper = anfragefelder(ganz.sendung.koerper)
        return replace(zeile.anfrage, koerper=koerper, alte_fragen=ganz.alte_fragen)

    def _verlauf(self, anfrage: Anfrage, muster: Anfragemuster) -> list[Koerper]:
        if ist_woertlich(anfrage, muster.form):
            eintraege = map(lade, Nachrichtenfolge(anfrage.koerper).rohe[len(vorspann(anfrage)) :])
            return [nutzerzug(e)[0] if isinstance(e, str) else e for e in eintraege if e]
        verlauf: list[Koerper] = []
        for ende, versuche in _fruehere_zuege(anfrage, self._lauf.optionen.regeln):
            if worte := "\n".join(filter(None, (teil.text for teil in ende.modellzug))):
                verlauf.append({"role": "assistant", "content": worte})
            aufrufe = [versuch.aufruf for versuch in versuche]
            ergebnisse = [versuch.ergebnis for versuch in versuche if versuch.ergebnis]
            verlauf += muster.fruehere_aufrufe(ende.stelle, aufrufe, ergebnisse)
            verlauf += (zug for frage in ende.fragen for zug in nutzerzug(frage))
        return verlauf or nutzerzug(anfrage.frage)

    def _muster(self, anfragen: list[Anfrage]) -> Iterator[Anfragemuster]:
        """A system prompt and tools are typed for the agent that the user asks."""
        getippt = self.uebernahme.getippt(self.uebernahme.art_fuer(anfragen[0]))
        fuer_andere = replace(getippt, auftakt=None, werkzeuge=Werkzeuge({}))
        for anfrage in anfragen:
            anderer = ist_anderer_agent(anfragen[0], anfrage, self._lauf.optionen.regeln.maskiere)
            yield self.uebernahme.muster(anfrage, fuer_andere if anderer else getippt)

    def _unterzeilen(self, runde: BeurteilteRunde, rufer: Schritt) -> Iterator[list[Unterzeile]]:
        quelle = self._lauf.quelle
        for stelle in range(len(rufer.versuche)):
            orte = {s.position: s.unter for s in _unteragent(runde, rufer, stelle) if s.unter}
            zeilen = quelle.zeilen_bei(orte) if orte else ()
            yield [Unterzeile(orte[p], lies_felder(quelle.als_utf8(roh), [])) for p, roh in zeilen]

    def _fall(self, runde: BeurteilteRunde, stufe: str | None) -> Fall:
        """Only what was recorded by a plan of steps is asked by one."""
        # The first goes out as it was recorded, so here it only names the case, as reports do.
        erste = " / ".join(runde.eigene[0].fragen) or "(no text)"
        fragen = [erste, *map(_frage, runde.eigene[1:])]
        ziel = rundenziel_aus(runde.rundenziel) if runde.rundenziel else None
        if self._lauf.zeile_bei(runde.eigene[0].position).erwartung.zuege:
            return Fall(runde.fall, stufe, [Zug(frage, None, None, None) for frage in fragen], ziel)
        return Fall(runde.fall, stufe, [], ziel, Schleife(list(filter(None, fragen)), {}))

    def _vorbild(self, runde: BeurteilteRunde) -> Vorbild | None:
        schritte, erster = runde.eigene, runde.eigene[0]
        ohne_anfang = erster.position in self._vorgaenger.verwaiste or erster.zug > runde.erster_zug
        if ohne_anfang or erster.unter or runde.ohne_inhalt:
            return None
        antworten = dict(zip(runde.positionen, runde.antworten, strict=True))
        zeilen = [antworten[schritt.position].zeile for schritt in schritte]
        anfragen = [self._anfrage(s.position, antworten[s.position].zeile) for s in schritte]
        echt, modell = anfragen[0].ist_echt, antworten[erster.position].antwort.modell
        gemeldet = {"model": modell} if modell and not echt else {}
        etappen = [
            Etappe(
                schritte[zug],
                replace(muster, parameter=gemeldet | muster.parameter),
                replace(zeilen[zug].erwartung, echter_befund=None),
                self._verlauf(anfragen[zug], muster) if _beginnt_neu(schritte, zug) else None,
                list(self._unterzeilen(runde, schritte[zug])),
            )
            for zug, muster in enumerate(self._muster(anfragen))
        ]
        if not etappen[0].verlauf:
            return None
        return Vorbild(
            self._fall(runde, zeilen[0].stufe),
            etappen,
            anfragen[0].aufgabe,
            anfragen[0].alte_fragen,
            echt,
            etappen[0].muster.form.pfad + maskiere(erster.auftakt, runde.regeln.maskiere),
            Geschichte(_eintraege(runde, anfragen[0]), runde.regeln),
        )

    def vorbilder(self) -> list[Vorbild]:
        """In the order in which the run met them."""
        alle: dict[str, list[Vorbild]] = {fall: [] for fall in self._lauf.runden["fall"]}
        for runde in self._lauf.runden_zu(self._lauf.runden, mit_texten=True):
            if vorbild := self._vorbild(runde):
                alle[runde.fall].append(vorbild)
            else:
                self.ausgelassene.append(runde.fall)
        return [_mit_ganzem_plan(v, eigene) for eigene in alle.values() for v in eigene]


def _mit_ganzem_plan(vorbild: Vorbild, alle: list[Vorbild]) -> Vorbild:
    """A round that failed before its last message is asked as one that got further."""
    if vorbild.etappen[-1].schritt.befund in UNAUFFAELLIG:
        return vorbild
    fragen = vorbild.fall.fragen
    weitere = (v for v in (vorbild, *alle) if v.fall.fragen[: len(fragen)] == fragen)
    return max(weitere, key=lambda v: len(v.fall.zuege or v.fall.fragen))
