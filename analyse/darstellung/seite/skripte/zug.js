// One step of a round: what the model said and called, what came back, and what is wrong with it.
const LANGER_TEXT = 500;
const UNSCHEINBAR = /[^\S ]|\p{Cf}/gu;
const WORTZEICHEN = /[\p{L}\p{M}\p{N}_]/u;
const BEISEITE = {
  frei: "free call, not counted",
  fehlschlag: "the call failed, not counted",
  verworfen: "not counted",
};
const ARTEN = {
  geaendert: "differs",
  fehlt: "is missing",
  zuviel: "was not expected",
  verboten: "is forbidden",
  werkzeug: "was expected, and another tool was called",
  ist_unlesbar: "was expected, and no readable call matches it",
};
const MARKIERUNGEN = { falsch: "Not as expected", anders: "Differs between the runs" };
const PFADE = new Map([
  ["worte", "What the model said"],
  ["max_zuege", "The number of steps"],
]);

// The text, with the words marked that differ from the other's. Look-alikes are spelled out there.
function markiert(text, anderer, ton) {
  if (anderer === undefined) return element("pre", text);
  const [a, b] = [[...text], [...anderer]];
  let [vorn, hinten] = [0, 0];
  const kuerzere = Math.min(a.length, b.length);
  while (vorn < kuerzere && a[vorn] === b[vorn]) vorn++;
  while (vorn + hinten < kuerzere && a.at(-1 - hinten) === b.at(-1 - hinten)) hinten++;
  while (vorn && WORTZEICHEN.test(a[vorn - 1])) vorn--;
  while (hinten && WORTZEICHEN.test(a.at(-hinten))) hinten--;
  const aehnlich = text.normalize("NFKC") === anderer.normalize("NFKC");
  const mitte = a.slice(vorn, a.length - hinten).join("");
  return element(
    "pre",
    a.slice(0, vorn).join(""),
    element(`mark.${ton}`, mitte.replace(aehnlich ? /[^ -~]/gu : UNSCHEINBAR, ausgeschrieben)),
    a.slice(a.length - hinten).join(""),
  );
}

const ueberschrift = ({ pfad, art }) => [element("b", PFADE.get(pfad) ?? pfad), ` ${ARTEN[art]}`];

function unterschied({ pfad, art, alt, neu }) {
  const seite = (titel, wert, anderer, ton) =>
    wert !== undefined &&
    element("div", element("span.leise", titel), markiert(wert, anderer, ton));
  return element(
    "div.unterschied",
    ueberschrift({ pfad, art }),
    seite("expected", alt, neu, "gut"),
    seite("actual", neu, alt, "schlecht"),
  );
}

function langerText(titel, text) {
  if (text.length <= LANGER_TEXT) return [element("h4", titel), element("pre", text || "(empty)")];
  return gefaltet(
    `${titel}: ${text.slice(0, 120)} … (${zahl(text.length)} characters)`,
    element("pre", text),
  );
}

// Without a fault to show, an argument is marked where the call beside it has another value.
function argument({ name, wert, form, falsch }, gegenueber) {
  const hatIhn = ({ argumente = [] }) => argumente.some((a) => a.name === name && a.form === form);
  const anders = form !== undefined && !gegenueber.every(hatIhn);
  const art = falsch ? "falsch" : anders ? "anders" : "";
  const zeile = element(`pre.argument.${art}`, name, wert !== null && `: ${wert}`);
  return mit(zeile, { title: MARKIERUNGEN[art] ?? "" });
}

function aufruf(akte, runde, gegenueber) {
  const mitUrteil = runde.je_zug || runde.soll?.aufrufe;
  return element(
    `div.aufruf.${akte.beiseite ? "beiseite" : ""}`,
    element("b", akte.name || "(an unreadable call)"),
    " ",
    akte.beiseite && element("span.marke.leise", BEISEITE[akte.beiseite]),
    akte.verboten && element("span.marke.schlecht", "forbidden"),
    akte.argumente?.map((arg) => argument(arg, mitUrteil || akte.beiseite ? [] : gegenueber)),
    akte.unterschiede?.map(unterschied),
    typeof akte.ergebnis === "string" &&
      element("div.ergebnis", langerText("Result", akte.ergebnis)),
    !akte.mit_ergebnis &&
      !runde.je_zug &&
      element("div.ergebnis.eckdaten", "No result was recorded."),
  );
}

