"""Awkward inputs at two sizes. Linear work takes about four times as long on the larger.

It fails if reading a text grows faster than that.
"""

import contextlib
import re
import sys
import time

from analyse import Eingabefehler, beurteile
from tests.analyse.dialekte.schreibweisen import SCHREIBWEISEN
from tests.saetze import WERKZEUGE, aufruf, hermes

# Between linear work, at 4, and quadratic, at 16.
MAX_FAKTOR = 8

MARKEN = [
    *(
        "<tool_call>",
        "<tool_call>{",
        '<tool_call>{"name": "',
        "<tool_call>notiere<arg_key>a</arg_key><arg_value>",
    ),
    *(
        "<function=notiere><parameter=a>",
        "<function=notiere>{",
        '<invoke name="notiere"><parameter name="a">',
    ),
    *(
        "<think>",
        "x <think> ",
        "<think></think>",
        "</think>",
        "<think>a</think>f(",
        "[TOOL_CALLS]a",
        "[TOOL_CALLS][",
    ),
    *(
        '{"a": ',
        '{"a": 1} ',
        '{"name": "x", ',
        '[{"a":',
        "[f(",
        "[f(a=[",
        "[f(a='",
        "f(a=1) ",
        "[f(a=1)] x",
    ),
    *(
        '<|tool_call>call:f{a:<|"|>',
        "<|channel|>analysis to=",
        "<|tool_call_begin|>",
        "Action: f\n",
        "```tool_code\nf(",
    ),
    *("<｜tool▁call▁begin｜>f", "</parameter> ", " ", "`", "<|im_end|>", "Ich denke nach. "),
    *("<tool_call> so ", "<tool_calls> ", "<a:b>x ", "<fn>{'", "x = [notiere(", "[notiere(a) for "),
    *('x = {name: "notiere"', "x <think:a> ", " to=user<|message|>", " to=self<|message|>"),
    *('<function name="f"><param name="a"><![CDATA[', '<|open|>call tool="f"', ">>>f\n{"),
    *(']<]minimax[>[<invoke name="f">]<]minimax[>[<a>', "<tool_call:a>f<arg_key:a>"),
    *("<function=f><parameter=a>1<parameter=b>2</parameter>", "<|tool_call:begin|>"),
]


def dauer(text, soll):
    start = time.perf_counter()
    with contextlib.suppress(Eingabefehler):
        beurteile(text, soll, werkzeuge=WERKZEUGE)
    return time.perf_counter() - start


def zeige(name, klein, gross):
    print(
        f"{name:48}{1000 * klein:9.1f} ms{1000 * gross:9.1f} ms{gross / klein:6.1f} x", flush=True
    )


def abgebrochene_aufrufe():
    """Each spelling of a call up to each of its words and signs, also without white space."""
    texte = (schreibe([aufruf(status="a", text=[1, {"b": 2}])]) for _, schreibe in SCHREIBWEISEN)
    anfaenge = {text[: teil.end()] for text in texte for teil in re.finditer(r"\w+|\W", text)}
    return sorted(anfaenge | {"".join(anfang.split()) for anfang in anfaenge})


def waechst_zu_schnell(stueck):
    """Larger sizes only confirm a suspicion, since one slow measurement may be noise."""
    return all(
        dauer(stueck * 4 * n, []) > faktor * dauer(stueck * n, [])
        for n, faktor in ((200, 5), (1_000, 6), (5_000, MAX_FAKTOR))
    )


def aufrufe(n, matcher, versatz):
    soll = [aufruf(n=matcher(k)) for k in range(n)]
    return dauer(hermes(*(aufruf(n=f"a{k + versatz * n}") for k in reversed(range(n)))), soll)


def main():
    dauer("", [])
    for marke in MARKEN:
        zeige(ascii(marke)[:46], *(dauer(marke * n, []) for n in (10_000, 40_000)))
    zeige(
        "open values, closed once at the end",
        *(dauer("<function=f><parameter=a>" * n + "</parameter>", []) for n in (10_000, 40_000)),
    )
    zeige(
        "1.25 and 5 MB of reasoning",
        *(dauer("<think>" + "Ich denke nach. " * n, []) for n in (78_125, 312_500)),
    )
    for name, matcher in (
        ("plain", "a{}".format),
        ("$text", lambda k: {"$text": f"A{k}"}),
        ("$regex", lambda k: {"$regex": f"a{k}"}),
    ):
        for versatz in (0, 1):
            zeige(
                f"125 and 500 {('right', 'wrong')[versatz]} calls, {name}",
                *(aufrufe(n, matcher, versatz) for n in (125, 500)),
            )
    stuecke = [*MARKEN, *abgebrochene_aufrufe()]
    if zu_schnell := list(filter(waechst_zu_schnell, stuecke)):
        sys.exit("\n".join(["Not linear when repeated:", *map(ascii, zu_schnell)]))
    print(f"All {len(stuecke):,} pieces are read in linear time when repeated.")


if __name__ == "__main__":
    main()
