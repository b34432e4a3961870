"""Hermes, Qwen 2.5 and 3, SmolLM3, Granite 4: one call object per `<tool_call>` block."""

from analyse.dialekte.scanner.jsonwert import ZAUN, json_form

FORMEN = (json_form(rf"<tool_call>\s*+{ZAUN}(?=\{{)", "</tool_call>"),)
