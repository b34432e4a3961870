"""The table of commands."""

import typer

from analyse.befehle import ansichten, berichte, dateien, faelle, importe
from analyse.befehle.gruppen import mit_gruppen
from analyse.befehle.konsole import programm

app = programm("Judge, report and compare recorded LLM tool calls, offline.")
for befehl in (
    berichte.bericht,
    berichte.vergleich,
    faelle.faelle,
    dateien.bewerte,
    ansichten.zeige,
    ansichten.latenz,
    dateien.export,
):
    app.command()(mit_gruppen(befehl))

_importe = typer.Typer(help="Turn another tool's results into a protocol.", no_args_is_help=True)
for importeur in (importe.bfcl, importe.inspect):
    _importe.command()(importeur)
app.add_typer(_importe, name="import")
