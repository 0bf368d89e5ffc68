import { stemmer } from "stemmer"
import { lastPerKey } from "../../../base/lists"
import type { StoredMemory } from "../../../protocol/memory"
import { isGrammar, isRoutine } from "./common-words"
import { Vocabulary } from "./vocabulary"
import { type Word, wordsOf } from "./words"

// @cutoff words: A memory search. The rest is ignored
const MOST_QUERY_WORDS = 300
const ROUTINE_EVIDENCE = 0.15

interface Indexed {
  entry: StoredMemory
  words: string[]
  /** How many of its words say something. */
  size: number
}

interface Hit {
  indexed: Indexed
  score: number
  evidence: number
}

const isTelling = (word: Word) => word.type !== "character" && !isGrammar(word)

/** What one shared word says for an entry's relevance. Two Han or Hangul characters are a word, and two kana are not. */
function evidenceOf({ type, text }: Word) {
  if (type === "identifier") return 2
  return type === "word" || /^[\p{sc=Han}\p{sc=Hangul}]{2}$/u.test(text) ? 1 : 0.3
}

/** Two texts share words by chance in proportion to the product of their lengths. */
const evidenceNeeded = (pairs: number) => (pairs <= 64 ? 1 : pairs <= 1500 ? 2 : 3)

/** Ranks entries by the query's words that they hold: rare words, close forms and short entries count for more. */
export class SearchIndex {
  private readonly vocabulary = new Vocabulary()
  private readonly indexed = new Map<string, Indexed>()
  private readonly holders = new Map<string, Set<Indexed>>()

  add(entry: StoredMemory) {
    const words = wordsOf([entry.text, ...Object.keys(entry.files)].join(" "))
    const indexed = { entry, words: words.map(({ text }) => text), size: words.filter(isTelling).length }
    this.indexed.set(entry.id, indexed)
    for (const word of words) {
      if (!this.holders.has(word.text)) this.vocabulary.add(word)
      const holders = this.holders.get(word.text) ?? new Set()
      this.holders.set(word.text, holders.add(indexed))
    }
  }

  remove(id: string) {
    const indexed = this.indexed.get(id)
    if (!indexed) return
    for (const word of indexed.words) this.holders.get(word)?.delete(indexed)
    this.indexed.delete(id)
  }

  /** Best first. */
  search(query: string): StoredMemory[] {
    const all = wordsOf(query)
    // A Chinese or Korean word can be one character.
    const telling = all.filter((word) => isTelling(word) || /\p{sc=Han}|\p{sc=Hangul}/u.test(word.text))
    return ranked(this.hitsOf(telling.length > 0 ? telling : all, true))
  }

  /** Nobody asked for these, so an entry needs more in common with the text than chance would give, or one of `files`. */
  relevantTo(text: string, files: string[]): StoredMemory[] {
    const words = lastPerKey(wordsOf(text).filter(isTelling), (word) => stemmer(word.text))
    const size = words.filter((word) => !isRoutine(word)).length
    const speaksOfFile = ({ entry }: Indexed) => files.some((file) => Object.hasOwn(entry.files, file))
    const hits = this.hitsOf(words, false)
      .map((hit) => (speaksOfFile(hit.indexed) ? { ...hit, evidence: Infinity, score: hit.score * 2 } : hit))
      .filter(({ indexed, evidence }) => evidence >= evidenceNeeded(indexed.size * size))
    // Beside a good match, one shared word is likely chance.
    const best = hits.reduce((most, { score }) => Math.max(most, score), 0)
    return ranked(hits.filter(({ score, evidence }) => evidence >= 2 || score > 0.6 * best))
  }

  private hitsOf(words: Word[], loosely: boolean): Hit[] {
    const hits = new Map<Indexed, Hit>()
    const total = this.indexed.size
    for (const word of words.slice(0, MOST_QUERY_WORDS)) {
      const likenesses = new Map<Indexed, number>()
      // The closest forms come first.
      for (const [form, likeness] of this.vocabulary.formsOf(word, loosely))
        for (const indexed of this.holders.get(form) ?? [])
          if (!likenesses.has(indexed)) likenesses.set(indexed, likeness)
      const weight = Math.log(1 + total / likenesses.size) * (word.type === "character" ? 0.2 : 1)
      const isEverywhere = likenesses.size > Math.max(10, total / 4)
      const evidence = isEverywhere || isRoutine(word) ? ROUTINE_EVIDENCE : evidenceOf(word)
      for (const [indexed, likeness] of likenesses) {
        const hit = hits.get(indexed) ?? { indexed, score: 0, evidence: 0 }
        hits.set(indexed, hit)
        hit.score += (weight * likeness) / Math.log(20 + indexed.size)
        hit.evidence += evidence
      }
    }
    return [...hits.values()]
  }
}

export function newestFirst(a: StoredMemory, b: StoredMemory) {
  if (a.created === b.created) return a.id < b.id ? -1 : 1
  return (a.created ?? "") > (b.created ?? "") ? -1 : 1
}

const ranked = (hits: Hit[]) =>
  hits
    .sort((a, b) => b.score - a.score || newestFirst(a.indexed.entry, b.indexed.entry))
    .map((hit) => hit.indexed.entry)
