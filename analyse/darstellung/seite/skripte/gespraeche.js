// Rounds as columns: their verdicts, what was expected, and then their aligned steps.
const laufname = (spalte) => element("span.laufname", `${spalte.name}: `);
const istDelegiert = (schritt) => typeof schritt.unter?.von === "number";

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
function fehlerliste(schritt) {
  const alle = [schritt, ...schritt.aufrufe].flatMap((teil) => teil.unterschiede ?? []);
  const ort = `Step ${schritt.zug}${istDelegiert(schritt) ? ", in a sub-agent" : ""}: `;
  return alle.map((u) => element("p", ort, ueberschrift(u)));
}

// A button for each failed call, which leads to it.
function fehlschlaege(schritte, kaesten) {
  const knopf = (schritt, aufruf) =>
    mit(element("button.marke.schlecht", `step ${schritt.zug}: ${aufruf.name}`), {
      onclick: () => {
        mit(kaesten.get(aufruf), { tabIndex: -1 }).focus({ preventScroll: true });
        kaesten.get(aufruf).scrollIntoView();
      },
    });
  const gescheitert = (a) => a.arguments && (a.gescheitert || a.ungezaehlt === "fehlschlag");
  const knoepfe = schritte.flatMap((s) =>
    s.aufrufe.filter(gescheitert).map((aufruf) => [" ", knopf(s, aufruf)]),
  );
  return knoepfe.length && element("p", "Failed calls:", knoepfe);
}

function ausgangssatz({ erfolg, wert, gelungen }) {
  if (typeof gelungen !== "boolean") return "Its log lacks its outcome.";
  const feld = erfolg === "gelungen" ? "" : ` (${erfolg}: ${wert})`;
  return `Its log's own outcome is ${gelungen ? "a success" : "a failure"}${feld}.`;
}

function rundenkopf({ name, befund }, runde) {
  const { ton, satz } = daten.befunde[befund];
  const schritte = alleSchritte(runde.schritte);
  const fehler = runde.schritte.findLast((s) => s.fehler && !s.unter?.ersetzt)?.fehler;
  const notizen = [
    !(runde.ausgang && ["gelungen", "gescheitert", "ohne_soll"].includes(befund)) && satz,
    runde.ausgang && ausgangssatz(runde.ausgang),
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
    fehler && element("pre", fehler.slice(0, 200)),
    runde.unterschiede?.map(unterschied),
    schritte.length > 1 && [schritte.map(fehlerliste), fehlschlaege(schritte, runde.kaesten)],
  );
}

function schrittzelle(teil, spalte) {
  if (!teil) return element("div.zelle");
  const { nummer, schritt, runde } = teil;
  if (teil.ende) {
    return element("div.zelle.unerreicht", laufname(spalte), `Ended after step ${nummer}.`);
  }
  const name = `${spalte.name}: step ${nummer}`;
  if (!schritt) {
    const weitere = teil.weitere ? `, nor were ${zahl(teil.weitere)} more` : "";
    return element("div.zelle.unerreicht", element("h4", name), `Never reached${weitere}.`);
  }
  return element(
    `div.zelle.schritt.${schritt.befund === "ohne_soll" ? "" : daten.befunde[schritt.befund].ton}`,
    schrittkopf(istDelegiert(schritt) ? `${name}, in a sub-agent` : name, schritt),
    schritt !== runde.schritte[0] && auftakt(schritt, "A new system prompt"),
    schrittinhalt(schritt, runde),
  );
}

function gespraechsreihen(reihe, spalten) {
  if (!istSchrittreihe(reihe)) {
    const fragen = reihe.map((teil) => teil?.frage || undefined);
    return vergleichsreihe("nutzer", spalten, fragen, "User", (frage) =>
      gerafft("p.rede", frage, HAUPTSACHE),
    );
  }
  const solls = reihe.map((teil) => teil?.schritt?.soll ?? undefined);
  return [
    vergleichsreihe("soll", spalten, solls, "Expected", erwartung),
    element(
      "div.reihe",
      reihe.map((teil, n) => schrittzelle(teil, spalten[n])),
    ),
  ];
}

function gespraeche(spalten, ausrichtungen) {
  const paare = spalten.map((a) => spalten.map((b) => ausrichtung(a.runde, b.runde, ausrichtungen)));
  const runden = spalten.map(({ runde }, n) => ({
    ...runde,
    abweichungen: paare[n].flatMap((paar) => paar.abweichungen),
    kaesten: new Map(), // by call, once it is drawn
  }));
  const reihe = (titel, wertVon, inhalt) =>
    vergleichsreihe(
      "soll",
      spalten,
      runden.map((runde) => wertVon(runde) ?? undefined),
      titel,
      inhalt,
    );
  const reihen = reihenVon(runden, ausrichtungen);
  const nachrichten = (alle) =>
    alle.map(({ rolle, text }) => [element("h4", rolle), element("pre", text)]);
  return [
    element(
      "div.reihe.koepfe",
      spalten.map((spalte, n) => rundenkopf(spalte, runden[n])),
    ),
    reihe("Expected of the whole round", (runde) => runde.soll, erwartung),
    reihe(
      "",
      (runde) => daten.auftakte[runde.schritte[0].auftakt],
      (text) => gefaltet("System prompt", element("pre", text)),
    ),
    reihe(
      "",
      (runde) => runde.vorgeschichte,
      (alle) => gefaltet("The history that it was given", nachrichten(alle)),
    ),
    paare.flat().some((paar) => paar.fehlt) &&
      element(
        "p.vorbehalte",
        "This case has too many different rounds to align them all. Here, steps stand in their own order, and changed arguments are not marked.",
      ),
    reihen.some(istVersetzt) &&
      element(
        "p.eckdaten",
        "Steps stand side by side by the user's messages and the tools that they call, whatever their numbers.",
      ),
    reihen.map((teile) => gespraechsreihen(teile, spalten)),
  ];
}
