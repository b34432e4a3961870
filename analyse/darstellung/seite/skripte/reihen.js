// Rounds as rows with a part, or null, for each. Which parts share a row is in the data.
const MAX_UNERREICHT = 20;

const istFrage = (teil) => "frage" in teil;

// As `rundenform.py` counts them.
function teileVon(runde) {
  const teile = runde.schritte.flatMap((schritt) => [
    ...(schritt.fragen ?? []).map((frage) => ({ frage })),
    { nummer: schritt.zug, schritt, soll: schritt.soll },
  ]);
  return teile.map((teil, stelle) => ({ ...teil, stelle }));
}

// How two rounds stand to each other. Those of one form, or without an alignment, go in order.
function ausrichtung(a, b, alle) {
  if (alle[`${a.form} ${b.form}`]) return alle[`${a.form} ${b.form}`];
  const umgekehrte = alle[`${b.form} ${a.form}`];
  if (umgekehrte) {
    return {
      teile: umgekehrte.teile.map(([links, rechts]) => [rechts, links]),
      seiten: [...umgekehrte.seiten].reverse(),
    };
  }
  const andere = teileVon(b);
  const passt = (teil, n) => andere[n] && istFrage(teil) === istFrage(andere[n]);
  return {
    teile: teileVon(a)
      .filter(passt)
      .map(({ stelle }) => [stelle, stelle]),
    seiten: [{}, {}],
    fehlt: a.form !== b.form,
  };
}

// A new column goes by the one before it with which it shares the most rows.
function mitSpalte(reihen, runden, spalte, alle) {
  const teile = teileVon(runden[spalte]);
  const jeSpalte = runden.slice(0, spalte).map((a) => ausrichtung(a, runden[spalte], alle).teile);
  const laengen = jeSpalte.map((paare) => paare.length);
  const bezug = laengen.lastIndexOf(Math.max(...laengen));
  const neue = [];
  let [r, t] = [0, 0];
  for (const [links, rechts] of [...(jeSpalte[bezug] ?? []), [Infinity, teile.length]]) {
    while (r < reihen.length && reihen[r][bezug]?.stelle !== links) neue.push([...reihen[r++], null]);
    while (t < rechts) neue.push([...Array(spalte).fill(null), teile[t++]]);
    if (t < teile.length) neue.push([...reihen[r++], teile[t++]]);
  }
  return neue;
}

const istSchrittreihe = (reihe) => reihe.some((teil) => teil && !istFrage(teil));
const istEigener = (teil) => teil && !istFrage(teil) && !teil.schritt?.unter;

// After its last step a round has those that it never reached, or its end where another goes on.
function ergaenzeEnde(reihen, runden, spalte) {
  const { schritte, unerreicht = 0, geplant } = runden[spalte];
  const letzte = reihen.findLastIndex((reihe) => reihe[spalte]);
  const folgende = reihen.slice(letzte + 1).filter((reihe) => reihe.some(istEigener));
  for (let n = 1; n <= Math.min(unerreicht, MAX_UNERREICHT); n++) {
    const reihe = folgende.shift() ?? reihen[reihen.push(runden.map(() => null)) - 1];
    const weitere = n === MAX_UNERREICHT ? unerreicht - n : 0;
    reihe[spalte] = { nummer: schritte.at(-1).zug + n, weitere, soll: geplant?.[n - 1] };
  }
  if (!unerreicht && folgende[0]?.some((teil) => teil?.schritt)) {
    folgende[0][spalte] = { nummer: schritte.at(-1).zug, ende: true };
  }
}

function reihenVon(runden, alle) {
  const reihen = runden.reduce((bisher, _, spalte) => mitSpalte(bisher, runden, spalte, alle), []);
  runden.forEach((_, spalte) => ergaenzeEnde(reihen, runden, spalte));
  return reihen;
}

function istVersetzt(reihe) {
  return new Set(reihe.filter((teil) => teil?.schritt).map((teil) => teil.nummer)).size > 1;
}
