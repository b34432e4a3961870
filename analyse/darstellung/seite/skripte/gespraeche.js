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

// In a long conversation the faults are far down, so its head names them.
function fehlerliste(zug) {
  const alle = [zug, ...(zug.aufrufe ?? [])].flatMap((teil) => teil.unterschiede ?? []);
  return alle.map((u) => element("p", `Step ${zug.zug}: `, ueberschrift(u)));
}

function rundenkopf({ name, befund, runde }) {
  const { ton, satz } = daten.befunde[befund];
  const notizen = [
    runde.unfertig
      ? "It stops early without having failed, so nobody knows how it would have ended."
      : satz,
    runde.offen && "Its last call has no result.",
    typeof runde.abzweig === "number" &&
      `After step ${runde.abzweig} it was given another run's history.`,
    typeof runde.veroeffentlicht === "boolean" &&
      `Published as ${runde.veroeffentlicht ? "a success" : "a failure"}.`,
  ];
  return element(
    `div.zelle.${ton}`,
    element("h3", `${name}: `, befundtext(befund), " ", element("code", befund)),
    element("p.leise", notizen.filter(Boolean).join(" ")),
    runde.zuege
      .filter((zug) => zug.fehler)
      .slice(-1)
      .map((zug) => element("pre", zug.fehler.slice(0, 200))),
    runde.unterschiede?.map(unterschied),
    runde.zuege.length > 1 && runde.zuege.map(fehlerliste),
  );
}

function zugzelle(teil, spalte, reihe) {
  if (!teil) return element("div.zelle");
  if (teil.ende) {
    return element("div.zelle.unerreicht", laufname(spalte), `Ended after step ${teil.nummer}.`);
  }
  const titel = [`${spalte.name}: step ${teil.nummer}`];
  if (!teil.zug) {
    const weitere = teil.weitere ? `, nor were ${zahl(teil.weitere)} more` : "";
    return element("div.zelle.unerreicht", element("h4", titel), `Never reached${weitere}.`);
  }
  const { zug } = teil;
  const beurteilt = zug.befund !== "ohne_soll";
  const nachbarn = reihe.filter((anderer) => anderer?.zug && anderer !== teil);
  return element(
    `div.zelle.zug.${beurteilt ? daten.befunde[zug.befund].ton : ""}`,
    element("h4", titel, beurteilt && [" · ", befundtext(zug.befund)]),
    zuginhalt(teil, nachbarn),
  );
}

function gespraechsreihen(reihe, spalten) {
  if (!istZugreihe(reihe)) {
    const fragen = reihe.map((teil) => teil?.frage);
    return vergleichsreihe("nutzer", spalten, fragen, "User", (frage) => element("p.rede", frage));
  }
  const solls = reihe.map((teil) => teil?.zug?.soll ?? undefined);
  return [
    vergleichsreihe("soll", spalten, solls, "Expected", erwartung),
    element(
      "div.reihe",
      reihe.map((teil, n) => zugzelle(teil, spalten[n], reihe)),
    ),
  ];
}

function gespraeche(spalten) {
  const runden = spalten.map(({ runde }) => runde);
  const reihe = (titel, wertVon, inhalt) =>
    vergleichsreihe(
      "soll",
      spalten,
      runden.map((runde) => wertVon(runde) ?? undefined),
      titel,
      inhalt,
    );
  const reihen = ausgerichtet(runden);
  const nachrichten = (alle) =>
    alle.map(({ rolle, text }) => [element("h4", rolle), element("pre", text)]);
  return [
    element("div.reihe", spalten.map(rundenkopf)),
    reihe("Expected of the whole round", (runde) => runde.soll, erwartung),
    reihe(
      "",
      (runde) => daten.auftakte[runde.zuege[0].auftakt],
      (text) => gefaltet("System prompt", element("pre", text)),
    ),
    reihe(
      "",
      (runde) => runde.vorgeschichte,
      (alle) => gefaltet("The history that it was given", nachrichten(alle)),
    ),
    reihen.some(istVersetzt) &&
      element(
        "p.eckdaten",
        "Steps stand side by side by the user's messages and the tools that they call, whatever their numbers.",
      ),
    reihen.map((teile) => gespraechsreihen(teile, spalten)),
  ];
}
