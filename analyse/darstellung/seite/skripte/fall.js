// An open case: its head, the choice of rounds, and those rounds.
function fallkopf(titel, fall, treffer) {
  const stelle = treffer.indexOf(fall);
  const knopf = (id, text, ziel) =>
    mit(element("a.knopf", text), {
      id,
      ...(ziel !== undefined && { href: falladresse(ziel) }),
    });
  return element(
    "div.fallkopf",
    mit(element("h2", titel), { id: "falltitel", tabIndex: -1 }),
    element(
      "nav",
      knopf("voriger", "← Previous", treffer[stelle - 1]?.id),
      knopf("naechster", "Next →", stelle < 0 ? undefined : treffer[stelle + 1]?.id),
      knopf("schliessen", "Close", null),
    ),
  );
}

function fallinhalt(id, treffer) {
  const fall = jeId.get(id);
  if (!fall)
    return [fallkopf(id, fall, treffer), element("p", "This file does not have that case.")];
  const { runden, ausrichtungen } = gespraecheVon(fall);
  const gewaehlte = gewaehlteRunden(fall, runden);
  const spalte = ({ lauf, index }) => ({
    ...runden[lauf][index],
    lauf,
    wahl: alsWahl(gewaehlte),
    name: `${daten.kurznamen[lauf]}, round ${runden[lauf][index].runde}`,
    befund: fall.befunde[lauf][index],
  });
  const stufe = element("span.leise", stufeVon(fall, bezugslauf()));
  return [
    fallkopf([fall.name, " ", stufe, wechselmarken(fall)], fall, treffer),
    rundenwahl(fall, runden, gewaehlte),
    daten.ohne_inhalte &&
      element("p.leise", "Questions, answers, values and results are left out of this file."),
    runden
      ? gespraeche(gewaehlte.map(spalte), ausrichtungen)
      : element("p.vorbehalte", "This case's conversations are left out, to keep the file small."),
    fall.name !== fall.id && element("p.eckdaten", `The case's id is ${fall.id}.`),
  ];
}
