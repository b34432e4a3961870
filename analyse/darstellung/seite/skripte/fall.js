// An open case: a round of each run as a column, and the choice among all rounds.
const MAX_BENANNT = 6; // rounds whose verdict is spelled out in the choice

// A round with the verdict that was filtered for; else a success of a run that does better than
// another, so that the difference shows; else a failure.
function typischeRunde(fall, lauf) {
  const befunde = fall.befunde[lauf];
  const { befund, lauf: gefiltert } = zustand();
  const anteil = (alle) => alle.filter(istGelungen).length / alle.filter((b) => b !== "anfragefehler").length;
  const besser = gezeigteLaeufe().some((anderer) => anteil(fall.befunde[anderer]) < anteil(befunde));
  const wuensche = [
    (b) => b === befund && [null, daten.laeufe[lauf]].includes(gefiltert),
    (b) => besser && istGelungen(b),
    istGescheitert,
    (b) => b === "anfragefehler",
  ];
  return wuensche.map((passt) => befunde.findIndex(passt)).find((runde) => runde >= 0) ?? 0;
}

// By the index of each run that is shown, that of its round. The address has them as "0.1-1.0".
function gewaehlteRunden(fall) {
  const genannte = (zustand().runden ?? "").split("-").map((paar) => paar.split(".").map(Number));
  const vorhandene = genannte.filter(([lauf, runde]) => fall.befunde[lauf]?.[runde]);
  const mitRunden = (laeufe) => laeufe.filter((lauf) => fall.befunde[lauf].length);
  const gezeigte = mitRunden(gezeigteLaeufe());
  const laeufe = gezeigte.length ? gezeigte : mitRunden([...daten.laeufe.keys()]).slice(-3);
  return new Map(vorhandene.length ? vorhandene : laeufe.map((l) => [l, typischeRunde(fall, l)]));
}

// A click on a round shows it in its run's column, or closes that column if it is shown already.
function rundenwahl(fall, runden, gewaehlte) {
  const knopf = (lauf, befund, index) => {
    const danach = new Map(gewaehlte).set(lauf, index);
    const gezeigt = gewaehlte.get(lauf) === index;
    if (gezeigt && danach.size > 2) danach.delete(lauf);
    const spalten = [...danach].sort(([a], [b]) => a - b).map((paar) => paar.join("."));
    const [name, { kurz, ton }] = [`Round ${runden?.[lauf][index].runde ?? index}`, daten.befunde[befund]];
    const text = `${zeichenFuer(befund)} ${name}${fall.befunde[lauf].length > MAX_BENANNT ? "" : `: ${kurz}`}`;
    if (!runden) return [element(`span.marke.${ton}`, `${zeichenFuer(befund)} ${kurz}`), " "];
    return mit(element(`a.${ton}`, text), {
      id: `runde-${lauf}-${index}`,
      href: adresse({ runden: spalten.join("-") }),
      title: kurz,
      ariaCurrent: gezeigt ? "true" : null,
    });
  };
  const zeile = (befunde, lauf) => [
    element("b", daten.laeufe[lauf]),
    element("div", befunde.length ? befunde.map((b, index) => knopf(lauf, b, index)) : stand(befunde)),
  ];
  return element("div.rundenwahl", fall.befunde.map(zeile));
}

const laufname = (spalte) => element("span.laufname", `${spalte.name}: `);

// A row of cells, or one cell across if all columns have the same.
function vergleichsreihe(klasse, spalten, werte, titel, inhalt) {
  if (werte.every((wert) => wert === undefined)) return null;
  const gleich = new Set(werte.map((wert) => JSON.stringify(wert))).size === 1;
  const zelle = (wert, n) =>
    wert === undefined
      ? element("div.zelle")
      : element(`div.zelle.${klasse}`, element("h4", !gleich && laufname(spalten[n]), titel), inhalt(wert));
  return element("div.reihe", (gleich ? werte.slice(0, 1) : werte).map(zelle));
}

