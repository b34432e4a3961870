// One step of a round: what the model said and called, what came back, and what is wrong with it.
// The lines that stay at each end of a long text, as in `faltung.py`.
const [BEIWERK, HAUPTSACHE, ZEICHEN_JE_ZEILE] = [4, 20, 100];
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
  werkzeug: "is missing",
  ist_unlesbar: "was expected, and no readable call matches it",
};
const MARKIERUNGEN = { falsch: "Not as expected", anders: "Differs between the rounds" };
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

// A missing call need not have been due at the step whose call is left over.
function ueberschrift({ pfad, art, gerufen }) {
  const statt = art === "werkzeug" && [element("b", gerufen || "A call"), ` ${ARTEN.zuviel}, and `];
  return [statt, element("b", PFADE.get(pfad) ?? pfad), ` ${ARTEN[art]}`];
}

function unterschied({ alt, neu, ...fehler }) {
  const seite = (titel, wert, anderer, ton) =>
    wert !== undefined &&
    element("div", element("span.leise", titel), markiert(wert, anderer, ton));
  return element(
    "div.unterschied",
    ueberschrift(fehler),
    seite("expected", alt, neu, "gut"),
    seite("actual", neu, alt, "schlecht"),
  );
}

// Its start and its end. The middle opens in its place. What has the searched text stays whole.
function gerafft(art, text, zeilen) {
  const [platz, rumpf] = [zeilen * ZEICHEN_JE_ZEILE, text.trimEnd()];
  const [erste, letzte] = [rumpf.slice(0, platz).split("\n"), rumpf.slice(-platz).split("\n")];
  const kopf = erste.slice(0, Math.min(zeilen, erste.length - 1) || 1).join("\n");
  const ende = letzte.slice(-Math.min(zeilen, letzte.length - 1) || -1).join("\n");
  const mitte = rumpf.slice(kopf.length, rumpf.length - ende.length);
  const umbrueche = mitte.split("\n").length - 1;
  const kurz = mitte.length <= platz && umbrueche <= zeilen + 1;
  if (kurz || suchmuster()?.test(text)) return element(art, text);
  const ganze = mitte.startsWith("\n") && mitte.endsWith("\n") && umbrueche > 2;
  const menge = ganze ? `${zahl(umbrueche - 1)} more lines` : `${zahl(mitte.length)} more characters`;
  const innen = element(art, mitte.replace(/^\n/, ""));
  return [element(art, kopf), gefaltet(menge, innen), element(art, ende)];
}

function langerText(titel, text, zeilen) {
  return [element("h4", titel), gerafft("pre", text || "(empty)", zeilen)];
}

// Without a fault to show, an argument is marked where its counterpart has another value.
function argumente(aufruf, abweichungen) {
  return Object.entries(aufruf.arguments ?? {}).map(([name, wert]) => {
    const anders = abweichungen.some((a) => a.argumente?.includes(name));
    const art = aufruf.falsche?.includes(name) ? "falsch" : anders ? "anders" : "";
    const block = wert?.startsWith("\n") && wert.slice(1);
    const zeile = element(
      `div.argument.${art}`,
      element("pre", name, block ? ":" : wert !== null && `: ${wert}`),
      block && element("div", gerafft("pre", block, art || aufruf.verboten ? Infinity : HAUPTSACHE)),
    );
    return mit(zeile, { title: MARKIERUNGEN[art] ?? "" });
  });
}

function ergebnis({ ergebnis: text, gescheitert }, spalte) {
  if (text === null) {
    return !spalte.je_zug && element("div.ergebnis.eckdaten", "No result was recorded.");
  }
  return (
    !daten.ohne_inhalte &&
    element(
      `div.ergebnis.${gescheitert ? "gescheitert" : ""}`,
      gescheitert
        ? langerText("Result, failed", text, HAUPTSACHE)
        : langerText("Result", text, BEIWERK),
    )
  );
}

function unteragent(schritte, spalte) {
  let nummer = 0;
  const zeige = (schritt, n) => {
    const name = `Sub-agent's step ${schritt.unter.ersetzt ? nummer : nummer++}`;
    const kasten = element(
      `div.${istSchuld(schritt, spalte) ? "schuld" : ""}`,
      auftakt(schritt, n ? "A new system prompt" : "Sub-agent's system prompt"),
      schritt.fragen.map((frage) => frage && langerText("Task", frage, BEIWERK)),
      schrittkopf(name, schritt, spalte),
      schrittinhalt(schritt, spalte),
    );
    return anOrt(kasten, schrittort(schritt), spalte);
  };
  return element("div.unteragent", schritte.map(zeige));
}

