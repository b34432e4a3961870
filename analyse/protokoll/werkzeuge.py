"""Tool lists in the shapes of OpenAI, MCP, Anthropic, Gemini and Bedrock."""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from typing import Any

from msgspec import Raw, Struct

from analyse.fehler import Eingabefehler, Textfehler, Zeilenfehler, warne
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import lade, pruefsumme, schreibe
from analyse.protokoll.dateiname import YAML_ENDUNGEN, endung_von
from analyse.protokoll.felder import mit_bekannten_namen
from analyse.protokoll.quelle import saetze
from analyse.protokoll.satz import Satz, in_zeile
from analyse.protokoll.textdatei import lies_textdatei

_SCHEMAFELDER = ("parameters", "inputschema", "input_schema", "parametersjsonschema")
_KEIN_SCHEMAFELD = ("args", "arguments", "params", "properties", "schema")
_SCHEMAWORTE = ("type", "properties", "additionalProperties", "$ref", "allOf", "anyOf", "oneOf")
_LISTENFELDER = ("tools", "werkzeuge", "functions", "functiondeclarations", "function_declarations")
_FELDER = {"type", "name", "description", "strict", "function", "custom", "result"}
_FELDER |= {*_SCHEMAFELDER, *_LISTENFELDER, "parameters_json_schema", "toolspec"}
_KEIN_WERKZEUG = {*_FELDER, "toolchoice", "cachepoint"}
# Built-in tools of Responses that the application runs. They have a type and no name.
CLIENTWERKZEUGE = ("apply_patch", "shell", "local_shell", "computer", "tool_search", "video_read")
_MAUS_UND_TASTEN = """double_click hold_key key left_click left_click_drag left_mouse_down
    left_mouse_up middle_click mouse_move right_click screenshot scroll triple_click type wait zoom
    """
# By such a type, without its date, the names that are called. The toolsets are Anthropic's.
_EINGEBAUTE = {art: art for art in CLIENTWERKZEUGE} | {
    "video_read": "video_read video_metadata",
    "computer_use_preview": "computer",
    "computer_toolset": _MAUS_UND_TASTEN + "cursor_position",
    "browser_toolset": f"""{_MAUS_UND_TASTEN} close_tab file_upload find form_input get_page_text
        hover javascript_exec list_tabs navigate new_tab read_console read_network read_page
        scroll_to switch_tab""",
}


class Werkzeuge:
    """The offered tools by name, each as the `function` part of the chat form."""

    def __init__(
        self,
        funktionen: dict[str, dict[str, Any]],
        eingebaute: Collection[str] = (),
        namensraeume: "dict[str, Werkzeuge] | None" = None,
        wartende: Collection[str] = (),
        weitere: dict[str, Any] | None = None,
    ) -> None:
        self.weitere = weitere or {}  # as `weitere_in` gives them
        self.wartende = wartende  # built in, and do nothing but wait for other calls to end
        self.funktionen, self.eingebaute, self._namensraeume = funktionen, eingebaute, namensraeume

    def im_namensraum(self, namensraum: str | None) -> "Werkzeuge":
        if not (namensraum and self._namensraeume):
            return self
        return self._namensraeume.get(namensraum) or Werkzeuge({})

    def schema(self, name: str) -> dict[str, Any]:
        schema = self.funktionen.get(name, {}).get("parameters")
        return schema if isinstance(schema, dict) else {}

    def in_chatform(self) -> list[dict[str, Any]]:
        return [{"type": "function", "function": f} for f in self.funktionen.values()]

    @cached_property
    def schematexte(self) -> dict[str, bytes]:
        return {name: schreibe(self.schema(name)) for name in self.funktionen}

    @cached_property
    def summe(self) -> int:
        return pruefsumme([*self.funktionen.values(), *self.weitere.items()])


class _Eintrag(Struct, frozen=True):
    felder: dict[str, Any]
    namensraum: str | None


def _eintraege(wert: object, namensraum: str | None = None) -> Iterator[_Eintrag]:
    if isinstance(wert, list):
        for teil in wert:
            yield from _eintraege(teil, namensraum)
        return
    eintrag = mit_bekannten_namen(wert, _FELDER)
    if eintrag.get("type") == "namespace":
        namensraum = str(eintrag.get("name"))
    if isinstance(eintrag.get("toolspec"), dict):
        eintrag = mit_bekannten_namen(eintrag["toolspec"], _FELDER)
        if isinstance(huelle := eintrag.get("inputschema"), dict):
            eintrag["inputschema"] = huelle.get("json", huelle)
    for feld in ("function", "custom", "result", *_LISTENFELDER):
        if isinstance(eintrag.get(feld), list | dict):
            yield from _eintraege(eintrag[feld], namensraum)
            return
    yield _Eintrag(eintrag, namensraum)


def _funktion(eintrag: dict[str, Any]) -> dict[str, Any]:
    funktion = {f: eintrag[f] for f in ("name", "description") if eintrag.get(f) is not None}
    for feld in (*_SCHEMAFELDER, "parameters_json_schema"):
        if eintrag.get(feld) is not None:
            funktion["parameters"] = eintrag[feld]
    if "strict" in eintrag:
        funktion["strict"] = eintrag["strict"]
    return funktion


