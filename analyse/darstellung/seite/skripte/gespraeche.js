// Rounds as columns: their verdicts, what was expected, and then their aligned steps.
const laufname = (spalte) => element("span.laufname", `${spalte.name}: `);

// A row of cells, or one cell across if all columns have the same.
function vergleichsreihe(klasse, spalten, werte, titel, inhalt) {
  if (werte.every((wert) => wert === undefined)) return null;
  const gleich = new Set(werte.map((wert) => JSON.stringify(wert))).size === 1;
  const zelle = (wert, n) =>
    wert === undefined
      ? element("div.zelle")
      : element(
          `div.zelle.${klasse}`,
          element("h4", !gleich && laufname(spalten[n]), titel),
          inhalt(wert),
        );
  return element("div.reihe", (gleich ? werte.slice(0, 1) : werte).map(zelle));
}

function schrittzelle(teil, spalte) {
  if (!teil) return element("div.zelle");
  const { nummer, schritt } = teil;
  if (teil.ende) {
    return element("div.zelle.unerreicht", laufname(spalte), `Ended after step ${nummer}.`);
  }
  const name = `${spalte.name}: step ${nummer}`;
  if (!schritt) {
    const weitere = teil.weitere ? `, nor were ${zahl(teil.weitere)} more` : "";
    const unbekannt = !(teil.soll || daten.ohne_inhalte) && " Its expectation is not recorded.";
    const inhalt = [element("h4", name), `Never reached${weitere}.`, unbekannt];
    return anOrt(element("div.zelle.unerreicht", inhalt), nummer, spalte);
  }
  const schuld = istSchuld(schritt, spalte);
  const befund = schuld ? spalte.befund : schritt.befund;
  const zelle = element(
    `div.zelle.schritt.${befund === "ohne_soll" ? "" : daten.befunde[befund].ton}`,
    schrittkopf(istDelegiert(schritt) ? `${name}, in a sub-agent` : name, schritt, spalte),
    schritt !== spalte.schritte[0] && auftakt(schritt, "A new system prompt"),
    schrittinhalt(schritt, spalte),
  );
  zelle.classList.toggle("schuld", schuld);
  return anOrt(zelle, schrittort(schritt), spalte);
}

function gespraechsreihen(reihe, spalten) {
  if (!istSchrittreihe(reihe)) {
    const fragen = reihe.map((teil) => teil?.frage || undefined);
    return vergleichsreihe("nutzer", spalten, fragen, "User", (frage) =>
      gerafft("p.rede", frage, HAUPTSACHE),
    );
  }
  const solls = reihe.map((teil) => teil?.soll ?? undefined);
  return [
    vergleichsreihe("soll", spalten, solls, "Expected", erwartung),
    element(
      "div.reihe",
      reihe.map((teil, n) => schrittzelle(teil, spalten[n])),
    ),
  ];
}

// Tells each column how it stands to the others. They go by as much of their names as differs.
function vergleiche(spalten, ausrichtungen) {
  const mehrere = spalten.some((spalte) => alleSchritte(spalte.schritte).length > 1);
  for (const [stelle, spalte] of spalten.entries()) {
    const gegen = (andere) => {
      const { seiten, fehlt } = ausrichtung(spalte, andere, ausrichtungen);
      return {
        andere,
        fehlt,
        name: andere.lauf === spalte.lauf ? `round ${andere.runde}` : daten.kurznamen[andere.lauf],
        aufrufe: seiten[0].aufrufe ?? [],
        trennung: teileVon(spalte)[seiten[0].trennung]?.schritt,
      };
    };
    mit(spalte, { stelle, mehrere, vergleiche: spalten.filter((s) => s !== spalte).map(gegen) });
  }
}

function gespraeche(spalten, ausrichtungen) {
  vergleiche(spalten, ausrichtungen);
  const reihe = (titel, wertVon, inhalt) =>
    vergleichsreihe(
      "soll",
      spalten,
      spalten.map((runde) => wertVon(runde) ?? undefined),
      titel,
      inhalt,
    );
  const reihen = reihenVon(spalten, ausrichtungen);
  const nachrichten = (alle) =>
    alle.map(({ rolle, text }) => [element("h4", rolle), element("pre", text)]);
  return [
    element("div.reihe.koepfe", spalten.map(rundenkopf)),
    reihe("Expected of the whole round", (runde) => runde.soll, erwartung),
    reihe(
      "",
      (runde) => daten.auftakte[runde.schritte[0].auftakt],
      (text) => gefaltet("System prompt", element("pre.auftakt", text)),
    ),
    reihe(
      "",
      (runde) => runde.vorgeschichte,
      (alle) => gefaltet("The history that it was given", nachrichten(alle)),
    ),
    spalten.some((spalte) => spalte.vergleiche.some((v) => v.fehlt)) &&
      element(
        "p.vorbehalte",
        "This case has too many different rounds to align them all. Here, steps stand in their own order, and calls that differ are not marked.",
      ),
    reihen.some(istVersetzt) &&
      element(
        "p.eckdaten",
        "Steps stand side by side by the user's messages and the tools that they call, whatever their numbers.",
      ),
    reihen.map((teile) => gespraechsreihen(teile, spalten)),
  ];
}