// An unreadable call is in its step's raw output, and shows again only for what came of it.
function aufrufkasten(aufruf, schritt, spalte) {
  if (!aufruf.arguments && aufruf.ergebnis === null && !aufruf.unteragent?.length) return null;
  const abweichungen = abweichungenVon(aufruf, spalte);
  const kasten = element(
    `div.aufruf.${aufruf.ungezaehlt ? "beiseite" : ""}`,
    element("b", aufruf.arguments ? aufruf.name : "(an unreadable call)"),
    marke("leise", BEISEITE[aufruf.ungezaehlt]),
    marke("schlecht", aufruf.verboten && "forbidden"),
    marke("schlecht", aufruf.gescheitert && aufruf.ungezaehlt !== "fehlschlag" && "failed"),
    aufrufmarken(abweichungen),
    argumente(aufruf, abweichungen),
    fehlerVon(aufruf).map(unterschied),
    aufruf.unteragent?.length && unteragent(aufruf.unteragent, spalte),
    ergebnis(aufruf, spalte),
  );
  return anOrt(kasten, aufrufort({ schritt, aufruf }), spalte);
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
    Object.entries(daten.matcher)
      .filter(([name]) => [aufrufe, soll.worte].flat().join().includes(`"${name}"`))
      .map(([name, meint]) => element("p.leise", element("code", name), ` accepts ${meint}.`)),
  ];
}

function unlesbar({ grund, davor, danach }) {
  const stelle =
    typeof davor === "string" && element("pre", davor, element("mark.schlecht", "⌃", danach));
  return element("div.unterschied", element("b", "Unreadable"), `: ${grund}`, stelle);
}

function eckdaten({ dauer_s, tokens_aus, tokengrenze, finish_reason, dialekt }) {
  const teile = [
    typeof dauer_s === "number" && `${dauer_s.toFixed(dauer_s < 0.1 ? 3 : 2)} s`,
    tokens_aus && `${tokens_aus}${tokengrenze ? ` of ${tokengrenze}` : ""} tokens`,
    finish_reason && `ended by ${finish_reason}`,
    dialekt && dialekt !== "nativ" && `read as ${dialekt}`,
  ];
  return element("div.eckdaten", teile.filter(Boolean).join(" · "));
}

function auftakt(schritt, titel) {
  const text = daten.auftakte[schritt.auftakt];
  return text && gefaltet(titel, element("pre.auftakt", text));
}

function schrittkopf(name, schritt, spalte) {
  const { befund, unter } = schritt;
  return element(
    "h4",
    name,
    befund !== "ohne_soll" && [" · ", befundtext(befund)],
    marke("leise", unter?.ersetzt && "an attempt that was made again"),
    schrittmarken(schritt, spalte),
  );
}

function schrittinhalt(schritt, spalte) {
  const { worte, roh, aufrufe, fehler } = schritt;
  const zerbrochen = schritt.unlesbar || schritt.befund === "abgeschnitten";
  const leer = !(worte || roh || aufrufe.length || fehler || daten.ohne_inhalte);
  return [
    schritt.denken && gefaltet("Reasoning", element("pre", schritt.denken)),
    worte && !(zerbrochen && roh) && element("p.rede", worte),
    leer && element("p.leise", "(no text and no call)"),
    zerbrochen && roh && element("pre", roh),
    aufrufe.map((aufruf) => aufrufkasten(aufruf, schritt, spalte)),
    fehler && element("div.fehler", element("b", "Error"), element("pre", fehler)),
    schritt.unlesbar && unlesbar(schritt.unlesbar),
    (schritt.schon_falsch?.length ? schritt.schon_falsch : schritt.unterschiede)?.map(unterschied),
    schritt.hinweise?.map((h) => [
      mit(element("span.marke.achtung", daten.hinweise[h]), { title: h }),
      " ",
    ]),
    !zerbrochen && roh && gefaltet("Raw output", element("pre", roh)),
    eckdaten(schritt),
  ];
}
