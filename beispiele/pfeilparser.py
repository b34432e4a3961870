"""An example for --parser: a format that no built-in dialect knows, `NAME -> {arguments}`."""

import json
import re
from typing import Any

from analyse import Unlesbar


def lies(text: str, werkzeuge: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
    aufrufe = []
    for treffer in re.finditer(r"^(\w+) -> (\{.*)", text, re.MULTILINE):
        try:
            aufrufe.append({"name": treffer[1], "arguments": json.loads(treffer[2])})
        except json.JSONDecodeError as fehler:
            raise Unlesbar(fehler.msg, treffer.start(2) + fehler.pos) from None
    return aufrufe or None
