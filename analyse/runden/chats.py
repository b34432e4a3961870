"""Each message of the user starts a case, unless a case lists the chat, which is then one round."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from msgspec import Struct

from analyse.runden.strang import Fragen, Strang

# Any number of missing steps shows that a round is not whole.
_LUECKE = 2


class Chat(Struct, frozen=True):
    """The messages of the case that a round is for. It may not have got to the last."""

    fragen: Fragen
    bricht_ab: bool = False


def _modellzuege(strang: Strang) -> int:
    frage = strang.erstes.anfrage.frage
    return frage.modellzuege if frage else 0


def _ziehe_zusammen(strang: Strang, vergebene: Collection[Strang], verloren: set[Strang]) -> Strang:
    """The chat's first turn takes over the steps of the others."""
    kette = [strang]
    while (davor := kette[0].davor) and davor.stationen and davor not in vergebene:
        kette.insert(0, davor)
    erster, *weitere = kette
    vorlauf = _modellzuege(erster)
    for station in erster.stationen if erster in verloren else ():
        station.zug += _LUECKE
    vorlauf -= _LUECKE if erster in verloren else 0
    for teil in weitere:
        zug = erster.letzte.zug + 1
        # Steps that only a later turn's history still has.
        if erster.letzte.glied.antwort.aufrufe:
            zug = max(zug, _modellzuege(teil) - vorlauf)
        erster.nimm_auf(teil, zug)
    return erster


def vereine_chats(
    straenge: list[Strang],
    gelistete: Collection[Fragen],
    vergleichbar: Callable[[Fragen], Fragen],
    hat_fall: Callable[[Strang], bool],
    alle: bool,
) -> dict[Strang, Chat]:
    """With `alle`, also the chats that no case lists."""
    fragen = {strang: vergleichbar(strang.fragen) for strang in straenge}
    chats = {vergleichbar(chat): chat for chat in gelistete}
    nach_anfang: dict[Fragen, list[Fragen]] = defaultdict(list)
    for verglichen, chat in chats.items():
        for laenge in range(1, len(chat)):
            nach_anfang[verglichen[:laenge]].append(chat)
    fortgesetzte = {strang.davor for strang in straenge}
    for strang in (s for s in straenge if alle and s.fragen[1:] and s not in fortgesetzte):
        if not (hat_fall(strang) or fragen[strang] in nach_anfang):
            chats.setdefault(fragen[strang], strang.fragen)
    # Where this run has the turn before elsewhere, it was lost here.
    begonnene = set(fragen.values())
    verloren = {strang for strang in straenge if fragen[strang][:-1] in begonnene}
    vereinte: dict[Strang, Chat] = {}
    runden = Counter[Fragen]()
    for strang in sorted(straenge, key=lambda strang: -len(strang.fragen)):
        if not strang.stationen or strang in vereinte:
            continue
        if fragen[strang] in chats:
            gemeint = Chat(chats[fragen[strang]])
        elif fragen[strang] in nach_anfang and not (strang in fortgesetzte or hat_fall(strang)):
            # Of the chats that begin alike, it is the one with fewest rounds.
            gemeint = Chat(min(nach_anfang[fragen[strang]], key=runden.__getitem__), bricht_ab=True)
        else:
            continue
        vereinte[_ziehe_zusammen(strang, vereinte, verloren)] = gemeint
        runden[gemeint.fragen] += 1
    return vereinte