def _alle_funktionen(raeume: dict[str | None, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Where a name is taken already, a namespace's tool is listed as NAMESPACE.NAME."""
    funktionen = dict(raeume.get(None, {}))
    for raum in filter(None, raeume):
        for name, funktion in raeume[raum].items():
            name = f"{raum}.{name}" if name in funktionen else name
            funktionen[name] = funktion | {"name": name}
    return funktionen


def weitere_in(wert: object) -> dict[str, Any]:
    """The tools that a provider defines, such as its web search, each with its settings."""
    if isinstance(wert, list):
        return {name: w for teil in wert for name, w in weitere_in(teil).items()}
    if not isinstance(wert, dict) or wert.get("type") in ("function", "custom", "namespace"):
        return {}
    if art := wert.get("type"):
        return {str(wert.get("name") or wert.get("server_label") or art): wert}
    # Gemini and Bedrock name one by its field.
    felder = {} if "name" in wert else wert
    eigene = {
        n: w for n, w in felder.items() if isinstance(w, dict) and n.lower() not in _KEIN_WERKZEUG
    }
    return eigene | weitere_in(felder.get("tools"))


def werkzeuge_aus(wert: object) -> Werkzeuge | None:
    """The tools of a request. Those that the provider runs itself have no name and drop out."""
    pruefe_tiefe(wert)
    if not wert:
        return None
    raeume: dict[str | None, dict[str, Any]] = {}
    eingebaute: dict[str, list[str]] = {}
    wartende = set()
    for eintrag in _eintraege(wert):
        art = str(eintrag.felder.get("type")).rstrip("_0123456789")
        if isinstance(name := eintrag.felder.get("name"), str):
            wartende |= {name} if art == "wait" else set()
            raeume.setdefault(eintrag.namensraum, {})[name] = _funktion(eintrag.felder)
        elif art in _EINGEBAUTE:
            eingebaute[art] = _EINGEBAUTE[art].split()
    if not raeume:
        return None
    namensraeume = {raum: Werkzeuge(funktionen) for raum, funktionen in raeume.items() if raum}
    for art, namen in eingebaute.items():
        if art.endswith("_toolset"):
            namensraeume[art.removesuffix("_toolset")] = Werkzeuge({}, namen)
    gerufene = set[str]().union(*eingebaute.values())
    return Werkzeuge(_alle_funktionen(raeume), gerufene, namensraeume, wartende, weitere_in(wert))


def _aus_json(text: bytes) -> Werkzeuge | None:
    try:
        wert = lade(text)
        return werkzeuge_aus(lade(wert) if wert and isinstance(wert, str) else wert)
    except ValueError:
        raise Zeilenfehler("the tool list is not valid JSON") from None


_gemerkt = lru_cache(maxsize=32)(_aus_json)


def werkzeuge_aus_json(roh: Raw) -> Werkzeuge | None:
    """Remembered, since most lines offer the same tools: without, a line costs threefold."""
    text = bytes(roh)
    return _gemerkt(text) if len(text) < 2**18 else _aus_json(text)


def _pruefe_funktion(eintrag: dict[str, Any], bisher: dict[str, Any]) -> dict[str, Any]:
    funktion = _funktion(eintrag)
    if not (isinstance(name := funktion.get("name"), str) and name):
        raise Zeilenfehler("not a tool: it has no `name`")
    if name in bisher:
        raise Zeilenfehler(f"the tool {name} is listed twice")
    if not isinstance(funktion.get("parameters", {}), dict):
        raise Zeilenfehler(f"the parameters of {name} are not a JSON Schema object")
    return funktion


def _verlorene_argumente(eintrag: dict[str, Any], funktion: dict[str, Any]) -> bool:
    """They are listed where no model would see them."""
    if schema := funktion.get("parameters"):
        return not any(wort in schema for wort in _SCHEMAWORTE)
    return any(eintrag.get(name) for name in _KEIN_SCHEMAFELD)


def _saetze(datei: str) -> list[Satz]:
    if endung_von(datei) not in YAML_ENDUNGEN:
        return saetze(datei)
    # Loaded only here, since most commands never meet any.
    from analyse.protokoll.yamlwerte import saetze_mit_schemas

    try:
        return saetze_mit_schemas(lies_textdatei(datei).text)
    except Textfehler as fehler:
        raise Eingabefehler(f"{datei}, {fehler}") from None


def lies_werkzeuge(datei: str) -> Werkzeuge:
    funktionen: dict[str, dict[str, Any]] = {}
    for satz in _saetze(datei):
        with in_zeile(datei, satz.zeile):
            pruefe_tiefe(satz.wert)
            for eintrag in _eintraege(satz.wert):
                funktion = _pruefe_funktion(eintrag.felder, funktionen)
                funktionen[funktion["name"]] = funktion
                if _verlorene_argumente(eintrag.felder, funktion):
                    warne(
                        f"{datei}, line {satz.zeile}: {funktion['name']} is offered without "
                        'arguments. They go into "parameters": {"type": "object", "properties": '
                        '{"NAME": {"type": "string"}}}.'
                    )
    if not funktionen:
        raise Eingabefehler(f"{datei}: lists no tools")
    return Werkzeuge(funktionen)
