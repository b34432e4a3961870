"""Which case a round is of, where nobody has named it. One of these serves all runs of a command.

Questions that differ only in masked text are one case. One question under several system prompts
or sets of tools is several, and each pairs with the one most like it in the runs before.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from msgspec import Struct

from analyse.erwartung.korrektur import Fallkorrektur, Korrekturen, fuer_geschwaerzte_frage
from analyse.erwartung.muster import maskiere
from analyse.protokoll.fallkennung import fallkennung, ist_abgeleitet
from analyse.protokoll.platzhalter import hat_platzhalter, ohne_nummern
from analyse.runden.chats import Chat
from analyse.runden.rahmen import Rahmen, rahmen_von
from analyse.runden.strang import Fragen, Strang, ist_fest

# More are no roles, but a prompt that differs in every request.
_MAX_GEPAARTE = 20


class _Herkunft(Struct, frozen=True):
    """A round's id as it stands, and its messages. `fuer_sich`, the one is not of the others."""

    fragen: Fragen
    fall: str
    fuer_sich: bool = False


def _rahmen(strang: Strang) -> Rahmen | None:
    """A chat's first: who answers later may be the model's choice."""
    while strang.davor and strang.davor.heutiger is not strang:
        strang = strang.davor.heutiger
    return None if ist_fest(strang.erstes) else strang.rahmen


def _paare(neue: list[Rahmen], bekannte: Mapping[Rahmen, str]) -> Iterator[tuple[Rahmen, str]]:
    freie, vergebene = set(neue), set[str]()
    alle = [(r, r) for r in neue if r in bekannte]
    if len(neue) <= _MAX_GEPAARTE >= len(bekannte):
        alle += sorted(((n, b) for n in neue for b in bekannte), key=lambda p: -p[0].naehe(p[1]))
    for neu, bekannt in alle:
        if neu in freie and bekannte[bekannt] not in vergebene:
            freie.remove(neu)
            vergebene.add(bekannte[bekannt])
            yield neu, bekannte[bekannt]


def _gemeinte(fall: Fallkorrektur, rahmen: list[Rahmen]) -> list[Rahmen]:
    """Not a guard or a router, which shares no tool with an agent that could meet the case."""
    erwartete = fall.werkzeuge if rahmen[1:] else set()
    bekannte = {n for einer in rahmen if erwartete & set(einer.werkzeuge) for n in einer.werkzeuge}
    return [
        einer
        for einer in rahmen
        if not (bekannte and bekannte.isdisjoint(einer.werkzeuge or bekannte))
    ]


