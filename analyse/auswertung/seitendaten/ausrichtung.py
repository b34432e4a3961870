"""Two rounds side by side. Steps follow their calls, which are paired as in any comparison.

A round's parts are its steps, each after the user's messages that it answers.
"""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from analyse.auswertung.transkript import Schrittansicht, alle_aufrufe
from analyse.begriffe import Aufruf
from analyse.jsonwerte import ist_gleich, normalform
from analyse.urteil.aufrufdiff import gegenstuecke
from analyse.urteil.runde import BeurteilteRunde


class Abweichung(Struct, frozen=True):
    """Two calls to one tool by their numbers, and the arguments in which they differ."""

    links: int
    rechts: int
    argumente: list[str]


class Ausrichtung(Struct, frozen=True):
    teile: list[list[int]]  # the pairs of indices that share a row
    abweichungen: list[Abweichung]


class _Teil(Struct, frozen=True):
    art: str
    # Equal for parts that belong together whatever they call: a message, or a planned step.
    marke: str | int | None = None
    aufrufe: tuple[int, ...] = ()  # by their numbers


class Rundenform(Struct, frozen=True):
    """All of a round that its alignment depends on."""

    teile: tuple[_Teil, ...]
    aufrufe: dict[int, Aufruf]  # as they are compared, by their numbers
    gezaehlte: tuple[int, ...]

    @classmethod
    def von(
        cls, runde: BeurteilteRunde, schritte: Sequence[Schrittansicht], je_zug: bool
    ) -> "Rundenform":
        """With `je_zug`, steps go by their numbers alone."""
        teile: list[_Teil] = []
        for schritt in schritte:
            teile += (_Teil("frage", None if je_zug else frage) for frage in schritt.fragen)
            if schritt.unter:
                teile.append(_Teil("versuch"))
            elif je_zug:
                teile.append(_Teil("schritt", schritt.zug))
            else:
                nummern = tuple(aufruf.nummer for aufruf in alle_aufrufe([schritt]))
                teile.append(_Teil("schritt", None, nummern))
        aufrufe = enumerate(() if je_zug else runde.aufrufe)
        lesbare = {n: a for n, a in aufrufe if a.versuch.arguments is not None}
        return cls(
            tuple(teile),
            {n: runde.regeln.vergleichsform(aufruf.aufruf) for n, aufruf in lesbare.items()},
            tuple(nummer for nummer, aufruf in lesbare.items() if aufruf.zaehlt),
        )

    @property
    def schluessel(self) -> Hashable:
        return self.teile, self.gezaehlte, normalform(list(self.aufrufe.items()))


def _aufrufpaare(links: Rundenform, rechts: Rundenform) -> dict[int, int]:
    """From right to left. Counted calls have the first choice."""
    paare: dict[int, int] = {}
    for wahl in ((links.gezaehlte, rechts.gezaehlte), (links.aufrufe, rechts.aufrufe)):
        vergebene = set(paare.values())
        alte, neue = (
            [n for n in wahl[0] if n not in vergebene],
            [n for n in wahl[1] if n not in paare],
        )
        if alte and neue:
            alle = gegenstuecke([links.aufrufe[n] for n in alte], [rechts.aufrufe[n] for n in neue])
            paare |= {
                neue[p.neu]: alte[p.alt]
                for p in alle
                if p.alt is not None and p.neu is not None and not p.vertauscht
            }
    return paare


def _der_reihe_nach(links: Sequence[_Teil], rechts: Sequence[_Teil]) -> Iterator[tuple[int, int]]:
    """Parts of one kind pair up as soon as they can. Else the side with more of them goes on."""
    a = b = 0
    while a < len(links) and b < len(rechts):
        if links[a].art == rechts[b].art:
            yield a, b
            a, b = a + 1, b + 1
        elif (links[a].art == "versuch", len(links) - a) > (
            rechts[b].art == "versuch",
            len(rechts) - b,
        ):
            a += 1
        else:
            b += 1


def _reihen(links: Rundenform, rechts: Rundenform, paare: dict[int, int]) -> Iterator[list[int]]:
    """A step goes with the counterpart of its first counted call, or else of its first call."""
    orte = {nummer: teil for teil in links.teile for nummer in teil.aufrufe}

    def marke(teil: _Teil) -> Hashable:
        if gepaarte := [nummer for nummer in teil.aufrufe if paare.get(nummer) in orte]:
            return orte[paare[min(gepaarte, key=lambda n: (n not in rechts.gezaehlte, n))]]
        return None if teil.marke is None else teil

    marken = [t if t.aufrufe or t.marke is not None else object() for t in links.teile]
    gleiche = SequenceMatcher(None, marken, list(map(marke, rechts.teile)), autojunk=False)
    a = b = 0
    for bis_a, bis_b, laenge in gleiche.get_matching_blocks():
        dazwischen = _der_reihe_nach(links.teile[a:bis_a], rechts.teile[b:bis_b])
        yield from ([a + n, b + m] for n, m in dazwischen)
        yield from ([bis_a + n, bis_b + n] for n in range(laenge))
        a, b = bis_a + laenge, bis_b + laenge


def _andere_argumente(links: Aufruf, rechts: Aufruf) -> list[str]:
    a, b = links.arguments, rechts.arguments
    return [
        name for name in a | b if not (name in a and name in b and ist_gleich(a[name], b[name]))
    ]


def richte_aus(links: Rundenform, rechts: Rundenform) -> Ausrichtung:
    paare = _aufrufpaare(links, rechts)
    abweichungen = [
        Abweichung(alt, neu, argumente)
        for neu, alt in paare.items()
        if (argumente := _andere_argumente(links.aufrufe[alt], rechts.aufrufe[neu]))
    ]
    return Ausrichtung(list(_reihen(links, rechts, paare)), abweichungen)
