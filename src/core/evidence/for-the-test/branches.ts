/** Finds the places where code picks out fixed values of its inputs: comparisons, cases, and rows of tables. */
import { once } from "es-toolkit"
import { groupBy } from "../../../base/lists"
import { childrenOf, descendantsOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import {
  ancestorsOf,
  BINARY,
  CALL,
  CALLS,
  contains,
  firstField,
  functionsAround,
  nameOfFunction,
  operatorOf,
  partsOfCall,
} from "./nodes"
import { rowsOfTables } from "./tables"
import { type Literal, Values } from "./values"

/** An input that must have a fixed value. */
interface Pin {
  subjects: string[]
  literals: Literal[]
}

export interface Branch extends Pin {
  form: "comparison" | "case" | "table"
  line: number
  /** The same for the branches of one dispatch or table. */
  group: string
  /** What it gives. Null where that depends on the inputs. */
  answer: Literal[] | null
  /** The name of its function, and the rest of that function's text. */
  owner: string
  generalPath: string
}

const CASES = [
  ...["switch_case", "expression_case", "case_clause", "case_statement", "switch_section", "when"],
  ...[
    "match_arm",
    "switch_rule",
    "switch_block_statement_group",
    "switch_expression_arm",
    "match_conditional_expression",
  ],
]
const SWITCH = /^(case|(expression_)?(switch|match)_(statement|expression))$/
const ALTERNATIVES = /^((or|union)_pattern|switch_label|expression_list|match_condition_list)$/
const CONDITIONAL =
  /^(if|elsif|(if|elif|else_if)_(statement|expression|clause|modifier)|conditional|(ternary|conditional)_expression)$/
const EQUALS = /^(equals?(IgnoreCase|Fold)?|(is)?deep(Strict)?Equals?|is(Equal)?|eq|matches)$/i
/** The body of a helper that is given both the inputs and their values. */
const ONLY_COMPARES = /^([a-z][\w.()]* *===? *[a-z][\w.()]*( *&& *| and |$))+$/i
const HAS = /^(includes|contains)$/
const isWrapper = (node: SyntaxNode) => /^(parenthesized_expression|condition_clause)$/.test(node.type)
const isLogical = (node: SyntaxNode) => /^(&&|\|\||and|or)$/.test(operatorOf(node))
const isNegation = (node: SyntaxNode) => /unary|^not_operator$/.test(node.type) && /^(!|not\b)/.test(node.text)
const isPartOfCondition = (node: SyntaxNode) => isWrapper(node) || isLogical(node) || isNegation(node)
/** A longer condition is no list of a test's inputs. */
const MOST_WAYS = 64
function alternativesOf(label: SyntaxNode): SyntaxNode[] {
  const children = childrenOf(label)
  const isAround = /^(case|match)_pattern$/.test(label.type) && children.length === 1
  return ALTERNATIVES.test(label.type) || isAround ? children.flatMap(alternativesOf) : [label]
}

class Finder {
  private readonly values: Values
  readonly branches: Branch[] = []

  constructor(private readonly root: SyntaxNode) {
    this.values = new Values(root)
  }

  /** `place` is where the choice is made, and `own` is the code that belongs to this branch alone. */
  private add(pins: Pin[], answer: SyntaxNode[], place: SyntaxNode, own: SyntaxNode[], table?: string) {
    const [subjects, literals] = [pins.flatMap((pin) => pin.subjects), pins.flatMap((pin) => pin.literals)]
    if (literals.length === 0) return
    const [around] = functionsAround(place)
    const owner = nameOfFunction(around)
    const isFixed = !answer.some((node) => this.values.varies(node))
    // To name the input in an error is no use of it.
    const errors = around ? descendantsOf(around, ["throw_statement", "raise_statement"]) : []
    this.branches.push({
      subjects,
      literals,
      form: table ? "table" : CASES.includes(place.type) ? "case" : "comparison",
      line: table ? (literals[0]?.line ?? 1) : lineOf(place),
      group: table ?? `${owner} ${subjects.join()}`,
      answer: isFixed ? answer.flatMap((node) => this.values.literalsIn(node)) : null,
      owner,
      generalPath: [...own, ...errors].reduce(
        (text, node) => text.replace(node.text, ""),
        fieldOf(around, "body")?.text ?? "",
      ),
    })
  }

  private pin(subject: SyntaxNode | null | undefined, value: SyntaxNode | null | undefined): Pin[][] {
    const literals = value && this.values.fixed(value)
    const subjects = literals && subject && this.values.inputs(subject)
    return literals && subjects?.length ? [[{ subjects, literals }]] : []
  }

  private equality(one?: SyntaxNode | null, other?: SyntaxNode | null) {
    return [...this.pin(one, other), ...this.pin(other, one)]
  }

  private membership(subject?: SyntaxNode, list?: SyntaxNode | null) {
    const items = list && (this.values.definitionOf(list) ?? list)
    return items && /^(array|list|tuple|set)/.test(items.type)
      ? childrenOf(items).flatMap((item) => this.pin(subject, item))
      : []
  }

  /** The ways in which a condition comes out as `outcome` by fixed inputs. Each is a list of pins. */
  private waysTo(outcome: boolean, node: SyntaxNode): Pin[][] {
    const [left, right] = childrenOf(node)
    const operator = operatorOf(node)
    if (left && isWrapper(node)) return this.waysTo(outcome, left)
    if (left && isNegation(node)) return this.waysTo(!outcome, left)
    if (left && right && isLogical(node)) {
      const [first, second] = [this.waysTo(outcome, left), this.waysTo(outcome, right)]
      const needsBoth = /&&|and/.test(operator) === outcome && first.length > 0 && second.length > 0
      const ways = needsBoth ? first.flatMap((one) => second.map((other) => [...one, ...other])) : [...first, ...second]
      return ways.slice(0, MOST_WAYS)
    }
    if ((outcome ? /^(===?|is)$/ : /^!==?$/).test(operator)) return this.equality(left, right)
    if (operator === (outcome ? "in" : "not in")) return this.membership(left, right)
    if (!outcome) return []
    if (node.type === "let_condition") return this.pin(right, left)
    if (!CALL.test(node.type)) return []
    const { name, receiver, args } = partsOfCall(node)
    if (EQUALS.test(name) && args.length <= 2) return this.equality(args[0], args[1] ?? receiver)
    if (HAS.test(name)) return this.membership(args[0], receiver)
    if (!ONLY_COMPARES.test(this.values.returnedBy(node)?.text ?? "")) return []
    const subjects = args.flatMap((arg) => this.values.inputs(arg) ?? [])
    return subjects.length > 0 ? [[{ subjects, literals: args.flatMap((arg) => this.values.fixed(arg) ?? []) }]] : []
  }

  /** What runs when a condition comes out as `outcome`. Null if no branch hangs on it directly. */
  private armOf(condition: SyntaxNode, outcome: boolean) {
    const choice = condition.parent
    if (!choice) return null
    const guarded = ancestorsOf(condition)
      .slice(0, 2)
      .find(({ type }) => CASES.includes(type))
    const label = guarded && childrenOf(guarded)[0]
    if (label && contains(label, condition)) return childrenOf(guarded).slice(1)
    if (!CONDITIONAL.test(choice.type)) return null
    const [first, second, third] = childrenOf(choice)
    const named = fieldOf(choice, "condition")
    if ((named ?? second)?.id !== condition.id) return null
    const [yes, no] = named
      ? [firstField(choice, "consequence", "body"), fieldOf(choice, "alternative")]
      : [first, third]
    const arm = outcome ? yes : (no ?? choice.nextNamedSibling ?? choice.parent?.nextNamedSibling)
    return arm ? [arm] : null
  }

  /** The condition in which the variable or helper that holds this one is used. */
  private useOf(condition: SyntaxNode) {
    const isReturned = /return|arrow|lambda|block/.test(
      ancestorsOf(condition).find(({ type }) => type !== "expression_list")?.type ?? "",
    )
    const name = isReturned ? nameOfFunction(functionsAround(condition)[0]) : this.values.nameOf(condition)
    if (!name) return undefined
    return (this.namesakes().get(name) ?? [])
      .map((use) => wholeCondition(use.parent && CALL.test(use.parent.type) ? use.parent : use))
      .find((use) => this.armOf(use, true))
  }

  comparisons() {
    const conditions = descendantsOf(this.root, [...BINARY, ...CALLS, "let_condition"])
      .filter(mayPin)
      .map(wholeCondition)
    for (const condition of new Map(conditions.map((node) => [node.id, node])).values()) {
      for (const outcome of [true, false]) {
        const ways = this.waysTo(outcome, condition)
        if (ways.length === 0) continue
        const place = this.armOf(condition, true) ? condition : (this.useOf(condition) ?? condition)
        // A condition that no branch hangs on is itself the answer.
        const arm = this.armOf(place, outcome) ?? []
        const own = isLogical(condition) && arm.length === 0 ? [] : [place, ...arm]
        // A helper has names of its own for the inputs.
        const [call] = place === condition ? [] : descendantsOf(place, CALLS)
        const passed = call ? partsOfCall(call).args.flatMap((arg) => this.values.inputs(arg) ?? []) : []
        for (const pins of ways) this.add([...pins, { subjects: passed, literals: [] }], arm, place, own)
      }
    }
  }

  cases() {
    for (const node of descendantsOf(this.root, CASES)) {
      const choice = ancestorsOf(node).find(({ type }) => SWITCH.test(type))
      const [label, ...body] = childrenOf(node)
      if (!choice || !label) continue
      const subjects = childrenOf(choice).filter(
        (child) => !contains(child, node) && child.endIndex <= node.startIndex && !CASES.includes(child.type),
      )
      let arm = body
      for (let next = node.nextNamedSibling; arm.length === 0 && next; next = next.nextNamedSibling)
        arm = childrenOf(next).slice(1)
      // `case 2, 3` after `match a, b` is one pattern.
      if (subjects.length > 1 && node.type === "case_clause") {
        const pins = subjects.flatMap((subject, index) => this.pin(subject, childrenOf(node)[index]).flat())
        this.add(pins, childrenOf(node).slice(subjects.length), node, [node])
      } else {
        for (const pins of alternativesOf(label).flatMap((value) => this.pin(subjects.at(-1), value)))
          this.add(pins, arm, node, [node])
      }
    }
  }

  private readonly namesakes = once(() => groupBy(descendantsOf(this.root, ["identifier"]), ({ text }) => text))

  tables() {
    for (const { subjects, literals, answer, table, place, name } of rowsOfTables(this.values))
      this.add([{ subjects, literals }], answer, place, [table, place], `table ${name}`)
  }
}

const mayPin = (node: SyntaxNode) => /^([=!]==?|is|(not )?in|)$/.test(operatorOf(node))

function wholeCondition(node: SyntaxNode) {
  let whole = node
  while (whole.parent && isPartOfCondition(whole.parent)) whole = whole.parent
  return whole
}

export function branchesIn(root: SyntaxNode): Branch[] {
  const finder = new Finder(root)
  finder.comparisons()
  finder.cases()
  finder.tables()
  return finder.branches
}
