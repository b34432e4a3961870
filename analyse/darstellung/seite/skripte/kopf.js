// A column's head: the verdict, and links to where it went wrong and where it parts from another.
const MAX_GENANNT = 3; // of the calls in which a round that succeeded differs

const istDelegiert = (schritt) => typeof schritt.unter?.von === "number";

function schrittverweis(wort, schritt, spalte) {
  const text = `${wort} ${schritt.zug}${istDelegiert(schritt) ? ", in a sub-agent" : ""}`;
  return verweis("a", text, schrittort(schritt), spalte);
}

function aufrufeIn(spalte, passt) {
  return alleSchritte(spalte.schritte).flatMap((schritt) =>
    schritt.aufrufe.filter(passt).map((aufruf) => ({ schritt, aufruf })),
  );
}

// An unreadable call may have no box of its own.
function aufrufverweise(ton, aufrufe, spalte) {
  return aufrufe.map(({ schritt, aufruf }) => {
    const ort = aufruf.arguments ? aufrufort({ schritt, aufruf }) : schrittort(schritt);
    const text = `step ${schritt.zug}: ${aufruf.arguments ? aufruf.name : "unreadable"}`;
    return [" ", verweis(`a.marke.${ton}`, text, ort, spalte)];
  });
}

// The step that decides comes first.
function fehlerliste(spalte) {
  const schuldige = alleSchritte(spalte.schritte).filter((schritt) => istSchuld(schritt, spalte));
  schuldige.sort((a, b) => entscheidet(b, spalte) - entscheidet(a, spalte));
  return schuldige.map((schritt) => {
    const urteil = entscheidet(schritt, spalte) ? [befundtext(spalte.befund)] : [];
    const teile = [...urteil, ...fehlerIm(schritt).map(ueberschrift)];
    const gruende = teile.map((teil, n) => [n ? "; " : ": ", teil]);
    const nebenbei = spalte.entscheidend?.length && !urteil.length;
    const ort = schrittverweis(nebenbei ? "step" : "Step", schritt, spalte);
    return element(nebenbei ? "p.leise" : "p", nebenbei && "Also in ", ort, gruende);
  });
}

function fehlschlaege(spalte) {
  const vergeblich = (aufruf) => spalte.vergebliche?.includes(aufruf.nummer);
  const gescheitert = (a) => a.arguments && (a.gescheitert || a.ungezaehlt === "fehlschlag");
  const versuche = aufrufeIn(spalte, vergeblich);
  const andere = aufrufeIn(spalte, (aufruf) => gescheitert(aufruf) && !vergeblich(aufruf));
  const satz = (name) => {
    const alle = versuche.filter(({ aufruf }) => aufruf.name === name);
    const oft = alle[1] ? `${zahl(alle.length)} times` : "once";
    const worte = [element("b", name || "An expected call"), ` was tried ${oft} and failed:`];
    return element("p", worte, aufrufverweise("schlecht", alle, spalte));
  };
  const titel = versuche.length ? "Other failed calls:" : "Failed calls:";
  return [
    [...new Set(versuche.map(({ aufruf }) => aufruf.name))].map(satz),
    andere.length && element("p", titel, aufrufverweise("schlecht", andere, spalte)),
  ];
}

// A round is held against one that did better, and else against the one before it.
function trennung(spalte) {
  const dortIn = (andere) => andere.vergleiche.find((v) => v.andere === spalte);
  const richtigeIn = (andere) => dortIn(andere).aufrufe.filter((a) => istRichtig(a, andere, spalte));
  const vergleich = [
    (andere) => istGelungen(andere.befund) && !istGelungen(spalte.befund),
    (andere) => richtigeIn(andere).length,
    (andere) => andere.stelle === spalte.stelle - 1,
  ].flatMap((passt) => spalte.vergleiche.filter((v) => passt(v.andere)))[0];
  if (!vergleich) return null;
  const { andere, name, trennung: schritt } = vergleich;
  const aufrufe = (alle) => aufrufeIn(andere, (a) => alle.some((b) => b.aufruf === a.nummer));
  const richtige = aufrufe(richtigeIn(andere));
  const besser = istGelungen(andere.befund) && istGescheitert(spalte.befund);
  const sonstige = besser ? aufrufe(dortIn(andere).aufrufe).slice(0, MAX_GENANNT) : [];
  const [satz, dort] = [(...teile) => element("p", teile), dortIn(andere).trennung];
  return [
    schritt
      ? satz(`Its calls part from those of ${name} at `, schrittverweis("step", schritt, spalte), ".")
      : dort && satz(`It has ended where ${name} goes on with `, schrittverweis("step", dort, andere), "."),
    richtige.length
      ? satz(`As expected in ${name}:`, aufrufverweise("gut", richtige, andere))
      : sonstige.length &&
        satz(`Where ${name} first does otherwise:`, aufrufverweise("achtung", sonstige, andere)),
  ];
}

function orte(spalte) {
  const fehler = fehlerliste(spalte);
  const ohneOrt = istGescheitert(spalte.befund) && !fehler.length && !spalte.vergebliche?.length;
  const ende = schrittverweis("step", spalte.schritte.at(-1), spalte);
  return [
    fehler,
    ohneOrt && element("p", "The verdict names no step. The round ends with ", ende, "."),
    fehlschlaege(spalte),
    trennung(spalte),
  ];
}

function ausgangssatz({ erfolg, wert, gelungen }) {
  if (typeof gelungen !== "boolean") return "Its log lacks its outcome.";
  const feld = erfolg === "gelungen" ? "" : ` (${erfolg}: ${wert})`;
  return `Its log's own outcome is ${gelungen ? "a success" : "a failure"}${feld}.`;
}

function befundsatz({ befund, ausgang, vergebliche }) {
  if (befund === "aufruf_fehlt" && vergebliche?.length) return "An expected call did not succeed.";
  const nachAusgang = ausgang && ["gelungen", "gescheitert", "ohne_soll"].includes(befund);
  return !nachAusgang && daten.befunde[befund].satz;
}

function rundenkopf(spalte) {
  const { name, befund } = spalte;
  const fehler = spalte.schritte.findLast((s) => s.fehler && !s.unter?.ersetzt)?.fehler;
  const notizen = [
    befundsatz(spalte),
    spalte.ausgang && ausgangssatz(spalte.ausgang),
    spalte.offen && "Its last call has no result.",
    typeof spalte.abzweig === "number" &&
      `After step ${spalte.abzweig} it was given another run's history.`,
    typeof spalte.veroeffentlicht === "boolean" &&
      `Published as ${spalte.veroeffentlicht ? "a success" : "a failure"}.`,
  ];
  return element(
    `div.zelle.${daten.befunde[befund].ton}`,
    element("h3", `${name}: `, befundtext(befund), " ", element("code", befund)),
    element("p.leise", notizen.filter(Boolean).join(" ")),
    spalte.mehrere && orte(spalte),
    fehler && element("pre", fehler.slice(0, 200)),
    spalte.unterschiede?.map(unterschied),
  );
}
