const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
const UNSPACED_RUN = new RegExp(String.raw`((?:(?=[\p{L}\p{M}])[${UNSPACED}])+)`, "u")
const NAME = /[\p{L}\p{M}\p{N}]+(?:[_-]+[\p{L}\p{M}\p{N}]+)*/gu
const PARTS = /[_-]+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u
/** In Indic scripts and Thai, marks are vowels and have to stay. */
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" }
const LONGEST_WORD = 64

export interface Word {
  text: string
  /**
   * `identifier`: a camelCase or snake_case name, whose parts are words too. Scripts without spaces are cut into every
   * `pair` of neighbours and every `character`.
   */
  type: "word" | "identifier" | "pair" | "character"
}

export const fold = (word: string) =>
  /^[ -~]*$/.test(word)
    ? word.toLowerCase()
    : word
        .normalize("NFD")
        .toLowerCase()
        .replace(ACCENTS, "")
        .replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] ?? letter)
        .normalize("NFC")

/** Each word once, without case or accents. */
export function wordsOf(text: string): Word[] {
  const words = new Map<string, Word>()
  const add = (type: Word["type"], word: string) => {
    if (word && word.length <= LONGEST_WORD && words.get(word)?.type !== "identifier")
      words.set(word, { text: word, type })
  }
  for (const [place, piece] of text.normalize("NFKC").split(UNSPACED_RUN).entries()) {
    if (place % 2 === 1) {
      const characters = [...piece]
      for (const [at, character] of characters.entries()) {
        add("character", character)
        if (at > 0) add("pair", characters[at - 1] + character)
      }
      continue
    }
    for (const name of piece.match(NAME) ?? []) {
      const parts = /^[a-z]+$/.test(name) ? [name] : name.split(PARTS).map(fold)
      for (const part of parts) add("word", part)
      if (parts.length > 1) add(name.includes("-") ? "word" : "identifier", parts.join(""))
    }
  }
  return [...words.values()]
}
