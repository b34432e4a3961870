"""Finding and replacing credentials. Whatever is stored of a conversation passes `schwaerze`."""

from analyse.geheimnisse.ersetzung import Geheimnisse, Vergebene, ohne_geheime_felder
from analyse.geheimnisse.funde import nach_form
from analyse.geheimnisse.klartext import werte_hinter
from analyse.geheimnisse.namen import klingt_geheim
from analyse.geheimnisse.textstellen import Suche
from analyse.geheimnisse.zeile import (
    Schwaerzung,
    Zeilenwerte,
    antwort_in,
    ohne_geheimes,
    ohne_testdaten,
    schwaerze,
)
from analyse.geheimnisse.zugang import geheime_um

__all__ = [
    "Geheimnisse",
    "Schwaerzung",
    "Suche",
    "Vergebene",
    "Zeilenwerte",
    "antwort_in",
    "geheime_um",
    "klingt_geheim",
    "nach_form",
    "ohne_geheime_felder",
    "ohne_geheimes",
    "ohne_testdaten",
    "schwaerze",
    "werte_hinter",
]
