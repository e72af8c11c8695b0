// Finding a voice by the words that people use, which are seldom a provider's own.

const ALSO = {
  female: "woman women lady girl feminine",
  male: "man men guy boy masculine",
  british: "uk gb britain england united kingdom",
  american: "us usa america united states",
};
const LOCALE = /\b([a-z]{2,3})[_-]([A-Z]{2})\b/;
const languages = new Intl.DisplayNames("en", { type: "language" });

const wordsOf = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];

// By the starts of words, since "female" holds "male".
export function matches({ id, name, detail }, typed) {
  const text = `${id} ${name} ${detail}`;
  const [, language, region] = text.match(LOCALE) ?? [];
  const own = wordsOf(`${text} ${language ? languages.of(`${language}-${region}`) : ""}`);
  const all = [...own, ...own.flatMap((word) => (Object.hasOwn(ALSO, word) ? wordsOf(ALSO[word]) : []))];
  return wordsOf(typed.replace(/\b(\p{L})\./gu, "$1")).every((word) => all.some((one) => one.startsWith(word)));
}
