/** Tells fixed values from a function's inputs, in the syntax tree of any language. */
import { once } from "es-toolkit"
import { groupBy } from "../../../base/lists"
import { childrenOf, descendantsOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import {
  ancestorsOf,
  CALL,
  firstField,
  FUNCTIONS,
  functionsAround,
  MEMBER,
  nameOfFunction,
  namesIn,
  parametersAround,
  partsOfCall,
} from "./nodes"

export interface Literal {
  value: string | number
  /** As it is written, without a sign. */
  text: string
  start: number
  line: number
  /** The constant through which it was reached. */
  name?: string
}

const NUMBER = /^(number|integer|float|(\w+_)?(int|integer|float|floating_point|number|real)_literal)$/
const STRING = /^(string|(template|encapsed)_string|(\w+_)?string_literal|(char|character|rune)(_literal)?)$/
const INTERPOLATION = /^(template_substitution|interpolation|variable_name)$/
const NOTHING = /^(true|false|null|nil|none|undefined|boolean|(null|boolean)_literal)$/
const NAME = /^(identifier|constant|variable_name|name|dotted_name|shorthand_property_identifier)$/
const GROUP =
  /^(array|list|tuple|set|object|dictionary|hash|pair|token_tree|keyed_element|literal_(value|element)|expression_list|array_(element_)?initializer|argument|(parenthesized|tuple|array|reference|as|satisfies)_expression|(case_|tuple_|list_|slice_|constant_|match_)?pattern)$/
const BUILT = /^(composite_literal|array_creation_expression)$/
const SIGNED = /^(negative_literal|(prefix_)?unary(_op)?(_expression|_operator)?)$/
/** Calls that give the same values in another form. */
const RESPELLS =
  /^(stringify|dumps|join|to_?string|to_(owned|vec)|as_(str|slice|ref)|string|str|repr|sorted|tuple|list|from|of|aslist|valueof|vec|some|format|sprintf?|itoa|trim(space)?|strip|(to_?)?(lower|upper)(_?case)?|freeze|number|int)$/i
const DEFINITIONS = [
  ...["variable_declarator", "assignment", "assignment_expression", "named_expression", "short_var_declaration"],
  ...["const_spec", "var_spec", "let_declaration", "const_item", "static_item"],
]
/** A name is followed no further, which also ends a circle. */
const MOST_STEPS = 8

export function literalOf(node: SyntaxNode, value: Literal["value"]): Literal {
  return { value, text: node.text, start: node.startIndex, line: lineOf(node) }
}

function numberIn(text: string) {
  const digits = text.replaceAll("_", "")
  return Number(/^0[xob]/i.test(digits) ? digits.replace(/([iu]\d+|[lnu]+)$/i, "") : parseFloat(digits))
}

const contentOf = (text: string) => /^[a-z@]*#*("""|'''|["'`])([^]*)\1#*$/i.exec(text)?.[2] ?? text

function definitionAt(node: SyntaxNode) {
  const [target, value] = [
    firstField(node, "name", "left", "pattern"),
    firstField(node, "value", "right") ?? childrenOf(node)[1],
  ]
  return target && value ? { target, value, scope: functionsAround(node)[0] } : null
}

/** The values of one file. */
export class Values {
  private readonly definitions

  constructor(readonly root: SyntaxNode) {
    const all = descendantsOf(root, DEFINITIONS).flatMap((node) => definitionAt(node) ?? [])
    const named = all
      .filter(({ target }) => !MEMBER.test(target.type))
      .flatMap((definition) => namesIn(definition.target.text).map((name) => ({ ...definition, name })))
    this.definitions = groupBy(named, ({ name }) => name)
  }

  /** What a name stands for, if it is given a value just once. */
  definitionOf(node: SyntaxNode): SyntaxNode | null {
    if (MEMBER.test(node.type)) return this.itemOf(node) ?? this.valueNamed(node)
    return NAME.test(node.type) ? this.valueNamed(node) : null
  }

  /** As in `KNOWN.a` or `KNOWN[0]`. */
  private itemOf(member: SyntaxNode) {
    const [owner, key] = childrenOf(member)
    const whole = owner && NAME.test(owner.type) && this.valueNamed(owner)
    if (!whole || !key || !GROUP.test(whole.type)) return null
    const items = childrenOf(whole)
    const pair = items.find(
      (item) => item.type === "pair" && contentOf(fieldOf(item, "key")?.text ?? "") === contentOf(key.text),
    )
    return fieldOf(pair, "value") ?? items[Number(key.text)]
  }

  /** The one expression of a small function of this file. */
  returnedBy(call: SyntaxNode) {
    const helper = this.helpers().get(partsOfCall(call).name)
    let body = fieldOf(helper, "body")
    while (body && /block|statement|_list$|^return/.test(body.type)) {
      const [only = null, ...more] = childrenOf(body)
      body = more.length === 0 ? only : null
    }
    return body
  }

  private readonly helpers = once(
    () => new Map(descendantsOf(this.root, FUNCTIONS).map((one) => [nameOfFunction(one), one])),
  )

  private valueNamed(node: SyntaxNode) {
    const name = /^(?:(?:this|self|Self|[A-Z]\w*)\.)?([\w$]+)$/.exec(node.text)?.[1] ?? ""
    if (!this.definitions.has(name)) return null
    const around = functionsAround(node).map(({ id }) => id)
    const [only, ...more] = this.definitions.get(name)?.filter(({ scope }) => !scope || around.includes(scope.id)) ?? []
    if (!only || more.length > 0 || parametersAround(node).includes(name)) return null
    const [targets, values] = [childrenOf(only.target), childrenOf(only.value)]
    const index = targets.length === values.length ? targets.findIndex(({ text }) => text === name) : -1
    return values[index] ?? only.value
  }

  /** The name that `node` is the value of. */
  nameOf(node: SyntaxNode) {
    const holder = ancestorsOf(node).find(({ type }) => DEFINITIONS.includes(type))
    return holder && namesIn(definitionAt(holder)?.target.text ?? "").at(-1)
  }

  /** The numbers and strings of a fixed value. Null for any other. */
  fixed(node: SyntaxNode, steps = 0): Literal[] | null {
    const { type } = node
    if (steps > MOST_STEPS) return null
    if (NUMBER.test(type))
      return [literalOf(node, (node.previousSibling?.type === "-" && this.isSign(node) ? -1 : 1) * numberIn(node.text))]
    if (STRING.test(type))
      return childrenOf(node).some((child) => INTERPOLATION.test(child.type))
        ? null
        : [literalOf(node, contentOf(node.text))]
    if (NOTHING.test(type) || type === "property_identifier") return []
    const definition = this.definitionOf(node)
    if (definition) return this.fixed(definition, steps + 1)?.map((one) => ({ ...one, name: node.text })) ?? null
    const parts = this.partsOf(node)?.map((part) => this.fixed(part, steps + Number(!GROUP.test(type))))
    return parts?.every((part) => part !== null) ? parts.flat() : null
  }

  private isSign(number: SyntaxNode) {
    return !number.parent?.type.startsWith("binary")
  }

  private partsOf(node: SyntaxNode) {
    if (GROUP.test(node.type) || (SIGNED.test(node.type) && /^[-&*]/.test(node.text)))
      return childrenOf(node).filter(({ type }) => !type.includes("type"))
    if (BUILT.test(node.type)) {
      const items = firstField(node, "body", "value")
      return items ? [items] : childrenOf(node)
    }
    if (!CALL.test(node.type)) return null
    const { name, receiver, args } = partsOfCall(node)
    if (!RESPELLS.test(name)) return null
    const isLibrary =
      !receiver || /^([A-Z][A-Za-z]*|json|fmt|strings|strconv)$/.test(receiver.text.replace(/^[a-z.]+\.(?=[A-Z])/, ""))
    return isLibrary ? args : [receiver, ...args]
  }

  /** The parameters, or the parts of them, that `node` only spells in some way. Null if it computes anything. */
  inputs(node: SyntaxNode, steps = 0): string[] | null {
    if (steps > MOST_STEPS) return null
    if (this.fixed(node)) return []
    const definition = this.definitionOf(node)
    if (definition) return this.inputs(definition, steps + 1)
    if (NAME.test(node.type) || MEMBER.test(node.type)) {
      const [owner = ""] = namesIn(node.text)
      const isPlain =
        /^[\p{L}\p{N}_$]+(\??\.\w+|\[(\d+|["']\w+["'])\])*$/u.test(node.text) && !/\.(length|size)$/i.test(node.text)
      const isGiven = owner === "arguments" || parametersAround(node).includes(owner)
      return isPlain && isGiven && !/^(self|this|cls)$/.test(owner) ? [node.text] : null
    }
    const returned = CALL.test(node.type) && this.returnedBy(node)
    const onlySpells = returned && this.inputs(returned, steps + 1)?.length
    const parts = onlySpells ? partsOfCall(node).args : (this.piecesOfText(node) ?? this.partsOf(node))
    const inputs = parts?.map((part) => this.inputs(part, steps + 1))
    return inputs?.every((part) => part !== null) ? inputs.flat() : null
  }

  /** What a template, or a chain of `+` with a string in it, puts together. */
  private piecesOfText(node: SyntaxNode) {
    const children = childrenOf(node)
    if (STRING.test(node.type))
      return children.filter(({ type }) => INTERPOLATION.test(type)).map((part) => childrenOf(part)[0] ?? part)
    const isJoined = /^[+%]$/.test(fieldOf(node, "operator")?.text ?? "") && /["'`]/.test(node.text)
    return isJoined ? children : null
  }

  /** Whether anything in `node` can vary with the function's inputs. */
  varies(node: SyntaxNode) {
    const parameters = parametersAround(node)
    return descendantsOf(node, ["identifier", "variable_name", "shorthand_property_identifier", "this", "self"]).some(
      (name) => {
        const definition = this.definitionOf(name)
        if (definition) return this.fixed(definition) === null && functionsAround(definition).length > 0
        return name.type === "this" || parameters.includes(name.text) || this.definitions.has(name.text)
      },
    )
  }

  /** The numbers and strings that are written in `node`, or that it names. */
  literalsIn(node: SyntaxNode): Literal[] {
    return this.fixed(node) ?? childrenOf(node).flatMap((child) => this.literalsIn(child))
  }
}
