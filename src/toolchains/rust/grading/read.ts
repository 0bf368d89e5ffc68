/** The statements of a Rust file. */
import { posix } from "node:path"
import { partition } from "es-toolkit"
import { childrenOf, descendantsOf, fieldOf, readSyntax, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak, ReadSource, Span, Statement } from "../../grading"
import { readText, upFrom } from "../../shared/packages"
import { type SiteRules, statementsIn } from "../../shared/sites"
import type { ProjectFiles } from "../../toolchain"
import { tests } from "../test-code"
import { decisionBreaks } from "./decisions"
import { featuresAround, featuresOfFile } from "./features"
import { isEmptyValue, isLeftOut, isPlumbing, onlyLogs } from "./left-out"
import { ancestorsOf, calleeOf, expressionOf, isA, isConstant, isField, withMacrosAsCalls } from "./nodes"
import { removalsOf } from "./removals"
import { runtimeModule, UNLINTED } from "./runtime"
import { Switches } from "./switches"
import { valueBreaks } from "./values"

const DENIES_UNUSED =
  /(deny|forbid)\([^)]*\b(warnings|unused\w*|dead_code)\b|\b(warnings|unused\w*|dead_code)\s*=.*"(deny|forbid)"|-D[\s",]*warnings/
/** The steps that follow have breaks of their own. */
const BEGINS_A_CHAIN = /^(let [^=]*= )?(&(mut )?)?[\w.]+$/
const ITEMS = ["function_item", "const_item", "static_item"]
const BLOCKS = ["block", "unsafe_block", "async_block"]

/** `node` is the body of an arm or of a closure. */
const isBody = (node: SyntaxNode) =>
  (isA(node.parent, "match_arm") && isField(node, "value")) ||
  (isA(node.parent, "closure_expression") && isField(node, "body"))

/** Whether it does nothing of its own, unless a break says otherwise. */
function isIdle(code: SyntaxNode | null): boolean {
  if (!code) return true
  if (isA(code, "let_declaration", "match_arm")) return isIdle(fieldOf(code, "value"))
  if (isA(code, "return_expression")) return isIdle(code.namedChild(0))
  if (isA(code, "reference_expression")) return !/[([]/.test(code.text)
  if (isA(code, "call_expression") && isPlumbing(code.text.replace(/^[\w.]*\w(?=\.)/, ""))) return true
  if (isA(code, "match_expression")) return !fieldOf(code, "value")?.text.includes("(")
  const onlyHolds = isA(
    code,
    ...BLOCKS,
    "loop_expression",
    "closure_expression",
    "self",
    "break_expression",
    "continue_expression",
  )
  return onlyHolds || isEmptyValue(code) || onlyLogs(code) || /^(todo|unimplemented)!$/.test(calleeOf(code))
}

function statementAt(node: SyntaxNode, switches: Switches): ReturnType<SiteRules["statementAt"]> {
  const isAmongItems = isA(node.parent, "source_file", "declaration_list")
  const code = expressionOf(node)
  if (isA(node, "const_item", "static_item")) return fieldOf(node, "value") && { probe: null, isInert: false }
  if (isA(node, "macro_definition") || (isAmongItems && isA(code, "macro_invocation"))) return { probe: null }
  if (node.type.endsWith("_item") || isA(code, ...BLOCKS)) return null
  const isInBlock = isA(node.parent, "block")
  const isInner = isA(node.parent, "else_clause") || (isA(node.parent, "closure_expression") && isField(node, "body"))
  const expression = isA(node, "match_arm") ? fieldOf(node, "value") : isInner ? node : null
  if (!isInBlock && !expression) return null
  const isInert = isIdle(code)
  if (isConstant(node)) return { probe: null, isInert }
  return { probe: expression ? switches.probeAround(expression) : switches.probeBefore(node), isInert }
}

function isInPattern(node: SyntaxNode) {
  for (let inner: SyntaxNode | null = node; inner && !isField(inner, "condition"); inner = inner.parent)
    if (isField(inner, "pattern") || isA(inner, "token_tree")) return true
  return isA(node.parent, "let_condition") ? isField(node, "pattern") : false
}

function breaksAt(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  if (
    node.type.endsWith("_item") ||
    isA(node, "macro_definition") ||
    isInPattern(node) ||
    isField(node, "length") ||
    isConstant(node)
  )
    return []
  const removals = isA(node.parent, "block") || isBody(node) ? removalsOf(node, switches) : []
  return [...decisionBreaks(node, switches), ...removals, ...valueBreaks(node, switches)]
}

/** Lines without a break that do nothing of their own get no grade when they run. */
function withIdleLinesApart(statement: Statement, text: string, lineTexts: string[]): Statement[] {
  const { probe, isInert, lines } = statement
  if (!probe) return [statement]
  const lineAt = ({ start }: Span) => text.slice(0, start).split("\n").length
  const codeOn = (line: number) => (lines.length > 1 ? (lineTexts[line - 1]?.trim() ?? "") : null)
  const breaks = statement.breaks.filter((one) => !one.isGuess || !BEGINS_A_CHAIN.test(codeOn(lineAt(one)) ?? ""))
  const broken = new Set(breaks.map(lineAt))
  const isIdleLine = (line: number) => isInert === true || isPlumbing(codeOn(line) ?? ";")
  const [idle, busy] = partition([...new Set([...lines, ...broken])], (line) => !broken.has(line) && isIdleLine(line))
  return [
    { ...statement, breaks, lines: busy, isInert: false },
    { ...statement, breaks: [], lines: idle, isInert: true },
  ].filter((one) => one.lines.length > 0)
}

async function crateOf(path: string, project: ProjectFiles) {
  const dirs = upFrom(posix.dirname(path))
  const dir = dirs.find((one) => project.paths.includes(posix.join(one, "Cargo.toml"))) ?? "."
  const roots = ["src/lib.rs", "src/main.rs"].map((name) => readText(project, dir, name))
  const settings = dirs.flatMap((one) =>
    ["Cargo.toml", ".cargo/config.toml"].map((name) => readText(project, one, name)),
  )
  const isMacro = /^proc[-_]macro\s*=\s*true/m.test(await readText(project, dir, "Cargo.toml"))
  const fuzzing = dirs
    .filter((one) => posix.basename(one) === "fuzz")
    .map((one) => readText(project, one, "Cargo.toml"))
  const isFuzzer = (await Promise.all(fuzzing)).some((text) => /^cargo-fuzz\s*=\s*true/m.test(text))
  return {
    isStrict: (await Promise.all([...roots, ...settings])).some((text) => DENIES_UNUSED.test(text)),
    runsInBuild: isMacro || path === posix.join(dir, "build.rs"),
    isHarness: isFuzzer || path.startsWith(posix.join(dir, "benches/")),
  }
}

export async function read(path: string, text: string, project: ProjectFiles): Promise<ReadSource> {
  const { isStrict, runsInBuild, isHarness } = await crateOf(path, project)
  if (isHarness || (await tests.isTestModule?.(path, project))) return { statements: [], additions: () => [] }
  const switches = new Switches(path, text, isStrict || DENIES_UNUSED.test(text))
  const features = await featuresOfFile(path, project)
  const rules: SiteRules = {
    blocks: ["source_file", "declaration_list", "block", "match_block"],
    isLeftOut,
    statementAt(node) {
      const statement = statementAt(node, switches)
      return (
        statement && {
          ...statement,
          builtWith: text.includes("feature") ? [...features, ...featuresAround(node)] : features,
        }
      )
    },
    breaksAt: (node) => (runsInBuild ? [] : breaksAt(node, switches)),
  }
  const asCalls = withMacrosAsCalls(text)
  const parsed = (await readSyntax("rust", asCalls, (root) => root.hasError)) ? text : asCalls
  return readSyntax("rust", parsed, (root) => {
    const lineTexts = text.split("\n").map((line) => line.replace(/\s\/\/.*/, ""))
    const statements = statementsIn(root, rules).flatMap((one) => withIdleLinesApart(one, text, lineTexts))
    const starts = descendantsOf(root, ITEMS)
      .filter((item) => !ancestorsOf(item).some((above) => isA(above, ...ITEMS)))
      .map(({ startIndex }) => startIndex)
    const fieldNames = descendantsOf(root, ["shorthand_field_initializer"])
      .flatMap((field) => childrenOf(field).slice(-1))
      .map((name) => ({ at: name.startIndex, text: `${name.text}: ` }))
    return {
      statements,
      additions: (harness) =>
        statements.some(({ probe }) => probe)
          ? [
              ...starts.map((at) => ({ at, text: UNLINTED })),
              ...fieldNames,
              { at: text.length, text: runtimeModule(switches.module, harness) },
            ]
          : [],
    }
  })
}
