"""Calls written in every form of every dialect, and random calls to write."""

import json

from tests.saetze import aufruf, werkzeug


def _j(wert):
    return json.dumps(wert, ensure_ascii=False)


def _python(a):
    return f"{a['name']}({', '.join(f'{n}={w!r}' for n, w in a['arguments'].items())})"


def _nackt(wert):
    return wert if isinstance(wert, str) else _j(wert)


def _gemma(wert, zeichen):
    if isinstance(wert, dict):
        return "{" + ",".join(f"{n}:{_gemma(w, zeichen)}" for n, w in wert.items()) + "}"
    if isinstance(wert, list):
        return "[" + ",".join(_gemma(w, zeichen) for w in wert) + "]"
    return f"{zeichen}{wert}{zeichen}" if isinstance(wert, str) else _j(wert)


def _je(vorlage, trenner="", vor="", nach=""):
    """`vorlage` gets a call's name and arguments."""
    return lambda aufrufe: (
        vor + trenner.join(vorlage(a["name"], a["arguments"]) for a in aufrufe) + nach
    )


def _objekt(name, argumente):
    return _j(aufruf(name, **argumente))


def _aufrufliste(vor, nach=""):
    return _je(_objekt, ", ", f"{vor}[", f"]{nach}")


def _pythonliste(vor, nach, trenner=", "):
    return lambda aufrufe: vor + trenner.join(map(_python, aufrufe)) + nach


def _qwen(huelle, rand):
    def block(name, argumente):
        werte = "".join(
            f"<parameter={n}>{rand}{_nackt(w)}{rand}</parameter>\n" for n, w in argumente.items()
        )
        return f"<{huelle}>\n<function={name}>\n{werte}</function>\n</{huelle}>"

    return _je(block, "\n")


def _glm(rand):
    def block(name, argumente):
        paare = (
            f"<arg_key>{n}</arg_key>{rand}<arg_value>{_nackt(w)}</arg_value>{rand}"
            for n, w in argumente.items()
        )
        return f"<tool_call>{name}{rand}{''.join(paare)}</tool_call>"

    return _je(block)


def _invoke(huelle, praefix=""):
    def block(name, argumente):
        werte = ""
        for n, w in argumente.items():
            typ = f' string="{_j(isinstance(w, str))}"' if praefix else ""
            werte += f'<{praefix}parameter name="{n}"{typ}>{_nackt(w)}</{praefix}parameter>\n'
        return f'<{praefix}invoke name="{name}">\n{werte}</{praefix}invoke>\n'

    return _je(block, "", f"<{praefix}{huelle}>\n", f"</{praefix}{huelle}>")


def _deepseek(mitte):
    def block(name, argumente):
        return f"<｜tool▁call▁begin｜>{mitte.format(name, _j(argumente))}<｜tool▁call▁end｜>"

    return _je(block, "\n", "<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>")


def _mit_json(muster, *rahmen):
    return _je(lambda name, argumente: muster.format(name, _j(argumente)), *rahmen)


def _command_r(vor, nach):
    return _je(
        lambda n, a: _j({"tool_call_id": "0", "tool_name": n, "parameters": a}),
        ",\n",
        f"{vor}[",
        f"]{nach}",
    )


