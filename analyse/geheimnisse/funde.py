"""Credentials within a conversation: in what was said, called and returned, and in errors.

The rules see only the lines that `sieb` passes, so a new one may need a row there.
"""

import re
from collections.abc import Iterator
from itertools import filterfalse

from analyse.geheimnisse.formen import MIT_PRAEFIX, PEM, schluessel_in
from analyse.geheimnisse.namen import (
    PASSWORTVARIABLE,
    ist_code,
    ist_fuellwert,
    ist_passwort,
    ist_verweis,
    klingt_geheim,
    mischt_zeichen,
    passt_zum_namen,
    ueberzeugt,
    wirkt_erzeugt,
)
from analyse.geheimnisse.paare import (
    eingepackte,
    paare_in,
    passwoerter_in_urls,
    teile_von,
    zuweisungen,
)
from analyse.geheimnisse.sieb import kann_form_haben
from analyse.geheimnisse.zugang import in_paaren
from analyse.jsonwerte import lade, schreibe

_ANMELDUNG = re.compile(
    r"(?:(Authorization\W{1,12})(?:Bearer|Basic|token)|Bearer) ([\w.~+/|:%-]{7,}[\w-]=*)", re.I
)
_GENANNTER_SCHLUESSEL = re.compile(
    r"(?:Bearer|key|token)\b[a-z ]{,16}\W{1,4}([\w~+/=-]{12,}(?:\.[\w-]{8,})*)", re.IGNORECASE
)
# Also after a diff's sign, `grep`'s line number and `docker -e`.
_NAME = r"([A-Z](?:(?<!\w.)(?<![A-Za-z]-.)|(?<= -e.))[A-Z0-9_]{,63}+)"
_VARIABLE = re.compile(
    rf"{_NAME}(?<=WORD|SSWD|CRET|OKEN|PASS|_PWD|_PAT|_KEY)"
    r"""=["']?(?![%{<\[(/]|\$(?:[{(]|\w++(?![^\s"'/;])))([^\s"']{1,4096}+)"""
)
_VARIABLE_MIT_ZITAT = re.compile(_NAME + r"""=(["'])([^\n$]{1,200}?)\2""")
# As in YAML. More words on the line make it a message, as after `INVALID_PASSWORD:`.
_VARIABLE_ALS_ZEILE = re.compile(
    _NAME + r""":[ \t]++(["']?)(\w[^\s"'(\[]{,200}+)\2[ \t]*+(?:#|\r?$)""", re.MULTILINE
)
_OHNE_VORLAGE = r"""["']?(?![$%{<\[-])([^\s"'`]{1,4096}+)"""
# `--token X`, `--password=X`, and `config set api_key X`.
_OPTION = re.compile(rf"(?:\s--|\A--|\bset (?:\S{{1,200}}:)?)([\w-]{{1,64}}+)([ =]){_OHNE_VORLAGE}")
_ARGUMENTE = r"\b(?:[^\n|;]|\\\r?\n){,300}?\s"
_ZEILENKOPF = r"(?:^[ +-]?|\d[→\t:-])"
# What a message says of a password, and what code calls one.
_ZUSTAND = (
    r"\w*(?:ed|ing|ble|ly|ary|ory|ful|ive|lich|ig|pass(?:wor[dt]|wd|phrase)s?)"
    r"|(?:(?:in|un)(?:correct|secure|known|bekannt)|obligat|reque?r|pflicht)\w*"
    r"|(?:ab|zurück)?ge\w+(?:t|en)|mismatch|forgotten|vergessen|credentials?"
)
_ETIKETT = r"(?i:pass(?:wor[dt]|wd|phrase)|kennwort)\**:\**"
# One plain word that ends its line or clause. Code has a comma there, or a name of its own.
_BLOSSES_WORT = re.compile(
    rf"(?i:(?<!reset.)(?<!change.)){_ETIKETT}[ \t]++(?!(?i:{_ZUSTAND})\b)([A-Z]?[a-zäöüß]{{7,}}+)"
    r"(?=[.!]?[ \t]*+\r?$|[.,;!] \w| #)",
    re.MULTILINE,
)
_NACH_ETIKETT, _UMFELD = re.compile(rf"{_ETIKETT}[ \\t]+\Z"), 200
# By a word that it needs, a place where any word is a password.
_PASSWORTSTELLEN = {
    "curl": rf"""\bcurl{_ARGUMENTE}(?:-[a-zA-Z]{{,4}}u|--(?:proxy-)?user)[ =]?["']?"""
    r"""[^\s"':]{,200}+:(?![$%{<\[])([^\s"'`]{1,200}+)""",
    "mysql": rf"(?<![\w/-])mysql(?:dump|admin)?(?= -)(?:(?!&&)[^\n|;]){{,300}}? -p{_OHNE_VORLAGE}",
    "sshpass": rf"\bsshpass -p ?{_OHNE_VORLAGE}",
    "docker login": rf"\bdocker login(?:(?!&&)[^\n|;]){{,300}}? -p {_OHNE_VORLAGE}",
    # A sentence about the option goes on with more words.
    "--password ": r"\S(?<!\b[Tt]he) --password ([a-z]\w++)(?=[ \t]*+(?:\r?$|[-;&|\\]))",
    # Azure Storage. Alone, this name is as likely a customer's id.
    "AccountKey=": r"\bAccountKey=([\w+/]{40,}+=*)",
    # .netrc
    "login": r"\b(?:machine\s++\S++|default)\s[\s\d→:+-]*+login\s++\S++\s[\s\d→:+-]*+"
    rf"password[ \t]++{_OHNE_VORLAGE}[ \t]*+\r?$",
    # .pypirc, .my.cnf
    "]": rf"{_ZEILENKOPF}\[[\w. -]++\]\r?\n(?:[^\n=]{{,80}}+=.*+\n){{,4}}?"
    rf" *+\d*+[→\t:+-]?password *+= *+(?![$%{{<\[])([^\s\"'.(\[]++)\r?$",
    # Unless it repeats the user's name, as examples do.
    "@": r"://([^\s/:@]*+):(?!\1@)(\w++)@",
}
_MIN_SCHLUESSEL = 16  # of a value under any name that ends in `_KEY`
_TOKEN_IN_URL = re.compile(r"https?://([A-Za-z0-9]{20,}+)(?::[\w-]*+)?@")
_IM_SATZ = re.compile(
    r"\b(?:pass(?:wor[dt]|phrase)|kennwort|(?:api|secret|access)[ _-]?(?:key|token))"
    r"""(?: (?:is|to|ist|lautet))?\**:?\**[ \t]+"""
    r"""(?:["'`“„‘]([^"'`”“’\n]{1,200})["'`”“’]|([^\s"'`]{1,200}))""",
    re.IGNORECASE,
)