function rundenkopf({ name, befund, runde }) {
  const { ton, satz } = daten.befunde[befund];
  const notizen = [
    runde.unfertig ? "It stops early without having failed, so nobody knows how it would have ended." : satz,
    runde.offen && "Its last call has no result.",
    "abzweig" in runde && runde.abzweig !== null && `After step ${runde.abzweig} it was given another run's history.`,
    typeof runde.veroeffentlicht === "boolean" && `Published as ${runde.veroeffentlicht ? "a success" : "a failure"}.`,
  ];
  return element(
    `div.zelle.${ton}`,
    element("h3", `${name}, round ${runde.runde}: `, befundtext(befund), " ", element("code", befund)),
    element("p.leise", notizen.filter(Boolean).join(" ")),
    runde.zuege.filter((zug) => zug.fehler).slice(-1).map((zug) => element("pre", zug.fehler.slice(0, 200))),
    runde.unterschiede?.map(unterschied),
  );
}

function zugzelle(teil, spalte, reihe) {
  if (!teil) return element("div.zelle");
  const titel = [laufname(spalte), `Step ${teil.nummer}`];
  if (!teil.zug) {
    const weitere = teil.weitere ? `, nor were ${zahl(teil.weitere)} more` : "";
    return element("div.zelle.unerreicht", element("h4", titel), `Never reached${weitere}.`);
  }
  const { zug, runde } = teil;
  const beurteilt = zug.befund !== "ohne_soll";
  const nachbarn = reihe.filter((anderer) => anderer?.zug && anderer !== teil).map((a) => a.zug);
  return element(
    `div.zelle.zug.${beurteilt ? daten.befunde[zug.befund].ton : ""}`,
    element("h4", titel, beurteilt && [": ", befundtext(zug.befund)]),
    zuginhalt(zug, runde, nachbarn),
  );
}

function gespraechsreihen(reihe, spalten) {
  if (reihe.some((teil) => teil && "frage" in teil)) {
    const fragen = reihe.map((teil) => teil?.frage);
    return vergleichsreihe("nutzer", spalten, fragen, "User", (frage) => element("p.rede", frage));
  }
  const solls = reihe.map((teil) => teil?.zug?.soll ?? undefined);
  return [
    vergleichsreihe("soll", spalten, solls, "Expected", erwartung),
    element("div.reihe", reihe.map((teil, n) => zugzelle(teil, spalten[n], reihe))),
  ];
}

function gespraeche(spalten) {
  const runden = spalten.map(({ runde }) => runde);
  const reihe = (titel, wertVon, inhalt) =>
    vergleichsreihe("soll", spalten, runden.map((runde) => wertVon(runde) ?? undefined), titel, inhalt);
  const nachrichten = (alle) => alle.map(({ rolle, text }) => [element("h4", rolle), element("pre", text)]);
  return [
    element("div.reihe", spalten.map(rundenkopf)),
    reihe("Expected of the whole round", (runde) => runde.soll, erwartung),
    reihe("", (runde) => daten.auftakte[runde.auftakt], (text) => gefaltet("System prompt", element("pre", text))),
    reihe("", (runde) => runde.vorgeschichte, (alle) => gefaltet("The history that it was given", nachrichten(alle))),
    ausgerichtet(runden).map((teile) => gespraechsreihen(teile, spalten)),
  ];
}

function fallkopf(titel, fall, treffer) {
  const stelle = treffer.indexOf(fall);
  const knopf = (id, text, ziel) =>
    mit(element("a.knopf", text), { id, ...(ziel !== undefined && { href: adresse({ fall: ziel, runden: null }) }) });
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
  if (!fall) return [fallkopf(id, fall, treffer), element("p", "This file does not have that case.")];
  const [runden, gewaehlte] = [rundenVon(fall), gewaehlteRunden(fall)];
  const spalte = ([lauf, index]) => ({
    name: daten.laeufe[lauf],
    befund: fall.befunde[lauf][index],
    runde: runden[lauf][index],
  });
  return [
    fallkopf([fall.name, " ", element("span.leise", fall.stufe), " ", wechselmarken(fall)], fall, treffer),
    rundenwahl(fall, runden, gewaehlte),
    daten.ohne_inhalte && element("p.leise", "Questions, answers, values and results are left out of this file."),
    runden
      ? gespraeche([...gewaehlte].map(spalte))
      : element("p.vorbehalte", "This case's conversations are left out, to keep the file small."),
    fall.name !== fall.id && element("p.eckdaten", `The case's id is ${fall.id}.`),
  ];
}
