"""Two rounds side by side. Steps follow their calls, which are paired as in any comparison."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from analyse.auswertung.seitendaten.abweichungen import Abweichungen, Spalte, abweichungen
from analyse.auswertung.seitendaten.rundenform import Rundenform, Teil
from analyse.urteil.aufrufdiff import gegenstuecke


class Ausrichtung(Struct, frozen=True):
    teile: list[list[int]]  # the pairs of indices that share a row
    seiten: list[Abweichungen]


def _versuche(form: Rundenform, andere: Rundenform, vergebene: Iterable[int]) -> Iterator[int]:
    """Its uncounted calls that are closer to one that only the other round has than to its own."""
    eigene = [form.aufrufe[nummer] for nummer in form.gezaehlte]
    fremde = [andere.aufrufe[nummer] for nummer in andere.gezaehlte.difference(vergebene)]
    for nummer in form.aufrufe.keys() - form.gezaehlte:
        aufruf = form.aufrufe[nummer]
        hier, dort = ([a for a in alle if a.name == aufruf.name] for alle in (eigene, fremde))
        paare = gegenstuecke(hier + dort, [aufruf]) if dort else ()
        if any(p.neu is not None and (p.alt or 0) >= len(hier) for p in paare):
            yield nummer


def _auswahlen(
    links: Rundenform, rechts: Rundenform, paare: dict[int, int]
) -> Iterator[tuple[Iterable[int], ...]]:
    """Calls of the same planned step have the first choice, and then those that count."""
    geplante: dict[object, tuple[int, ...]]
    geplante = {t.marke: t.aufrufe for t in links.teile if isinstance(t.marke, int)}
    for teil in (t for t in rechts.teile if isinstance(t.marke, int) and t.marke in geplante):
        yield links.gezaehlte & {*geplante[teil.marke]}, rechts.gezaehlte & {*teil.aufrufe}
    yield links.gezaehlte, rechts.gezaehlte
    yield links.gezaehlte, _versuche(rechts, links, paare.values())
    yield _versuche(links, rechts, paare), rechts.gezaehlte
    yield links.aufrufe.keys() - links.gezaehlte, rechts.aufrufe.keys() - rechts.gezaehlte


def _aufrufpaare(links: Rundenform, rechts: Rundenform) -> dict[int, int]:
    """From right to left."""
    paare: dict[int, int] = {}
    for linke, rechte in _auswahlen(links, rechts, paare):
        alte, neue = sorted({*linke} - {*paare.values()}), sorted({*rechte} - paare.keys())
        if {links.aufrufe[n].name for n in alte} & {rechts.aufrufe[n].name for n in neue}:
            alle = gegenstuecke([links.aufrufe[n] for n in alte], [rechts.aufrufe[n] for n in neue])
            paare |= {
                neue[p.neu]: alte[p.alt]
                for p in alle
                if p.alt is not None and p.neu is not None and not p.vertauscht
            }
    return paare


def _der_reihe_nach(links: Sequence[Teil], rechts: Sequence[Teil]) -> Iterator[tuple[int, int]]:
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

    def marke(teil: Teil) -> Hashable:
        gepaarte = [nummer for nummer in teil.aufrufe if nummer in paare]
        if teil.marke is not None or teil.art != "schritt" or not gepaarte:
            return teil.marke
        ort = links.orte[paare[min(gepaarte, key=lambda n: (n not in rechts.gezaehlte, n))]]
        return (ort,) if links.teile[ort].art == "schritt" else None

    marken = [(ort,) if t.marke is None else t.marke for ort, t in enumerate(links.teile)]
    gleiche = SequenceMatcher(None, marken, list(map(marke, rechts.teile)), autojunk=False)
    a = b = 0
    for bis_a, bis_b, laenge in gleiche.get_matching_blocks():
        dazwischen = _der_reihe_nach(links.teile[a:bis_a], rechts.teile[b:bis_b])
        yield from ([a + n, b + m] for n, m in dazwischen)
        yield from ([bis_a + n, bis_b + n] for n in range(laenge))
        a, b = bis_a + laenge, bis_b + laenge


def richte_aus(links: Rundenform, rechts: Rundenform) -> Ausrichtung:
    paare = _aufrufpaare(links, rechts)
    reihen = list(_reihen(links, rechts, paare))
    seiten = abweichungen(
        Spalte(links, [a for a, _ in reihen], {a: b for b, a in paare.items()}),
        Spalte(rechts, [b for _, b in reihen], paare),
    )
    return Ausrichtung(reihen, seiten)