def _mit_schema(text: str) -> Iterator[str]:
    """Outside a header these are ordinary words, and a template names its value in capitals."""
    for kopfzeile, wert in _ANMELDUNG.findall(text):
        if not re.fullmatch(r"[A-Z_]+", wert) if kopfzeile else wirkt_erzeugt(wert):
            yield wert


def nach_form(wert: object) -> Iterator[str]:
    """In a text or any JSON value."""
    if not kann_form_haben(roh := schreibe(wert)):
        return
    text = wert if isinstance(wert, str) else roh.decode()
    yield from schluessel_in(text)
    if "bearer " in (klein := text.lower()) or "authorization" in klein:
        yield from _mit_schema(text)
    if "PRIVATE KEY" in text:
        texte = (teil for teil in teile_von(lade(roh)) if isinstance(teil, str))
        yield from (block for teil in texte for block in PEM.findall(teil))


def in_fehlertext(text: str) -> Iterator[str]:
    """Another program's error may quote a URL, a header or the key itself."""
    yield from MIT_PRAEFIX.findall(text)
    yield from filter(wirkt_erzeugt, _GENANNTER_SCHLUESSEL.findall(text))
    yield from passwoerter_in_urls(text)
    yield from in_paaren(zuweisungen(text, auch_blosse_worte=False))


