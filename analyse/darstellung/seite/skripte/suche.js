// The search for a text. One pattern picks the cases and their rounds, and marks the hits.
const DURCHSUCHT = new Set([
  ...["fragen", "denken", "worte", "roh", "fehler", "name", "ergebnis", "text"],
  ...["aufrufe", "verboten", "pfad"],
]);

const woertlich = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// An accent may stand apart, and JSON that is broken or inside a text keeps its escapes.
function zeichenmuster(zeichen) {
  if (zeichen === " ") return "\\s+";
  const formen = [zeichen, zeichen.normalize("NFD"), JSON.stringify(zeichen).slice(1, -1)];
  if (zeichen > "~") {
    const beide = [zeichen.toLowerCase(), zeichen.toUpperCase()];
    formen.push(...beide.map((form) => form.split("").map(ausgeschrieben).join("")));
  }
  return `(?:${[...new Set(formen)].map(woertlich).join("|")})`;
}

// Null if nothing is searched for.
function suchmuster() {
  const gesucht = (zustand().suche ?? "").normalize("NFC").trim().replace(/\s+/g, " ");
  return gesucht ? new RegExp([...gesucht].map(zeichenmuster).join(""), "iu") : null;
}

function texteIn(wert, name) {
  if (typeof wert === "string") return DURCHSUCHT.has(name) ? [wert] : [];
  if (name === "arguments") return Object.entries(wert ?? {}).flat();
  if (Array.isArray(wert)) return wert.flatMap((teil) => texteIn(teil, name));
  return Object.entries(wert ?? {}).flatMap(([feldname, teil]) => texteIn(teil, feldname));
}

// Per run and round. No hit spans two texts.
function suchtexte(fall) {
  const jeLauf = () => gespraecheVon(fall).runden ?? [];
  return (fall.suchtexte ??= jeLauf().map((alle) => alle.map((r) => texteIn(r).join("\0"))));
}

// Marks the hits in an open case, and opens what hides them. Gives the first.
function markiereTreffer(wurzel) {
  const muster = suchmuster();
  const texte = muster ? wurzel.querySelectorAll(".zelle :is(pre:not(.auftakt), .rede, b, code)") : [];
  for (const knoten of [...texte].flatMap((text) => [...text.childNodes])) {
    const stuecke = knoten.data?.split(new RegExp(`(${muster.source})`, "iu")) ?? [];
    if (stuecke.length < 2) continue;
    knoten.parentElement.closest("details")?.toggleAttribute("open", true);
    knoten.replaceWith(...stuecke.map((text, n) => (n % 2 ? element("mark.treffer", text) : text)));
  }
  return wurzel.querySelector(".reihe:not(.koepfe) .treffer");
}