SCHREIBWEISEN = [
    ("hermes", _je(lambda n, a: f"<tool_call>\n{_objekt(n, a)}\n</tool_call>", "\n")),
    (
        "hermes",
        _je(lambda n, a: f"<tool_call>{json.dumps({'arguments': _j(a), 'name': n})}</tool_call>"),
    ),
    ("json", _je(lambda n, a: _j({"name": n, "parameters": a}), "; ", "<|python_tag|>")),
    ("json", _je(lambda n, a: _j({"type": "function", "name": n, "parameters": a}), ", ")),
    ("json", _aufrufliste("")),
    ("json", lambda aufrufe: f"```json\n{json.dumps({'tool_calls': aufrufe}, indent=2)}\n```"),
    ("function_tag", _mit_json("<function={}>{}</function>")),
    ("pythonic", _pythonliste("[", "]")),
    ("pythonic", _pythonliste("", "", "\n")),
    ("pythonic", _pythonliste("```python\n[", "]\n```")),
    ("pythonic", _pythonliste("<|python_start|>[", "]<|python_end|>")),
    ("pythonic", _pythonliste("<|tool_call_start|>[", "]<|tool_call_end|>")),
    ("pythonic", _pythonliste("<function_calls>", "</function_calls>", "\n")),
    ("mistral", _aufrufliste("[TOOL_CALLS] ")),
    ("mistral", _mit_json("[TOOL_CALLS]{}[ARGS]{}")),
    ("mistral", _mit_json("[TOOL_CALLS]{}[CALL_ID]a1b2c3d4e[ARGS]{}")),
    ("qwen_xml", _qwen("tool_call", "\n")),
    ("qwen_xml", _qwen("seed:tool_call", "")),
    ("deepseek", _deepseek("function<｜tool▁sep｜>{}\n```json\n{}\n```")),
    ("deepseek", _deepseek("{}<｜tool▁sep｜>{}")),
    ("deepseek", _invoke("function_calls", "｜DSML｜")),
    ("deepseek", _invoke("calls", "｜DSML｜ ")),
    (
        "kimi",
        _mit_json(
            "<|tool_call_begin|>functions.{}:3<|tool_call_argument_begin|>{}<|tool_call_end|>",
            "",
            "<|tool_calls_section_begin|>",
            "<|tool_calls_section_end|>",
        ),
    ),
    ("glm", _glm("")),
    ("glm", _glm("\n")),
    (
        "harmony",
        _mit_json(
            "<|channel|>commentary to=functions.{} <|constrain|>json<|message|>{}<|call|>",
            "<|start|>assistant",
        ),
    ),
    (
        "harmony",
        _mit_json(" to={}<|channel|>analysis json<|message|>{}<|call|>", "<|start|>assistant"),
    ),
    ("gemma", _je(lambda n, a: f"<|tool_call>call:{n}" + _gemma(a, '<|"|>') + "<tool_call|>")),
    (
        "gemma",
        _je(
            lambda n, a: f"<start_function_call>call:{n}{_gemma(a, '<escape>')}<end_function_call>"
        ),
    ),
    ("gemma", _pythonliste("```tool_code\nprint(default_api.", ")\n```", ")\nprint(default_api.")),
    ("granite", _aufrufliste("<|tool_call|>")),
    ("granite", _aufrufliste("<tool_call>")),
    ("granite", _je(_objekt, "\n<function_call> ", "<function_call> ")),
    ("phi", _aufrufliste("functools")),
    ("phi", _aufrufliste("<|tool_call|>", "<|/tool_call|>")),
    ("invoke_xml", _invoke("minimax:tool_call")),
    ("invoke_xml", _invoke("function_calls")),
    ("command_r", _command_r("<|START_ACTION|>", "<|END_ACTION|>")),
    ("command_r", _command_r("Action: ```json\n", "\n```")),
    ("react", _mit_json("Action: {}\nAction Input: {}", "\n")),
]

SPLITTER = [
    *("Grüße", "007", "1e3", "true", "null", "None", " ", "😀", "\u2028", "\\", "a\nb", "&amp;"),
    *('"', "'", "{", "}", "[", ")]", ";", ",", ":", "<", "```", '{"a": 1}'),
    *("</tool_call>", "<think>", "</think>", "</function>", "<|end|>", "[TOOL_CALLS]"),
    '<tool_call>{"name": "lies", "arguments": {}}</tool_call>',
    "[lies(x=1)]",
]
_TYPEN = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): ["integer", "null"],
}


def _wert(zufall, tiefe):
    art = zufall.randrange(8 if tiefe < 2 else 6)
    if art < 3:
        return "".join(zufall.choices(SPLITTER, k=zufall.randrange(4)))
    if art < 6:
        return zufall.choice([True, False, None, 0, -15, 2.5, -1e-07, 2**53 + 1])
    teile = [_wert(zufall, tiefe + 1) for _ in range(zufall.randrange(3))]
    return teile if art == 6 else {f"k{n}": teil for n, teil in enumerate(teile)}


def zufaellige_aufrufe(zufall):
    """Calls with awkward values, and the tools that they fit."""
    aufrufe, werkzeuge = [], []
    for name in zufall.sample(["lies", "crm-export", "math.sum", "3d_druck"], zufall.randint(1, 2)):
        felder = zufall.sample(
            ["name", "from", "text", "max-wert", "arguments"], zufall.randrange(4)
        )
        argumente = {feld: _wert(zufall, 0) for feld in felder}
        aufrufe.append(aufruf(name, **argumente))
        werkzeuge.append(werkzeug(name, **{f: _TYPEN[type(w)] for f, w in argumente.items()}))
    return aufrufe, werkzeuge