function erwartung(soll) {
  const aufrufe = soll.aufrufe;
  return [
    aufrufe?.length === 0 && element("p", "No call."),
    aufrufe?.map((text) => element("pre", text)),
    soll.geordnet && aufrufe?.length > 1 && element("p", "In this order."),
    soll.worte?.map((matcher) => element("p", "Words that match ", element("code", matcher))),
    soll.verboten?.length &&
      element("p", "Never a call to ", element("code", soll.verboten.join(", "))),
    soll.max_zuege && element("p", `At most ${soll.max_zuege} steps.`),
  ];
}

function unlesbar({ grund, davor, danach }) {
  const stelle =
    typeof davor === "string" && element("pre", davor, element("mark.schlecht", "⌃", danach));
  return element("div.unterschied", element("b", "Unreadable"), `: ${grund}`, stelle);
}

function eckdaten(zug) {
  const teile = [
    typeof zug.dauer_s === "number" && `${zug.dauer_s.toFixed(zug.dauer_s < 0.1 ? 3 : 2)} s`,
    zug.tokens_aus && `${zug.tokens_aus}${zug.tokengrenze ? ` of ${zug.tokengrenze}` : ""} tokens`,
    zug.finish_reason && `ended by ${zug.finish_reason}`,
    zug.dialekt && zug.dialekt !== "nativ" && `read as ${zug.dialekt}`,
  ];
  return element("div.eckdaten", teile.filter(Boolean).join(" · "));
}

// Calls with an equal in the other round have not changed. Of the rest, the nth call to a tool
// stands against the nth in each step beside it.
function gegenstuecke(akte, teil, nachbarn) {
  const geaenderte = (hier, dort) => {
    const formen = dort.runde.zuege.flatMap((zug) => zug.aufrufe ?? []).map(aufrufform);
    const gleichnamige = (hier.zug.aufrufe ?? []).filter(({ name }) => name === akte.name);
    return gleichnamige.filter((eigener) => !formen.includes(aufrufform(eigener)));
  };
  return nachbarn
    .map((nachbar) => geaenderte(nachbar, teil)[geaenderte(teil, nachbar).indexOf(akte)])
    .filter(Boolean);
}

function zuginhalt(teil, nachbarn) {
  const { zug, runde } = teil;
  const neuerAuftakt = zug !== runde.zuege[0] && daten.auftakte[zug.auftakt];
  const zerbrochen = zug.unlesbar || zug.befund === "abgeschnitten";
  const leer = !(zug.worte || zug.roh || zug.aufrufe?.length || zug.fehler || daten.ohne_inhalte);
  return [
    neuerAuftakt && gefaltet("A new system prompt", element("pre", neuerAuftakt)),
    zug.denken && gefaltet("Reasoning", element("pre", zug.denken)),
    zug.worte && !(zerbrochen && zug.roh) && element("p.rede", zug.worte),
    leer && element("p.leise", "(no text and no call)"),
    zerbrochen && zug.roh && element("pre", zug.roh),
    zug.aufrufe?.map((akte) => aufruf(akte, runde, gegenstuecke(akte, teil, nachbarn))),
    zug.fehler && element("div.fehler", element("b", "Error"), element("pre", zug.fehler)),
    zug.unlesbar && unlesbar(zug.unlesbar),
    (zug.schon_falsch?.length ? zug.schon_falsch : zug.unterschiede)?.map(unterschied),
    zug.hinweise?.map((h) => [
      mit(element("span.marke.achtung", daten.hinweise[h]), { title: h }),
      " ",
    ]),
    !zerbrochen && zug.roh && gefaltet("Raw output", element("pre", zug.roh)),
    eckdaten(zug),
  ];
}
