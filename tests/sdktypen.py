"""Whether a request body is what an SDK's types describe, with no field more or less."""

import collections.abc
import types
import typing
from functools import cache

from typing_extensions import get_type_hints, is_typeddict


@cache
def _felder(typ):
    return get_type_hints(typ, include_extras=True)


def passt(wert, typ):
    art, teile = typing.get_origin(typ), typing.get_args(typ)
    if is_typeddict(typ):
        felder = _felder(typ)
        noetige = {n for n, t in felder.items() if typing.get_origin(t) is typing.Required}
        return (
            isinstance(wert, dict)
            and noetige <= wert.keys() <= felder.keys()
            and all(passt(teil, felder[name]) for name, teil in wert.items())
        )
    if art in (typing.Required, typing.Annotated):
        return passt(wert, teile[0])
    if art in (typing.Union, types.UnionType):
        return any(passt(wert, teil) for teil in teile)
    if art is typing.Literal:
        return wert in teile
    if art in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(wert, list) and all(passt(teil, teile[0]) for teil in wert)
    return isinstance(wert, art or typ)
