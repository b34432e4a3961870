"""Phi-4-mini and FireFunction: a list of calls after `functools` or Granite's marker."""

from analyse.dialekte.familien.granite import MARKE
from analyse.dialekte.form import Dialekt
from analyse.dialekte.scanner.jsonwert import json_form

PHI = Dialekt((json_form(r"functools ?(?=\[\s*+\{)"), json_form(MARKE)), (r"<\|tool_call\|>",))
