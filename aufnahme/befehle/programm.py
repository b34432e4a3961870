"""The table of commands."""

from analyse.befehle.gruppen import mit_gruppen
from analyse.befehle.konsole import programm
from aufnahme.befehle import dienste, lauf, ursache, werkzeuge, wiederhole

app = programm("Record a model's exchanges into a protocol, serve them back, or send them again.")
for befehl in (
    werkzeuge.werkzeuge,
    lauf.lauf,
    wiederhole.wiederhole,
    ursache.ursache,
    dienste.wiedergabe,
    dienste.proxy,
):
    app.command()(mit_gruppen(befehl))
