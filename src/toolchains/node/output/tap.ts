import { type ReaderFactory, Run, type Status } from "../../shared/tally"
import { indentOf, keep } from "../../shared/text"
import { FILE_FAILED, isFilePlaceholder, withoutFile } from "./node-files"
import { locationOf, messageOf, readDetails } from "./tap-details"

const RESULT = /^(not )?ok(?: (\d+))?(?: (- )?(.*))?$/s
const DIRECTIVE = /(?:^| )# (?:(skip|todo)|time=)/i

interface Result {
  path: string[]
  status: Status
  indent: number
  hasChildren: boolean
  block: string[]
}

const unescaped = (title: string) => title.replace(/\\([\\#])/g, "$1")

/** TAP, as printed by node:test, tape, ava and others. */
export const tap: ReaderFactory = (tally, place) => {
  const fresh = (announced: boolean) => ({
    run: new Run(tally),
    announced,
    isNode: false,
    planned: undefined as number | undefined,
    seen: 0,
    suites: [] as string[],
    /** tape names assertions, and the test that they belong to in a comment above them. */
    group: undefined as string | undefined,
    lastDepth: 0,
  })
  let state: ReturnType<typeof fresh> | undefined
  let result: Result | undefined
  let inBlock = false

  function settle() {
    if (!state || !result) return
    const { path, status, hasChildren, block } = result
    const details = readDetails(block)
    const title = path.at(-1) ?? ""
    result = undefined
    inBlock = false
    state.isNode ||= details.has("duration_ms")
    const isSuite = state.isNode ? details.get("type")?.[0] === "suite" : hasChildren

    if (state.isNode && !isSuite && path.length === 1 && isFilePlaceholder(title, place)) {
      if (status !== "failed" || hasChildren) return
      state.run.cutShort = true
      return tally.fail(undefined, FILE_FAILED, { file: place.file(title) })
    }
    const location = status === "failed" ? locationOf(details, place) : {}
    if (!isSuite) state.run.test(withoutFile(path), status, location.file)
    if (title.startsWith("test exited without ending")) state.run.cutShort = true
    const inherited = state.isNode ? details.get("failureType")?.[0] === "subtestsFailed" : hasChildren
    if (status !== "failed" || inherited || (!state.announced && state.planned === undefined)) return
    tally.fail(isSuite ? undefined : withoutFile(path), messageOf(details).trim() || title, location)
  }

  function end() {
    settle()
    // A line that starts with "ok" proves nothing without a version line or a plan.
    if (state && (state.announced || (state.planned !== undefined && state.seen > 0))) {
      tally.add(state.isNode ? "node:test" : "tap", state.run, state.seen >= (state.planned ?? Infinity))
    }
    state = undefined
  }

  function readResult([, not, number, dash, rest = ""]: RegExpExecArray, indent: number) {
    if (!state?.announced && number === "1" && indent === 0 && state?.seen !== 0) {
      end()
      state = fresh(false)
    }
    if (!state || indent % 4 !== 0 || state.seen === state.planned) return false
    if (number === undefined && (state.isNode || (!state.announced && state.planned === undefined))) return false
    const directive = DIRECTIVE.exec(rest)
    const title = unescaped(rest.slice(0, directive?.index)).trim() || "(unnamed)"
    const depth = indent / 4
    const parents = !dash && state.group ? [state.group] : state.suites.slice(0, depth)
    const status = directive?.[1] ? "skipped" : not ? "failed" : "passed"
    result = { path: [...parents, title], status, indent, hasChildren: state.lastDepth > depth, block: [] }
    state.lastDepth = depth
    if (depth === 0) state.seen++
    return true
  }

  function line(text: string) {
    if (!state && !/^(?:TAP v|ok 1|not ok 1|1\.\.)/.test(text)) return false
    const indent = indentOf(text)
    const body = text.slice(indent)
    if (result && inBlock && (body === "" || indent > result.indent)) {
      if (body === "..." && indent <= result.indent + 2) settle()
      else keep(result.block, text)
      return true
    }
    if (result && body === "---") {
      inBlock = true
      return true
    }
    settle()

    if (/^TAP version \d+$/.test(text)) {
      end()
      state = fresh(true)
      return true
    }
    const plan = /^1\.\.(\d{1,9})(?: #|$)/.exec(text)
    if (plan) {
      if (state?.planned !== undefined) end()
      state ??= fresh(false)
      state.planned = Number(plan[1])
      return true
    }
    const match = RESULT.exec(body)
    if (match) return readResult(match, indent)
    if (!state) return false

    if (body.startsWith("# Subtest: ")) {
      state.suites = [...state.suites.slice(0, Math.min(indent / 4, 50)), unescaped(body.slice("# Subtest: ".length))]
    } else if (text.startsWith("# duration_ms ") && state.planned !== undefined) {
      state.isNode = true
      end()
    } else if (text.startsWith("# ") && state.announced && state.planned === undefined) {
      state.group = text.slice(2)
    } else if (text.startsWith("Bail out!")) {
      state.run.cutShort = true
    }
    return false
  }

  return { line, end }
}
