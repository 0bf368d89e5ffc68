/** Tells a name that was replaced by another from a value that was. Pure. */
import { bareCode } from "../split/patches"

const DECLARATIONS = [
  /\b(?:const|let(?: mut)?|var|function\*?|def|func|fn|class|struct|enum|type|trait|interface|mod|module|namespace|package|record|#define) (?:self\.)?([\w$]+)/g,
  /\bexports\.([\w$]+) =|(?:\.prototype|\bthis|\bself)\.#?([\w$]+) = |\bfunc \([^()]*\) (\w+)/g,
  // An assignment, with or without a type.
  /^[ \t]*(?:[\w<>[\]:.]+[ *&]+){0,3}([\w$]+(?:, \w+)*)(?:: [^=\n]+)? :?= /gm,
  // A field or a constant in a block of declarations.
  /^\t(?!return\b)(\w+)(?: +[\w.*[\]]+)?(?: += .*)? *\r?$/gm,
  // A method, with or without a type.
  /^[ \t]*(?!(?:if|for|while|switch|catch|return|else)\b)(?:[\w<>[\]:,?]+[ *&]+){0,6}#?([\w$]+)\([^()\n]*\)[^;()\n=]*\{?[ \t]*\r?(?:(?<=\{\s*)$|\n\s*\{)/gm,
]
const PARAMETERS = [
  /\(([\w$, ]+)\) ?=>|([\w$]+) =>|\bfor \(?([\w, ]+?) (?:in|of|:=)|(?<!\|)\|([\w, ]+)\|(?!\|)|\bas (\w+)/g,
  // Not every list before a block: `with raises(KeyError):` names what a test expects.
  /\b(?:function|def|func|catch)\b[\w$* ]*\(([\w$, ]+)\)/g,
  /^(?![ \t]*(?:if|for|while|switch|match|else)\b)[\w$<>[\] \t]+\(([\w$, ]+)\) ?\{/gm,
]
const LITERAL = /^(\d.*|[Tt]rue|[Ff]alse|null|NULL|nil|None|undefined)$/

export const wordsIn = (code: string) => new Set(code.match(/[\p{L}\p{N}_$]+/gu))

function namesBy(patterns: RegExp[], text: string) {
  const code = bareCode(text)
  const found = patterns.flatMap((pattern) => [...code.matchAll(pattern)].map((match) => match.slice(1).join(" ")))
  return new Set([...wordsIn(found.join(" "))].filter((name) => !LITERAL.test(name)))
}

export const declaredIn = (text: string) => namesBy(DECLARATIONS, text)

export const without = (names: Iterable<string>, others: Set<string>) =>
  new Set([...names].filter((name) => !others.has(name)))

/** The names that a change took away and those that it brought. One of the first may have become one of the second. */
export interface Renaming {
  gone: Set<string>
  fresh: Set<string>
}

/** What the source no longer declares, and what it newly does. */
export function renamingInSource(before: string[], after: string[]): Renaming {
  const all = (texts: string[]) => new Set(texts.flatMap((text) => [...declaredIn(text)]))
  const [had, has] = [all(before), all(after)]
  return { gone: without(had, has), fresh: without(has, had) }
}

/** Test code declares these names itself, and only one of its two versions mentions each. */
export function renamingWithin(before: string, after: string): Renaming {
  const onlyIn = (text: string, other: string) =>
    without(namesBy([...DECLARATIONS, ...PARAMETERS], text), wordsIn(bareCode(other)))
  return { gone: onlyIn(before, after), fresh: onlyIn(after, before) }
}

const TOKEN = /"(?:\\.|[^"\\])*"|[\p{L}\p{N}_$]+|\S/gu

/** Compares code, and holds each rename that it allows to one new name. */
export class Spellings {
  /** Whether a name of the source's was replaced. */
  followsSource = false
  private readonly renamed = new Map<string, string>()

  constructor(
    private readonly source: Renaming,
    private readonly own: Renaming[],
    private readonly stricter: Record<string, string[]> = {},
  ) {}

  areAlike(before: string, after: string) {
    if (before === after) return true
    const [had, has] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []]
    if (had.length !== has.length) return false
    const renamed = new Map(this.renamed)
    for (const [index, old] of had.entries()) {
      const now = has[index] ?? ""
      if (old === now || (Object.hasOwn(this.stricter, old) && this.stricter[old]?.includes(now))) continue
      const mayBe = [this.source, ...this.own].some(({ gone, fresh }) => gone.has(old) && fresh.has(now))
      const isTaken = renamed.has(old) ? renamed.get(old) !== now : [...renamed.values()].includes(now)
      if (!mayBe || isTaken) return false
      renamed.set(old, now)
    }
    for (const [old, now] of renamed) {
      this.renamed.set(old, now)
      this.followsSource ||= this.source.gone.has(old)
    }
    return true
  }
}
