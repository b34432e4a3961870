"""Calls written in every form of every dialect, and random calls to write."""

import json
import re
from functools import partial

from tests.saetze import aufruf

_JSON_TYPEN = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}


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


def _glm(rand="", block="tool_call", paar="arg_{}", trenner="", huelle=None, mit_typ=False):
    def schreibe(name, argumente):
        paare = ""
        for n, w in argumente.items():
            teile = {"key": n, "type": _JSON_TYPEN[type(w)], "value": _nackt(w)}
            for art in ("key", "type", "value") if mit_typ else ("key", "value"):
                paare += f"<{paar.format(art)}>{teile[art]}</{paar.format(art)}>{rand}"
        return f"<{block}>{name}{trenner}{rand}{paare}</{block}>"

    return _je(schreibe, rand, *((f"<{huelle}>", f"</{huelle}>") if huelle else ()))


def _element(name, argumente, praefix="", tags=("invoke", "parameter"), wert=_nackt):
    aussen, innen = (praefix + tag for tag in tags)
    werte = ""
    for n, w in argumente.items():
        typ = f' string="{_j(isinstance(w, str))}"' if "｜" in praefix else ""
        werte += f'<{innen} name="{n}"{typ}>{wert(w)}</{innen}>\n'
    return f'<{aussen} name="{name}">\n{werte}</{aussen}>\n'


def _invoke(huelle, praefix=""):
    return _je(
        partial(_element, praefix=praefix), "", f"<{praefix}{huelle}>\n", f"</{praefix}{huelle}>"
    )


def _step3(name, argumente):
    invoke = _element(name, argumente, "steptml:")
    return f"<｜tool_call_begin｜>function<｜tool_sep｜>{invoke}<｜tool_call_end｜>"


def _muse(name, argumente):
    return f" to={name}<|message|>" + _invoke("function_calls", "atem:")(
        [aufruf(name, **argumente)]
    )


def _beam(name, argumente):
    werte = (
        f'<rfl:parameter name="{n}">\n{_nackt(w)}\n</rfl:parameter>' for n, w in argumente.items()
    )
    return f" to={name}<|channel|>analysis <|constrain|>xml<|message|>{''.join(werte)}"


def _minicpm(wert):
    return _je(partial(_element, tags=("function", "param"), wert=wert))


def _cdata(wert):
    return f"<![CDATA[{_nackt(wert).replace(']]>', ']]]]><![CDATA[>')}]]>"


MINIMAX = "]<]minimax[>["


def _minimax_elemente(paare):
    text = ""
    for name, wert in paare:
        if isinstance(wert, dict):
            inhalt = _minimax_elemente(wert.items())
        elif isinstance(wert, list):
            inhalt = _minimax_elemente(("item", teil) for teil in wert)
        else:
            inhalt = _nackt(wert)
        text += f"{MINIMAX}<{name}>{inhalt}{MINIMAX}</{name}>"
    return text


def _minimax(name, argumente):
    return (
        f'{MINIMAX}<invoke name="{name}">{_minimax_elemente(argumente.items())}{MINIMAX}</invoke>\n'
    )


def _kimi_k3(name, argumente):
    werte = "".join(
        f'<|open|>argument key="{n}" type="{_JSON_TYPEN[type(w)]}"<|sep|>{_nackt(w)}'
        "<|close|>argument<|sep|>"
        for n, w in argumente.items()
    )
    return f'<|open|>call tool="{name}" index="1"<|sep|>{werte}<|close|>call<|sep|>'


def _plamo(text):
    return re.sub(r"\[(\w+)\]", r"<|plamo:\1:plamo|>", text)