class Benennung:
    """Adds to `korrekturen` each id that it gives to a round of one of those cases.

    `genannte` are the ids that the runs' lines have from `lauf` or a header. `zum_speichern`, masks
    find a round's case but merge no ids.
    """

    def __init__(
        self,
        korrekturen: Korrekturen,
        masken: tuple[str, ...],
        genannte: Collection[str] = (),
        zum_speichern: bool = False,
    ) -> None:
        self._zum_speichern = zum_speichern
        self._korrekturen, self._masken, self._genannte = korrekturen, masken, genannte
        self._maskiert = cache(lambda frage: ohne_nummern(maskiere(frage, masken)))
        self._faelle = {id: k for id, k in korrekturen.items() if ist_abgeleitet(id) and k.name}
        self._geschwaerzt = hat_platzhalter([fall.gefragt for fall in self._faelle.values()])
        self._mit_auftakt: dict[Fragen, dict[str, str]] = defaultdict(dict)
        for kennung, fall in self._faelle.items():
            if fall.auftakt is not None:
                text = rahmen_von(fall.auftakt, (), masken).auftakt
                self._mit_auftakt[self.vergleichbar(tuple(fall.gefragt))][text] = kennung
        self.anlaeufe: dict[str, int] = {}  # by question, how often the runs so far began it
        self.geteilte: list[str] = []  # cases that share their question, unless by `auftakt`
        self._erste_ids: dict[str, str] = {}
        self._bekannte: dict[str, tuple[tuple[Rahmen, str], ...]] = {}

    def vergleichbar(self, fragen: Fragen) -> Fragen:
        return tuple(map(self._maskiert if self._masken else ohne_nummern, fragen))

    def _fall_fuer(self, fragen: Fragen) -> Fallkorrektur | None:
        """By its messages alone."""
        if not self._korrekturen:
            return None
        verglichen = self.vergleichbar(fragen)
        kennungen = map(fallkennung, dict.fromkeys((fragen, verglichen)))
        if fall := next(filter(None, map(self._korrekturen.get, kennungen)), None):
            return fall
        if self._geschwaerzt or hat_platzhalter(fragen):
            return fuer_geschwaerzte_frage(verglichen, self._faelle.values(), self._masken)
        return None

    def _auftakte(self, fragen: Fragen) -> dict[str, str]:
        """Those of the cases with these messages, each with its case's id."""
        return self._mit_auftakt.get(self.vergleichbar(fragen), {}) if self._mit_auftakt else {}

    def _laut_auftakt(
        self, fragen: Fragen, rahmen: Rahmen | None, ausser: Collection[str] = ()
    ) -> str | None:
        """The id of the case whose `auftakt` is this prompt, or else the longest part of it."""
        if not (rahmen and (auftakte := self._auftakte(fragen))):
            return None
        teile = (
            text for text, fall in auftakte.items() if fall not in ausser and text in rahmen.auftakt
        )
        return auftakte.get(rahmen.auftakt) or auftakte.get(max(teile, key=len, default="\n"))

    def chats(self, straenge: list[Strang]) -> list[Fragen]:
        """Those that a case lists, as the run words them where a credential makes a difference."""
        gelistete = [tuple(fall.fragen) for fall in self._faelle.values() if fall.fragen]
        gestellte = dict.fromkeys(s.fragen for s in straenge if gelistete and s.fragen[1:])
        geschwaerzte = (f for f in gestellte if self._geschwaerzt or hat_platzhalter(f))
        return gelistete + [f for f in geschwaerzte if (fall := self._fall_fuer(f)) and fall.fragen]

    def hat_frage(self, fragen: Fragen) -> bool:
        return bool(self._auftakte(fragen)) or self._fall_fuer(fragen) is not None

    def hat_fall(self, strang: Strang) -> bool:
        eigene_id = not strang.benannt and strang.erstes.platz.fall in self._korrekturen
        return eigene_id or self.hat_frage(strang.fragen)

    def hat_eigenen_fall(self, strang: Strang, aufrufer: Strang) -> bool:
        eigene_frage = strang.fragen != aufrufer.fragen and self.hat_fall(strang)
        return eigene_frage or self._laut_auftakt(strang.fragen, strang.rahmen) is not None

    def verlangt(self, strang: Strang, gestellte: Collection[Fragen]) -> bool:
        """Whether a request without tools is a round. `gestellte` were asked with tools."""
        if self._laut_auftakt(strang.fragen, strang.rahmen):
            return True
        bekannt = self._kennung(strang.fragen) in self._erste_ids or self.hat_fall(strang)
        return bekannt and self.vergleichbar(strang.fragen) not in gestellte

    def _ids_je_rahmen(
        self, gruppe: str, fragen: Fragen, fall: str, rahmen: list[Rahmen]
    ) -> dict[Rahmen, str]:
        bekannte = dict(self._bekannte.get(gruppe, ()))
        # As nearly always.
        if not (rahmen[1:] or bekannte or self._faelle):
            self._bekannte[gruppe] = tuple((einer, fall) for einer in rahmen)
            return dict.fromkeys(rahmen, fall)
        auftakte = self._auftakte(fragen)
        ids = {einer: auftakte[einer.auftakt] for einer in rahmen if einer.auftakt in auftakte}
        vergebene = set(ids.values())
        freie = {einer: kennung for einer, kennung in bekannte.items() if kennung not in vergebene}
        ids |= _paare([einer for einer in rahmen if einer not in ids], freie)
        vergebene = set(ids.values())
        for einer in (einer for einer in rahmen if einer not in ids):
            eigene = fallkennung((*self.vergleichbar(fragen), einer.auftakt, *einer.werkzeuge))
            mehrere = rahmen[1:2] or bekannte or eigene in self._faelle
            ids[einer] = self._laut_auftakt(fragen, einer, vergebene) or (
                eigene if mehrere else fall
            )
        self._bekannte[gruppe] = tuple((bekannte | ids).items())
        return ids

    def _benenne_gruppe(
        self, gruppe: str, herkunft: _Herkunft, eigene: list[Strang]
    ) -> dict[Strang, str]:
        fragen, erste = herkunft.fragen, herkunft.fall
        fall, rahmen = self._erste_ids.setdefault(gruppe, erste), {s: _rahmen(s) for s in eigene}
        haeufige = [einer for einer, _ in Counter(filter(None, rahmen.values())).most_common()]
        ids = self._ids_je_rahmen(gruppe, fragen, fall, haeufige)
        if korrektur := self._korrekturen.get(erste) or self._fall_fuer(fragen):
            for kennung in [ids[einer] for einer in _gemeinte(korrektur, haeufige)] or [fall]:
                self._korrekturen.setdefault(kennung, korrektur)
        if haeufige[1:] and not set(ids.values()) <= set(self._auftakte(fragen).values()):
            self.geteilte += ids.values()
        # A round that does not show its prompt goes with the commonest.
        sonst = ids[haeufige[0]] if haeufige else fall
        return {
            strang: ids[einer] if einer else self._laut_auftakt(fragen, strang.rahmen) or sonst
            for strang, einer in rahmen.items()
        }

    def _herkunft(self, strang: Strang, chat: Chat | None) -> _Herkunft:
        if chat:
            return _Herkunft(chat.fragen, fallkennung(chat.fragen))
        gespeichert, frage = strang.erstes.platz.fall, strang.erstes.anfrage.frage
        if strang.zweig_von and strang.zweig_von.heutiger.stationen:
            return self._herkunft(strang.zweig_von.heutiger, None)
        if not frage or fallkennung((*frage.fruehere, *frage.neue)[frage.alte :]) != gespeichert:
            # It was named before. Only a single message can still find a case.
            weitere = (station.glied.anfrage for station in strang.stationen[1:])
            im_chat = any(anfrage.frage and not anfrage.ergebnisse for anfrage in weitere)
            return _Herkunft(
                () if im_chat or not strang.rahmen else strang.fragen, gespeichert, True
            )
        # A turn whose history was held or trimmed is named after all of it, unless a case says no.
        if gespeichert in self._korrekturen and not self.hat_frage(strang.fragen):
            return _Herkunft(frage.neue, gespeichert)
        ganz = strang.fragen == (*frage.fruehere, *frage.neue) and not frage.alte
        return _Herkunft(strang.fragen, gespeichert if ganz else fallkennung(strang.fragen))

    def _kennung(self, fragen: Fragen) -> str:
        """The same for all messages that differ only in masked text."""
        return fallkennung(self.vergleichbar(fragen))

    def _gruppe(self, herkunft: _Herkunft) -> str:
        """What rounds share that may be one case. Not so if their cases expect different things."""
        if herkunft.fuer_sich or self._zum_speichern or not self._masken:
            return herkunft.fall
        gemeinsam = self._korrekturen.get(kennung := self._kennung(herkunft.fragen))
        mehrdeutig = gemeinsam and gemeinsam.name is None and herkunft.fall in self._korrekturen
        return herkunft.fall if mehrdeutig else kennung

    def _mit_fallnamen(self, ids: dict[Strang, str]) -> dict[Strang, str]:
        """A case's own id, where another run has it. Not for a dialogue's part, nor for several."""
        faelle = {id: k for id in set(ids.values()) if (k := self._korrekturen.get(id))}
        anzahl = Counter(fall.name for fall in faelle.values())
        namen = {
            kennung: name
            for kennung, fall in faelle.items()
            if (name := fall.name) and name in self._genannte and anzahl[name] == 1
            if self._korrekturen[name].zuege == fall.zuege
        }
        return {strang: namen.get(kennung, kennung) for strang, kennung in ids.items()}

    def benenne(self, straenge: list[Strang], chats: Mapping[Strang, Chat]) -> dict[Strang, str]:
        """The ids of one run's rounds that have no name."""
        gruppen: dict[str, list[Strang]] = defaultdict(list)
        for strang in straenge:
            gruppen[self._gruppe(self._herkunft(strang, chats.get(strang)))].append(strang)
        ids: dict[Strang, str] = {}
        while gruppen:
            gruppe, eigene = gruppen.popitem()
            teile: dict[str, list[Strang]] = defaultdict(list)
            # Nor if their own lines do.
            getrennt = len({strang.erstes.erwartet for strang in eigene}) > 1
            for strang in eigene:
                teile[
                    self._herkunft(strang, chats.get(strang)).fall if getrennt else gruppe
                ].append(strang)
            for teil, gleiche in teile.items():
                herkunft = self._herkunft(gleiche[0], chats.get(gleiche[0]))
                ids |= self._benenne_gruppe(teil, herkunft, gleiche)
        return self._mit_fallnamen(ids) if self._genannte else ids
