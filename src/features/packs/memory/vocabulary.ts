import SearchableMap from "minisearch/SearchableMap"
import { stemmer } from "stemmer"
import type { Word } from "./words"

/** How far a word counts as the one that was asked for. */
const LIKENESS = { same: 1, stem: 0.9, root: 0.6, slip: 0.55, beginning: 0.5, compound: 0.4 }
const LONGEST_ENDING = 3

/** Every word that the entries have held, to find those that a query's word may stand for. */
export class Vocabulary {
  private readonly all = new Set<string>()
  private readonly words = new SearchableMap<null>()
  private readonly stems = new SearchableMap<string[]>()

  add({ text, type }: Word) {
    if (type === "pair" || type === "character" || this.all.has(text)) return
    this.all.add(text)
    this.words.set(text, null)
    this.stems.fetch(stemmer(text), () => []).push(text)
  }

  /** The word and its other forms, each with its likeness. `loosely` adds typing errors and parts of words. */
  formsOf({ text, type }: Word, loosely: boolean): Map<string, number> {
    const forms = new Map([[text, LIKENESS.same]])
    if (type === "pair" || type === "character") return forms
    const offer = (words: Iterable<string>, likeness: number) => {
      for (const word of words) if (!forms.has(word)) forms.set(word, likeness)
    }
    const sameStem = this.stems.get(stemmer(text)) ?? []
    offer(sameStem, LIKENESS.stem)
    // One digit makes another version, port or ticket.
    if (/\d/.test(text) && type !== "identifier") return forms
    offer(this.withOtherEnding(text, loosely), LIKENESS.root)
    if (!loosely) return forms
    // German is typed with ue for ü where the keyboard lacks it.
    const umlauts = text.replace(/([aou])e/g, "$1")
    if (umlauts !== text) offer(this.withOtherEnding(umlauts, false), LIKENESS.slip)
    // A short word that the entries know is seldom a slip for another.
    if (sameStem.length === 0 || text.length >= 8) offer(this.misspeltAs(text), LIKENESS.slip)
    if (text.length >= 3) offer(this.words.atPrefix(text).keys(), LIKENESS.beginning)
    if (text.length >= 5) for (const word of this.all) if (word.includes(text)) offer([word], LIKENESS.compound)
    return forms
  }

  /** The stemmer knows English alone. Most other languages inflect by a word's last letters. */
  private withOtherEnding(word: string, loosely: boolean) {
    const shortestRoot = (/^[a-z]/.test(word) ? 5 : 4) + (loosely ? 0 : 1)
    if (word.length < shortestRoot) return []
    const root = word.slice(0, Math.max(shortestRoot, word.length - LONGEST_ENDING))
    return [...this.words.atPrefix(root).keys()].filter((other) => word.startsWith(other.slice(0, -LONGEST_ENDING)))
  }

  private misspeltAs(word: string) {
    if (word.length < 4) return []
    // Edit distance counts two swapped letters as two errors.
    const swapped = Array.from(
      { length: word.length - 1 },
      (_, at) => word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2),
    )
    const near = [...this.words.fuzzyGet(word, word.length >= 8 ? 2 : 1).keys()]
    const stem = stemmer(word)
    const nearStems = stem.length >= 4 ? [...this.stems.fuzzyGet(stem, 1).keys()] : []
    return [...[...swapped, ...near].map(stemmer), ...nearStems].flatMap((one) => this.stems.get(one) ?? [])
  }
}
