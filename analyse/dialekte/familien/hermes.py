"""Hermes, Qwen 2.5 and 3, SmolLM3, Granite 4: one call object per `<tool_call>` block."""

from analyse.dialekte.scanner.jsonwert import ZAUN, json_form

# A key counts as the payload's start too: the opening brace may be what is missing.
FORMEN = (json_form(rf"""<tool_call>\s*+{ZAUN}(?=\{{|"(?:name|arguments)")""", "</tool_call>"),)
