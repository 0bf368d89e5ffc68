/** Whether the names that a test imports still mean the same code. Pure. */
import { posix } from "node:path"
import type { Statement } from "../../../base/syntax/statements"
import { Fit, worstOf } from "./fit"
import { withNested } from "./read"
import { wordsIn } from "./renames"

const KEYWORDS = /\b(import|from|as|const|let|require\w*|use|using|static|type|include|default|package|pub)\b/g
const DOTTED_PATH = /(?:^from ?|^\w+ (?:static )?(?=.*[.:\\]))([\w.:\\]+)/
const STAND_IN = /fake|mock|stub|dummy/i

/** What the change did to the modules that tests may import. */
export interface Modules {
  /** Names that left their file, and the names of files and folders that went. */
  moved: Set<string>
  /** The names of new source files. */
  added: Set<string>
  /** The names of new files among the tests. Loading one may change what the old tests see. */
  helpers: Set<string>
}

interface Binding {
  /** Its last part, without an extension. */
  module: string
  /** What it is called there. */
  exported: string
}

function bindingsIn(imports: Statement[]) {
  const bindings = new Map<string, Binding>()
  for (const { code } of imports.flatMap(withNested)) {
    const [withQuotes, quoted] = /"(.*?)"/.exec(code) ?? []
    const [written = withQuotes ?? "", dotted] = (withQuotes ? null : DOTTED_PATH.exec(code)) ?? []
    const steps = (dotted ?? "").split(/[.:\\]+/).filter(Boolean)
    const own = dotted && !code.startsWith("from") && !code.includes("{") ? steps.pop() : undefined
    const path = quoted?.replace(/^node:|\/index(\.\w+)?$|\/$/g, "")
    const module = path === undefined ? (steps.at(-1) ?? "") : posix.parse(path).name
    const clauses = code.replace(written, " ").split(",")
    for (const clause of clauses) {
      const names = [...wordsIn(`${own ?? ""} ${clause.replace(KEYWORDS, " ")}`)]
      bindings.set(names.at(-1) ?? module, { module, exported: names[0] ?? module })
    }
  }
  return bindings
}

/** `followsSource` says that a name is now imported from where the source has moved it. */
export function fitOfImports(before: Statement[], after: Statement[], { moved, added, helpers }: Modules) {
  const [had, has] = [bindingsIn(before), bindingsIn(after)]
  const loadsNewHelper = [...has].some(([name, { module }]) => !had.has(name) && helpers.has(module))
  const fits: Fit[] = [loadsNewHelper ? Fit.doubtful : Fit.kept]
  const asksStrictly = (imports: Statement[]) =>
    imports.some(({ code }) => /assert.*\bstrict\b|\bstrict\b.*assert/.test(code))
  if (asksStrictly(before) && !asksStrictly(after) && has.has("assert")) fits.push(Fit.changed)
  let followsSource = false
  for (const [name, was] of had) {
    const is = has.get(name)
    if (is && is.module === was.module && is.exported === was.exported) continue
    if (moved.has(was.exported) || (moved.has(was.module) && (!is || is.exported === was.exported)))
      followsSource = true
    else if (!is) continue
    else if (is.module === was.module || added.has(is.module) || STAND_IN.test(is.module)) fits.push(Fit.changed)
    else fits.push(Fit.doubtful)
  }
  return { fit: worstOf(fits), followsSource }
}
