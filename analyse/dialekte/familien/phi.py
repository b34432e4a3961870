"""Phi-4-mini and FireFunction: a list of calls after `functools` or Granite's marker."""

from analyse.dialekte.familien.granite import MARKE
from analyse.dialekte.scanner.jsonwert import json_form

FORMEN = (json_form(r"functools ?(?=\[\s*+\{)"), json_form(MARKE))