def _block(vor, nach="", feld="arguments"):
    return _je(lambda n, a: vor.format(n) + _j({"name": n, feld: a}) + nach)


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
    ("glm", _glm()),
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
    ("longcat", _block("<longcat_tool_call>\n", "\n</longcat_tool_call>")),
    ("internlm", _block("<|action_start|> <|plugin|>\n", "<|action_end|>", "parameters")),
    (
        "inkling",
        _block("<|message_model|>{}<|content_invoke_tool_json|>", "<|end_message|>", "args"),
    ),
    ("nemotron", _aufrufliste("<TOOLCALL>", "</TOOLCALL>")),
    ("functionary", _mit_json("{}\n{}", ">>>")),
    ("functionary", _mit_json(">>>{}\n{}", "", "all\nIch sehe nach.")),
    ("qwen_xml", _qwen("zyphra_tool_call", "\n")),
    ("mimo", _qwen("tool_call", "")),
    ("gigachat", _invoke("tool_calls", "｜GCML｜")),
    ("gigachat", _block("<|function_call|>")),
    ("gigachat", _block("function call<|role_sep|>\n")),
    (
        "solar",
        _mit_json(
            "<|tool_call:begin|>a1<|tool_call:name|>{}<|tool_call:args|>{}<|tool_call:end|>",
            "",
            "<|tool_calls|>",
            "<|calls|>",
        ),
    ),
    (
        "plamo",
        _mit_json(
            _plamo(
                "[begin_tool_request][begin_tool_name]{}[end_tool_name][begin_tool_arguments]"
                "<|plamo:constrain|>json<|plamo:msg|>{}[end_tool_arguments][end_tool_request]"
            ),
            "",
            _plamo("[begin_tool_requests]"),
            _plamo("[end_tool_requests]"),
        ),
    ),
    ("kimi_k3", _je(_kimi_k3, "", "<|open|>tools<|sep|>", "<|close|>tools<|sep|>")),
    ("hunyuan", _glm("\n", trenner="<tool_sep>", huelle="tool_calls")),
    ("hunyuan", _glm("\n", "tool_call:x1", "arg_{}:x1", "<tool_sep:x1>", "tool_calls:x1")),
    ("hunyuan", _glm("", "tool_call:6124c78e", "arg_{}:6124c78e")),
    ("hunyuan", _aufrufliste("<tool_calls>", "</tool_calls>")),
    ("xing", _glm(paar="param_{}")),
    ("xing", _mit_json("<tool_call>{}{}</tool_call>")),
    ("k2_horizon", _glm("\n", "ifm|tool_call", "ifm|arg_{}", huelle="ifm|tool_calls")),
    ("k2_horizon", _glm("", "ifm|tool_call", "ifm|arg_{}", mit_typ=True)),
    ("k2_horizon", _block("<ifm|tool_call>", "</ifm|tool_call>")),
    ("iquest", _glm(block="iquest_tool_call")),
    ("muse", _je(_muse, "<|eom|><|start|>assistant", "", "<|eot|>")),
    ("beam", _je(_beam, "<|end|><|start|>assistant", "", "<|call|>")),
    ("gemma", _je(lambda n, a: f"<|tool_call>:{n}" + _gemma(a, '<|"|>') + "<tool_call|>")),
    ("invoke_xml", _invoke("ernie:tool_call")),
    ("invoke_xml", _invoke("dots_function_call")),
    ("invoke_xml", _block("<dots_function_call>", "</dots_function_call>")),
    ("step3", _je(_step3, "", "<｜tool_calls_begin｜>", "<｜tool_calls_end｜>")),
    ("minicpm5", _minicpm(_nackt)),
    ("minicpm5", _minicpm(_cdata)),
    ("minimax_m3", _je(_minimax, "", f"{MINIMAX}<tool_call>\n", f"{MINIMAX}</tool_call>")),
    ("apertus", _je(lambda n, a: _j({n: a}), ", ", "<|tools_prefix|>[", "]<|tools_suffix|>")),
    ("react", _mit_json("Action: {}\nAction Input: {}", "\n")),
]

DENKHUELLEN = [
    *((f"<{tag}>", f"</{tag}>") for tag in ("think", "think:x1", "thinking", "seed:think")),
    *((f"<{tag}>", f"</{tag}>") for tag in ("mm:think", "ernie:think", "ifm|think_faster")),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    (_plamo("[begin_think]"), _plamo("[end_think]")),
]
# Their closing marker ends other messages too.
DENKNACHRICHTEN = [
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|think|>", "<|end|>"),
    ("<|content_thinking|>", "<|end_message|>"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here's my thought process:", "Here's my response:"),
    (" to=self<|message|>", "<|eom|>"),
    ("<|start|>assistant to=developer<|message|>", "<|eom|>"),
]

SPLITTER = [
    *("Grüße", "007", "1e3", "true", "null", "None", " ", "😀", "\u2028", "\\", "a\nb", "&amp;"),
    *('"', "'", "{", "}", "[", ")]", ";", ",", ":", "<", "```", '{"a": 1}'),
    *("</tool_call>", "<think>", "</think>", "</function>", "<|end|>", "[TOOL_CALLS]"),
    '<tool_call>{"name": "lies", "arguments": {}}</tool_call>',
    "[lies(x=1)]",
]


def _schema(wert):
    if isinstance(wert, dict):
        return {"type": "object", "properties": {n: _schema(w) for n, w in wert.items()}}
    if isinstance(wert, list):
        return {"type": "array", **({"prefixItems": list(map(_schema, wert))} if wert else {})}
    return {"type": ["integer", "null"] if wert is None else _JSON_TYPEN[type(wert)]}


def _wert(zufall, tiefe):
    art = zufall.randrange(8 if tiefe < 2 else 6)
    if art < 3:
        return "".join(zufall.choices(SPLITTER, k=zufall.randrange(4)))
    if art < 6:
        return zufall.choice([True, False, None, 0, -15, 2.5, -1e-07, 2**53 + 1])
    teile = [_wert(zufall, tiefe + 1) for _ in range(zufall.randrange(3))]
    return teile if art == 6 else {f"k{n}": teil for n, teil in enumerate(teile)}


def passende_werkzeuge(aufrufe):
    funktionen = ({"name": a["name"], "parameters": _schema(a["arguments"])} for a in aufrufe)
    return [{"type": "function", "function": funktion} for funktion in funktionen]


def zufaellige_aufrufe(zufall):
    """Calls with awkward values, and the tools that they fit."""
    aufrufe = []
    for name in zufall.sample(["lies", "crm-export", "math.sum", "3d_druck"], zufall.randint(1, 2)):
        felder = zufall.sample(
            ["name", "from", "text", "max-wert", "arguments"], zufall.randrange(4)
        )
        argumente = {feld: _wert(zufall, 0) for feld in felder}
        aufrufe.append(aufruf(name, **argumente))
    return aufrufe, passende_werkzeuge(aufrufe)
