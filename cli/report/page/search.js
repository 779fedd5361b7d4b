// Finding forms by name. "VPSADBW (ZMM, ZMM, ZMM)" and "vpsadbw zmm zmm zmm" are the same search.

const searchKey = (text) =>
  text
    .toLowerCase()
    .replace(/[\s,()_]+/g, " ")
    .trim();
let searchKeys = null;

// A glob must match a whole word. On a mismatch only the last star takes more, which is linear in
// each of the two lengths; a regular expression can be exponential in the stars.
function matchesGlob(glob, word) {
  let [g, w, star, resume] = [0, 0, -1, 0];
  while (w < word.length) {
    if (glob[g] === "*") [star, resume] = [g++, w];
    else if (glob[g] === "?" || glob[g] === word[w]) [g, w] = [g + 1, w + 1];
    else if (star >= 0) [g, w] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(glob.slice(g));
}

function wordTest(word) {
  if (!/[*?]/.test(word)) return (key) => key.includes(word);
  return (key) => key.split(" ").some((part) => matchesGlob(word, part));
}

// The forms whose names hold every word, those that start with the whole search first.
function searchForms(forms, text) {
  const wanted = searchKey(text);
  if (!wanted) return forms;
  searchKeys ??= data.forms.map((name) => `${searchKey(name)} `);
  const tests = wanted.split(" ").map(wordTest);
  const starts = [`${wanted} `, wanted, `${wanted.split(" ")[0]} `];
  const ranks = [[], [], [], []];
  for (const form of forms) {
    const key = searchKeys[form];
    if (tests.every((test) => test(key)))
      ranks.at(starts.findIndex((start) => key.startsWith(start))).push(form);
  }
  return ranks.flat();
}