def in_ergebnis(ergebnis: object) -> Iterator[str]:
    """In what a tool returned. That is data, so ids, paging tokens and sentences stay."""
    for teil in teile_von(ergebnis):
        for name, wert in paare_in(teil):
            if klingt_geheim(name) and not (ist_verweis(name) or ist_fuellwert(wert)):
                yield from in_paaren([(name, wert)])


def _ist_geheime_variable(name: str, wert: str) -> bool:
    if name.endswith("_KEY") and "PUBLI" not in name:
        return (len(wert) >= _MIN_SCHLUESSEL or klingt_geheim(name)) and wirkt_erzeugt(wert)
    benannt = PASSWORTVARIABLE.search(name.lower()) and not ist_verweis(name)
    return bool(benannt) and not ist_fuellwert(wert) and passt_zum_namen(name, wert)


def _in_befehlen(text: str) -> Iterator[str]:
    for name, zeichen, wert in _OPTION.findall(text) if "--" in text or "set " in text else ():
        # Help texts go on with words, and name a value in capitals.
        wort = zeichen == "=" and not wert.isupper() and ist_passwort(name, wert)
        erzeugt = mischt_zeichen(wert) or wirkt_erzeugt(wert)
        if wort or (erzeugt and ueberzeugt(name, wert) and not ist_verweis(name)):
            yield wert
    for wort, muster in _PASSWORTSTELLEN.items():
        for treffer in re.finditer(muster, text, re.MULTILINE) if wort in text else ():
            yield treffer.groups()[-1]
    yield from filter(wirkt_erzeugt, _TOKEN_IN_URL.findall(text))


def _in_saetzen(text: str) -> Iterator[str]:
    for name, wert in _VARIABLE.findall(text) if "=" in text else ():
        if _ist_geheime_variable(name, wert) and not ist_code(wert):
            yield wert
    for name, _, zitat in _VARIABLE_MIT_ZITAT.findall(text) if "=" in text else ():
        if " " in zitat and ist_passwort(name, zitat):
            yield zitat
    yield from (w for n, _, w in _VARIABLE_ALS_ZEILE.findall(text) if ist_passwort(n, w))
    yield from filterfalse(ist_fuellwert, _in_befehlen(text))
    for zitat, wort in _IM_SATZ.findall(text):
        if zitat and not ist_fuellwert(zitat):
            yield zitat
        elif (wort := wort.rstrip(".,;:?)")) and mischt_zeichen(wort):
            yield wort


def in_worten(gesagt: object) -> Iterator[str]:
    """In anything that was said, by any side. Prompts give examples, so values must convince."""
    for teil in teile_von(gesagt):
        paare = ((n, wert) for n, wert in paare_in(teil) if ueberzeugt(n, wert))
        yield from in_paaren(paar for paar in paare if not ist_verweis(paar[0]))
        yield from _in_saetzen(teil) if isinstance(teil, str) else ()


def blosse_worte(gesagt: object, gespraech: object) -> Iterator[str]:
    """From `password: word`, if the word is new there. Else it is a name, or ordinary language."""
    texte = (teil for teil in teile_von(gesagt) if isinstance(teil, str))
    if worte := {w for t in texte for w in _BLOSSES_WORT.findall(t) if not ist_fuellwert(w)}:
        alles = schreibe(gespraech).decode()
        yield from (w for w in worte if _NACH_ETIKETT.search(alles.partition(w)[0][-_UMFELD:]))


def in_argumenten(argumente: object) -> Iterator[str]:
    yield from in_worten(argumente)
    for teil in teile_von(argumente):
        if isinstance(teil, dict):
            paare = [*teil.items(), *eingepackte(teil)]
        else:  # such as a file that it writes, whose passwords would go if it were read
            paare = [(name, wert) for name, wert in paare_in(teil) if not ist_fuellwert(wert)]
        yield from (str(w) for n, w in paare if type(w) in (str, int) and ist_passwort(n, str(w)))
