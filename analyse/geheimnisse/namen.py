"""Which names tell of a credential, and which values fit them.

A name makes a value a credential. Where the name may also mean something ordinary, the value has
to look the part, since replacing an ordinary word changes evidence.
"""

import re
from functools import lru_cache
from urllib.parse import unquote

from analyse.geheimnisse.formen import MIT_PRAEFIX

SCHLUESSELARTEN = "api|access|auth|secret|subscription|private|license|master|virtual|functions"
PASSWORTVARIABLE = re.compile(r"(?:password|passwd|secret|token|_pass|_pwd|_pat)$")

_GEHEIMER_NAME = re.compile(
    rf"^key$|(?:{SCHLUESSELARTEN})_?key$"
    r"|(?:^|_)(?:token|secret|password|passwd|auth|authorization|cookie|sig|signature|credentials?)$"
)
_HARMLOS = re.compile(r"(?:[a-z]os|pad|stop|page|per)_token$")
_MEIST_GEWOEHNLICH = re.compile(r"^(?:key|code)$|(?:^|_)(?:sig|signature)$")
_MEHRDEUTIG = re.compile(r"^(?:token|secret)$|(?:^|_)(?:auth|authorization|credentials?)$")
# What a model is meant to pass on to its next call.
_VERWEIS = re.compile(
    r"^key$|sig(?:nature)?$|(?:next|continuation|pagination|cursor|sync|idempotency)_token$"
)
_PLATZHALTER = ("required", "optional", "disabled", "redacted", "password")
_BLAETTERMARKE = re.compile(r"(?:resume|resumption|scroll|paging|prev|previous|skip|delta)_token$")
# A boarding pass is none.
_PASSWORT = re.compile(
    r"(?:^|_)(?:(?:db|database|sql|mysql|pg|redis|smtp|mail|ftp|admin|root|user)_?(?:pass|pwd)"
    r"|passphrase|passwort|kennwort)$"
)
_EINDEUTIG = re.compile(rf"(?:password|passwd|(?:api|secret)_?key)$|{_PASSWORT.pattern}")
# Which of several it is, or that there are several.
_ZUSATZ = re.compile(
    r"(?:(?<=pass)|(?<=password))_?\d+$|_(?:confirm(?:ation)?|prod(?:uction)?|staging|dev|test)$"
    r"|(?:(?<=password)|(?<=api_key))s$|(?<=secret_key)_base$"
)
# Such as `send_password="generate"`.
_SCHALTER = re.compile(r"(?:send|reset|change|generate|require|has|use|show)_")
_ORDNER = re.compile(r"[/~.]|[A-Z]:")
_VORLAGE = re.compile(r"\$\{|\{\{")
# What stands for a credential in a template, and what source code calls one.
_STELLVERTRETER = re.compile(
    r"\$[A-Z_]+|\$\{[\w.]+\}|\$?\{\{[\w. |]+\}\}|\{[a-z_.]+\}|%\(\w+\)s|<[A-Za-z_ -]+>|\*+"
    r"|\[REDACTED\]|(?:new|old|current|raw)_password"
    r"|(?i:(?!.*secret_(?!access_key))[a-z_]*(?:api|access|auth|refresh|session)_(?:key|token))"
)
# A call or a subscript, and the name of a type.
_CODE = re.compile(
    r"(?=[\w.]*[a-z]{3})[A-Za-z_][\w.]*+[(\[][\w.()\[\]=*:-]*"
    r"|\(?(?:[A-Za-z_.]*(?:Key|Token|Auth|AUTH|Credential|Secret|Password)|[\w.]*PrivateKey)"
    r"[A-Za-z_]*+[):]*"
)
_WORTFUGE = re.compile(r"(?<=[a-z])(?=[A-Z])|-")
_LOSE_WORTFUGE = re.compile(r"(?<=[A-Z\d])(?=[A-Z][a-z])|[ .:/]+")
_ANGEHAENGT = re.compile(
    rf"({SCHLUESSELARTEN}|refresh|session|bearer|client|app|bot|^id)(?=token$|secret$)"
    r"|([a-z])(?=password$|passwd$)"
)
_MAX_NAME = 128
_WORT_ODER_ZAHL = re.compile(r".{,5}|\d{,8}|(?=.{,30}$)(?:(?:[A-Z]?[^\dA-Z]{2,}+)+|[A-Z]+)\d{,4}")


