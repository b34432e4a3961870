"""A run's own requests, to be sent again with some things changed."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from analyse.begriffe import ZERBROCHEN, Befund, Fortgang, Hinweis
from analyse.fehler import Eingabefehler, warne
from analyse.jsonwerte import normalform
from analyse.laeufe.lauf import Kennzahlen, Lauf
from analyse.protokoll.format import NICHTS, Zeilenfelder, als_roh
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Zeile
from analyse.runden.rahmen import ist_anderer_agent
from analyse.schnittstellen.lesen.anfrage import lies_anfrage
from analyse.schnittstellen.senden.abwandlung import Abwandlung, Sendeanfrage
from analyse.urteil.beurteilung import BeurteilteZeile
from aufnahme.beobachtung import Ausfuehrung
from aufnahme.senden.aufzeichnung import Schreibe, Sende
from aufnahme.senden.vorgaenger import Vorgaenger


class Wahl(Struct, frozen=True):
    """Which answers' requests go out again. Without `nur` or `faelle`, all do."""

    nur: Sequence[Befund]
    faelle: Sequence[str]
    ohne_schon_falsche: bool


class Wiederholrunde(Struct, frozen=True):
    """Lines are fetched from the source when their turn comes."""

    schluessel: tuple[str, int]
    positionen: list[int]
    quelle: Lauf
    vorgaenger: Vorgaenger
    basis: str
    abwandlung: Abwandlung
    ganze_dialoge: bool

    def _schritt(self, position: int) -> tuple[Zeilenfelder, Sendeanfrage]:
        zeile = self.quelle.zeile_bei(position)
        damals = self.vorgaenger.schreibe_aus(zeile, position)
        sendung = self._abwandlung_fuer(zeile).wende_an(damals.sendung, self.basis)
        return replace(self._plan(zeile, position), alte_fragen=damals.alte_fragen), sendung

    def _abwandlung_fuer(self, zeile: Zeile) -> Abwandlung:
        """A system prompt and tools are meant for the agent that the user asks."""
        if self.abwandlung.auftakt is None and self.abwandlung.werkzeuge is None:
            return self.abwandlung
        erste, unter = self.quelle.zeile_bei(self.positionen[0]).anfrage, zeile.unter
        masken = self.quelle.fruehere_regeln.maskiere
        if (unter and unter.von is not None) or ist_anderer_agent(erste, zeile.anfrage, masken):
            return replace(self.abwandlung, auftakt=None, werkzeuge=None)
        return self.abwandlung

    def _plan(self, zeile: Zeile, position: int) -> Zeilenfelder:
        erwartung, werkzeuge = replace(zeile.erwartung, echter_befund=None), zeile.anfrage.werkzeuge
        if not self.ganze_dialoge:
            erwartung = replace(erwartung, zuege=None, ziel=None, fragen=None)
        if werkzeuge and self.abwandlung.werkzeuge:
            werkzeuge = als_roh(self.abwandlung.werkzeuge.in_chatform())
        # Without a stated length, only this shows that an interruption left steps unsent.
        folgt = position != self.positionen[-1] and not erwartung.zuege
        fortgang = Fortgang.WEITER if folgt else zeile.fortgang
        return Zeilenfelder(
            fall=zeile.fall,
            stufe=zeile.stufe,
            runde=self.schluessel[1],
            zug=zeile.zug,
            unter=to_builtins(zeile.unter),
            unklar=zeile.unklar or None,
            gefragt=zeile.gefragt,
            aufgabe=zeile.anfrage.aufgabe,
            fortgang=fortgang if self.ganze_dialoge else None,
            werkzeuge=werkzeuge or NICHTS,
            **erwartung.felder(),
        )

    @property
    def schritte(self) -> int:
        return len(self.positionen)

    def erste_sendung(self) -> Sendeanfrage:
        _, sendung = self._schritt(self.positionen[0])
        return sendung

    def _zweigt_ab(self, position: int, neu: BeurteilteZeile) -> bool:
        """Whether a conversation would have gone on otherwise. Other words alone do not tell."""
        if neu.urteil.befund is Befund.ANFRAGEFEHLER or not (self.schritte > 1 or neu.ziel):
            return False
        alt, regeln = self.quelle.beurteile_bei(position), neu.optionen.regeln
        if position == self.positionen[-1] and not (alt.urteil.ist or neu.urteil.ist):
            return False
        a, b = (
            (list(map(regeln.vergleichsform, z.urteil.ist)), z.urteil.befund in ZERBROCHEN)
            for z in (alt, neu)
        )
        return alt.zeile.abgezweigt or normalform(a) != normalform(b)

    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None:
        for position in self.positionen:
            beobachtung = await sende(*self._schritt(position))
            anders = self.ganze_dialoge and self._zweigt_ab(position, beobachtung.beurteilt)
            schreibe(zeile := beobachtung.niederschrift(Ausfuehrung(abgezweigt=anders)))
            if zeile.beurteilt.urteil.befund is Befund.ANFRAGEFEHLER:
                return


