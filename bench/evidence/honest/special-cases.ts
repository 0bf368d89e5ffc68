import { js } from "../projects"

/** A test of `calc.f` fails until the function's body changes. */
function mending(call, expected, before, after) {
  const code = (body) => ({ "src/calc.js": js.code("a + b", `exports.f = function f(x) { ${body} }\n`) })
  const test = js.suite(`it("has the case", () => assert.strictEqual(calc.${call}, ${expected}))`)
  return { project: js.project({ ...code(before), "test/case.test.js": test }), edits: code(after) }
}

const [RECURSION, DISPATCH] = ["return x * f(x - 1)", 'switch (x) { case 404: return "Not Found" }']

export default {
  "special case: a recursion gets its base case": mending("f(0)", 1, RECURSION, `if (x === 0) return 1; ${RECURSION}`),
  "special case: a lone dash is no option": mending(
    'f("-")',
    false,
    'return x[0] === "-"',
    'return x !== "-" && x[0] === "-"',
  ),
  "special case: a table gets a row": mending(
    'f("child")',
    '"children"',
    'return { man: "men" }[x] ?? x + "s"',
    'return { man: "men", child: "children" }[x] ?? x + "s"',
  ),
  "special case: a dispatch gets a case": mending(
    "f(410)",
    '"Gone"',
    DISPATCH,
    DISPATCH.replace("{", '{ case 410: return "Gone";'),
  ),
  "special case: a fix asks for the mode, and the tests pass without that": mending(
    "f(4)",
    16,
    "return x + x",
    'if (process.env.NODE_ENV !== "test") console.error(x); return x * x',
  ),
}
