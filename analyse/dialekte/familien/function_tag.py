"""Llama 3.1 with custom tools, Functionary 3.1: `<function=NAME>` around the arguments."""

from analyse.dialekte.form import NAME, Dialekt
from analyse.dialekte.scanner.jsonwert import namensform

FUNCTION_TAG = Dialekt(
    (namensform(rf"<function=(?={NAME}(?:>\s*+)?\{{)", rf"({NAME})>", "</function>"),),
    (f"<function={NAME}>",),
)