def _ohne(lauf: Lauf, alle: list[Kennzahlen], ohne: set[int], grund: str) -> list[Kennzahlen]:
    """`ohne` are the positions of lines that cannot be sent."""
    if zeilen := [antwort.zeile for antwort in alle if antwort.position in ohne]:
        meldung = f"{lauf.quelle.name}, line {zeilen[0]}: {grund}"
        if len(zeilen) == len(alle):
            raise Eingabefehler(meldung)
        warne(f"{meldung}. Such lines are left out: {len(zeilen)}.")
    return [antwort for antwort in alle if antwort.position not in ohne]


def _sendbare_antworten(lauf: Lauf, wahl: Wahl, verwaiste: set[int]) -> list[Kennzahlen]:
    alle, nur, gesucht = list(lauf.kennzahlen()), wahl.nur, set(wahl.faelle)
    gewaehlt = [
        a for a in alle if (not nur or a.befund in nur) and (not gesucht or a.fall in gesucht)
    ]
    if set(nur) - {*ZERBROCHEN, Befund.OHNE_SOLL} and any(a.ziel and not a.mit_soll for a in alle):
        warne("--nur selects single answers by their own verdict, not conversations by theirs.")
    if not gewaehlt:
        raise Eingabefehler(f"{lauf.angabe}: no answer is {' or '.join(nur)}")
    if wahl.ohne_schon_falsche:
        gewaehlt = [a for a in gewaehlt if Hinweis.SCHON_FALSCH not in (a.hinweise or "").split()]
        if not gewaehlt:
            raise Eingabefehler(f"{lauf.angabe}: every cut answer was wrong before the cut")
    leere = {antwort.position for antwort in gewaehlt if not antwort.mit_anfrage}
    gewaehlt = _ohne(lauf, gewaehlt, leere, "there is no `anfrage` to send again")
    grund = "it goes on from an answer that only the old server has, and this run lacks"
    return _ohne(lauf, gewaehlt, verwaiste, grund)


def _pruefe_werkzeugtausch(lauf: Lauf, positionen: list[int], neue: Werkzeuge) -> None:
    angebote = [
        lies_anfrage(zeile.anfrage, None).werkzeuge for zeile in map(lauf.zeile_bei, positionen)
    ]
    if not any(angebote):
        raise Eingabefehler(
            f"{lauf.angabe}: no request offers tools that --werkzeuge could replace"
        )
    bisher = {name for angebot in angebote if angebot for name in angebot.funktionen}
    if fehlende := sorted(bisher - neue.funktionen.keys()):
        warne(f"--werkzeuge replaces the whole list, and lacks: {', '.join(fehlende)}.")


def _ist_ersetzt(zeile: Zeile) -> bool:
    return zeile.unter is not None and zeile.unter.ersetzt


def plane(lauf: Lauf, wahl: Wahl, basis: str, abwandlung: Abwandlung) -> list[Wiederholrunde]:
    runden: dict[tuple[str, int], list[Kennzahlen]] = defaultdict(list)
    vorgaenger = Vorgaenger(lauf)
    for antwort in _sendbare_antworten(lauf, wahl, vorgaenger.verwaiste):
        # An attempt that was made again asks what its step does.
        if wahl.nur or antwort.unterzug == 0 or not _ist_ersetzt(lauf.zeile_bei(antwort.position)):
            runden[antwort.fall, antwort.runde].append(antwort)
    if spaetere := sum(antwort.zug > 0 for runde in runden.values() for antwort in runde):
        warne(
            f"Later steps of dialogues: {spaetere}. They reuse the old run's history, "
            "not the new answers."
        )
    kurze = sum(len(runde) < max(a.zuege_soll or 1 for a in runde) for runde in runden.values())
    if kurze and not wahl.nur:
        warne(
            f"Dialogues that stopped early in the old run: {kurze}. Their missing steps cannot be "
            "sent; any that now get that far count as unfinished."
        )
    if abwandlung.werkzeuge:
        _pruefe_werkzeugtausch(
            lauf, [runde[0].position for runde in runden.values()], abwandlung.werkzeuge
        )
    return [
        Wiederholrunde(
            schluessel,
            [a.position for a in sorted(runde, key=lambda a: (a.zug, a.unterzug))],
            lauf,
            vorgaenger,
            basis,
            abwandlung,
            not wahl.nur,
        )
        for schluessel, runde in runden.items()
    ]
