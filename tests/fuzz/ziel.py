"""What a target is made of."""

import random
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import atheris

_ABLAGE = tempfile.TemporaryDirectory()


def ablage(name):
    return Path(_ABLAGE.name, name)


@dataclass(frozen=True)
class Ziel:
    """`verforme` knows the input's structure. The share `roh` of mutations is libFuzzer's own."""

    pruefe: Callable[[bytes], None]
    saat: Callable[[], Iterable[bytes]]
    verforme: Callable[[bytes, random.Random], bytes]
    roh: float = 0

    def mutiere(self, daten, grenze, saat):
        if (zufall := random.Random(saat)).random() < self.roh:
            return atheris.Mutate(daten, grenze)
        neue = self.verforme(daten, zufall)
        return neue if len(neue) <= grenze else daten
