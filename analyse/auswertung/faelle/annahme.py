"""Observed calls as a `soll`: by themselves, in place of one, or as further variants of it."""

from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Befund
from analyse.erwartung.matcher import darf_fehlen, matcher_in, passt
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import BELIEBIG, Soll, Variante, lies_soll
from analyse.erwartung.variantenregister import Variantenregister
from analyse.urteil.gesamtabgleich import Gesamtabgleich, gesamtabgleich

Aufrufe = list[Aufruf]
_KEINE: Soll = (Variante(()),)


def _woertlich(wert: Any) -> Any:
    """A model's arguments are never matchers, whatever they look like."""
    if isinstance(wert, list):
        return list(map(_woertlich, wert))
    if not isinstance(wert, dict):
        return wert
    if any(name.startswith("$") for name in wert):
        return {"$woertlich": wert}
    return {name: _woertlich(teil) for name, teil in wert.items()}


def _mit_matchern(erwartet: Any, argumente: dict[str, Any]) -> Any:
    """What someone loosened by hand stays so, as far as it still fits."""
    if passt(erwartet, argumente):
        return erwartet
    neue, (art, angabe) = _woertlich(argumente), matcher_in(erwartet)
    if art == "$mindestens" and isinstance(angabe, dict):
        return {art: _mit_matchern(angabe, {n: w for n, w in argumente.items() if n in angabe})}
    if art or matcher_in(neue)[0] or not isinstance(erwartet, dict):
        return neue
    return neue | {
        name: wert
        for name, wert in erwartet.items()
        if (passt(wert, argumente[name]) if name in argumente else darf_fehlen(wert))
    }


def varianten_in(soll: Any) -> list[Any]:
    art, angabe = matcher_in(soll)
    return list(angabe) if art == "$eins_von" else [] if soll is None else [soll]


def _eins_von(varianten: list[Any]) -> Any:
    return {"$eins_von": varianten} if varianten[1:] else varianten[0]


class Annahme(Struct, frozen=True):
    """`im_ganzen`: it is a `soll_gesamt`, in which surplus free calls do not count."""

    regeln: Regeln
    geordnet: bool = False
    im_ganzen: bool = True

    def _abgleich(self, soll: Soll, aufrufe: Aufrufe) -> Gesamtabgleich:
        regeln = self.regeln if self.im_ganzen else replace(self.regeln, frei=())
        return gesamtabgleich(aufrufe, soll, regeln)

    def _soll(self, wert: Any) -> Soll:
        return lies_soll(wert, self.geordnet) or ()

    def _erfuellt(self, soll: Soll, aufrufe: Aufrufe) -> bool:
        return bool(soll) and self._abgleich(soll, aufrufe).treffer.befund is Befund.GELUNGEN

    def _form(self, aufrufe: Aufrufe) -> tuple[bytes, ...]:
        formen = [self.regeln.vergleichsschluessel(aufruf) for aufruf in aufrufe]
        return tuple(formen if self.geordnet else sorted(formen))

    def _verschiedene(self, runden: list[Aufrufe]) -> list[Aufrufe]:
        erste: dict[tuple[bytes, ...], Aufrufe] = {}
        for aufrufe in runden:
            erste.setdefault(self._form(aufrufe), aufrufe)
        return list(erste.values())

    def verhalten(self, runden: list[Aufrufe]) -> frozenset[tuple[bytes, ...]]:
        """Equal for rounds that made the same calls, as far as those count."""
        gezaehlte = ([r[n] for n in self._abgleich(_KEINE, r).gezaehlte] for r in runden)
        return frozenset(map(self._form, gezaehlte))

    def _variante(self, aufrufe: Aufrufe, erste: Soll) -> list[dict[str, Any]]:
        """`erste` is the first variant so far, if there is one."""
        bisherige = [erwartet for variante in erste for erwartet in variante.aufrufe or ()]
        # A lookup that was expected by name stays so.
        gezaehlte = self._abgleich(erste or _KEINE, aufrufe).gezaehlte
        if not gezaehlte:
            # Without these, an answer that was made up would pass.
            werkzeuge = dict.fromkeys(aufruf.name for aufruf in aufrufe)
            return [{"name": name, "arguments": BELIEBIG} for name in werkzeuge]
        liste = []
        for aufruf in (aufrufe[nummer] for nummer in gezaehlte):
            knapp = self.regeln.ohne_ignorierte(aufruf)
            # A rule that names an index would strike the shortened list a second time.
            argumente = (knapp if self.regeln.ohne_ignorierte(knapp) == knapp else aufruf).arguments
            gleichnamige = [erwartet for erwartet in bisherige if erwartet.name == aufruf.name]
            gleichnamige.sort(key=lambda erwartet: not passt(erwartet.arguments, argumente))
            erwartet = bisherige.pop(bisherige.index(gleichnamige[0])) if gleichnamige else None
            wert = (
                _mit_matchern(erwartet.arguments, argumente) if erwartet else _woertlich(argumente)
            )
            liste.append({"name": aufruf.name, "arguments": wert})
        return liste

    def ersatz(self, soll: Any, runden: list[Aufrufe]) -> Any:
        """Of the variants so far, those stay as they are that a round still satisfies.

        Any lookups satisfy [], so that stays only for a round without a call.
        """
        bisherige = [v for v in varianten_in(soll) if v != [] or not all(runden)]
        gelesene = list(map(self._soll, bisherige))
        register = Variantenregister(self.regeln, tuple(chain.from_iterable(gelesene)))
        erfuellte = {
            id(v) for r in runden for v in register.kandidaten(r) if self._erfuellt((v,), r)
        }
        paare = zip(bisherige, gelesene, strict=True)
        varianten = [wert for wert, alle in paare if not erfuellte.isdisjoint(map(id, alle))]
        return self._ergaenzt(varianten, runden, soll)

    def erweiterung(self, soll: Any, runden: list[Aufrufe]) -> Any:
        return self._ergaenzt(varianten_in(soll), runden, soll)

    def _ergaenzt(self, varianten: list[Any], runden: list[Aufrufe], vorlage: Any) -> Any:
        register = Variantenregister(self.regeln, tuple(chain(*map(self._soll, varianten))))
        erste = (lies_soll(vorlage) or ())[:1]
        for aufrufe in self._verschiedene(runden):
            if not self._erfuellt(register.kandidaten(aufrufe), aufrufe):
                varianten.append(self._variante(aufrufe, erste))
                register.nimm(self._soll(varianten[-1]))
        return vorlage if varianten == varianten_in(vorlage) else _eins_von(varianten)