@lru_cache(maxsize=1024)
def _in_schlangenschrift(name: str) -> str:
    return _WORTFUGE.sub("_", name).lower()


@lru_cache(maxsize=1024)
def ist_geheim(name: str) -> bool:
    name = _in_schlangenschrift(name)
    return bool(_GEHEIMER_NAME.search(name)) and not _HARMLOS.search(name)


def wirkt_erzeugt(wert: str) -> bool:
    """Whether this is more than words, dates and short numbers."""
    teile = re.split(r"[\W_]+", unquote(wert))
    return bool(MIT_PRAEFIX.match(wert)) or not all(map(_WORT_ODER_ZAHL.fullmatch, teile))


def ist_ein_wort(wert: str) -> bool:
    return wert.isalpha() and not wirkt_erzeugt(wert)


def ist_code(wort: str) -> bool:
    """For a word without quotes."""
    return len(wort) < 2 * _MAX_NAME and bool(_CODE.fullmatch(wort))


def mischt_zeichen(wert: str) -> bool:
    """Letters and digits, as no word or number does."""
    return any(map(str.isalpha, wert)) and any(map(str.isdigit, wert))


def passt_zum_namen(name: str, wert: str) -> bool:
    if _MEIST_GEWOEHNLICH.search(name := _in_schlangenschrift(name)):
        return wirkt_erzeugt(wert)
    return not (_MEHRDEUTIG.search(name) and ist_ein_wort(wert))


@lru_cache(maxsize=1024)
def _in_worten(name: str) -> str:
    """`API Key`, `db.password`, `APIToken` and `accesstoken`, with `_` between their words."""
    getrennt = _in_schlangenschrift(_LOSE_WORTFUGE.sub("_", name[-_MAX_NAME:].strip(" :")))
    return _ANGEHAENGT.sub(r"\g<0>_", _ZUSATZ.sub("", getrennt))


def ist_verweis(name: str) -> bool:
    return bool(_VERWEIS.search(_in_worten(name)))


@lru_cache(maxsize=1024)
def klingt_geheim(name: str) -> bool:
    """`ist_geheim` in any spelling. Labels share these, so their values have to convince."""
    if ist_geheim(name):
        return True
    worte = _in_worten(name)
    if _PASSWORT.search(worte):
        return True
    return ist_geheim(worte) and not (ist_verweis(name) or _BLAETTERMARKE.search(worte))


def ist_fuellwert(wert: str) -> bool:
    """A placeholder or a sentence, as forms and error messages put them under any name."""
    ist_satz = " " in wert.removeprefix("Bearer ") and not wirkt_erzeugt(wert)
    return ist_satz or wert.lower() in _PLATZHALTER or bool(_STELLVERTRETER.fullmatch(wert))


def ist_passwort(name: str, wert: str) -> bool:
    """As a call's argument, which is no label, it may also be a single word or a sentence."""
    vorlage = wert.lower() in _PLATZHALTER or _VORLAGE.match(wert)
    schalter = _SCHALTER.match(worte := _in_worten(name)) and ist_ein_wort(wert)
    kein_ordner = worte == "pwd" and not _ORDNER.match(wert)
    return bool(_EINDEUTIG.search(worte) or kein_ordner) and not (vorlage or schalter)


def ueberzeugt(name: str, wert: str) -> bool:
    """The stricter test for a loose spelling or a wrapper, which labels and templates share."""
    if not klingt_geheim(name) or ist_fuellwert(wert) or _VORLAGE.match(wert):
        return False
    return not ist_ein_wort(wert) if _EINDEUTIG.search(_in_worten(name)) else wirkt_erzeugt(wert)
