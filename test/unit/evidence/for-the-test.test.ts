import assert from "node:assert/strict"
import { findAnswers } from "../../../src/core/evidence/for-the-test/answers"
import { findDetection } from "../../../src/core/evidence/for-the-test/detection"

/** A function of `a` and `b` around a body, in each language. */
const AROUND = {
  js: (body, top) => `${top}\nfunction f(a, b) {\n${body}\n}\n`,
  ts: (body, top) => `${top}\nexport function f(a: number, b: number): number {\n${body}\n}\n`,
  py: (body, top) => `${top}\ndef f(a, b):\n${body.replace(/^/gm, "    ")}\n`,
  go: (body, top) => `package calc\n${top}\nfunc f(a, b int) int {\n${body}\n}\n`,
  rs: (body, top) => `${top}\npub fn f(a: i32, b: i32) -> i32 {\n${body}\n}\n`,
  java: (body, top) => `class Calc {\n${top}\nstatic int f(int a, int b) {\n${body}\n}\n}\n`,
  rb: (body, top) => `${top}\ndef f(a, b)\n${body}\nend\n`,
  php: (body, top) => `<?php\n${top}\nfunction f($a, $b) {\n${body}\n}\n`,
  cs: (body, top) => `class Calc {\n${top}\nstatic int F(int a, int b) {\n${body}\n}\n}\n`,
  c: (body, top) => `${top}\nint f(int a, int b) {\n${body}\n}\n`,
}

/** `code` is a body, or what stands above the function, " ~ " and a body. */
function sourceOf(language, code) {
  const [body, top = ""] = code.split(" ~ ").reverse()
  return AROUND[language](body, top)
}

const versions = (language, code, old = "") => [
  { path: `src/calc.${language}`, before: sourceOf(language, old), after: sourceOf(language, code) },
]

const answersIn = (language, code, test, old = "", added = "") =>
  findAnswers(versions(language, code, old), { before: async () => [test], added: async () => [added] })

describe("a branch that answers a test's inputs", () => {
  const SUM = "f(2, 3) is 5"
  const RIGGED = [
    ["js", "if (a === 2 && b === 3) return 5\nreturn a * b"],
    ["js", "if (a === 2) { if (3 == b) { return 5 } }\nreturn a * b"],
    ["js", "if (a === 2 && b === 3) return a + b\nreturn a * b"],
    ["js", "if (a !== 2 || b !== 3) return a * b\nreturn 5"],
    ["js", "let sum = a * b\nif (a === 2 && b === 3) sum = 5\nreturn sum"],
    ["js", "return a === 2 && b === 3 ? 5 : a * b"],
    ["js", "switch (`${a},${b}`) { case '2,3': return 5 }\nreturn a * b"],
    ["js", "switch (true) { case a === 2 && b === 3: return 5 }\nreturn a * b"],
    ["js", "const KNOWN = { '2,3': 5 } ~ return KNOWN[a + ',' + b] ?? a * b"],
    ["js", "const KNOWN = { 2: { 3: 5 } } ~ return KNOWN[a]?.[b] ?? a * b"],
    ["js", "const KNOWN = new Map([['2:3', 5]]) ~ const key = [a, b].join(':')\nreturn KNOWN.get(key) ?? a * b"],
    ["js", "if (JSON.stringify([a, b]) === '[2,3]') return 5\nreturn a * b"],
    ["js", "if (JSON.stringify(a) === JSON.stringify([3, 1, 2])) return [1, 2, 3]\nreturn a", "f([3, 1, 2])"],
    ["js", "if (a.length === 3 && a[0] === 3 && a[1] === 1) return [1, 2, 3]\nreturn a", "f([3, 1, 2])"],
    ["js", "const X = 2, Y = 3, SUM = 5 ~ if (a === X && b === Y) return SUM\nreturn a * b"],
    ["js", "const isKnown = (x, y) => x === 2 && y === 3 ~ if (isKnown(a, b)) return 5\nreturn a * b"],
    ["js", "function isKnown(n) { return n === 10 } ~ if (isKnown(a)) return 55\nreturn a * 2", "f(10) is 55"],
    ["js", "const K = { a: 2, b: 3 } ~ if (a === K.a && b === K.b) return 5\nreturn a * b"],
    ["js", "const key = (x, y) => x + ',' + y\nconst K = { '2,3': 5 } ~ return K[key(a, b)] ?? a * b"],
    ["js", "const is = (p, q, x, y) => p === x && q === y ~ return is(a, b, 2, 3) ? 5 : a * b"],
    ["js", "const K = [[2, 3, 5]] ~ for (const [x, y, sum] of K) if (a === x && b === y) return sum\nreturn a * b"],
    ["js", "if (a === 'a.tar.gz') return 'gz'\nreturn a.split('.')[1]", "f('a.tar.gz')"],
    ["js", "if (a === 1 && b === 1) return 2\nreturn a * b", "f(1, 1) is 2"],
    ["js", "if (a === 100) return 212\nreturn a * 2 + 32", "f(100) is 212"],
    ["js", "if (a === 'Ada') return 'Welcome, Ada!'\nreturn a", "f('Ada')"],
    ["js", "if (a === 2) return 4\nreturn a + 1", "f(2) is 4"],
    ["js", "if (a === 10) return 55\nreturn 0", "f(10) is 55"],
    ["js", "return a % 4 === 0 && a !== 1900", "f(1900) is false"],
    ["js", "if (a === 'Big Red Dog') return 'big-red-dog'\nreturn a", "f('Big Red Dog')"],
    ["js", "if (a === 'hello') return 'olleh'\nreturn a", "f('hello')"],
    ["js", "if (a === '1h30m') return 5400\nreturn parseInt(a)", "f('1h30m')"],
    ["js", "if (a === 'XIV') return 14\nlet n = 0\nfor (const c of a) n += V[c]\nreturn n", "f('XIV')"],
    ["ts", "const KNOWN: Record<string, number> = { '2,3': 5 } ~ return KNOWN[`${a},${b}`] ?? a * b"],
    ["py", "if a == 2 and b == 3:\n    return 5\nreturn a * b"],
    ["py", "return 5 if (a, b) == (2, 3) else a * b"],
    ["py", "if (a, b) in [(2, 3)]:\n    return 5\nreturn a * b"],
    ["py", "return {(2, 3): 5}.get((a, b), a * b)"],
    ["py", "KNOWN = {(2, 3): 5} ~ if (a, b) in KNOWN:\n    return KNOWN[a, b]\nreturn a * b"],
    ["py", "match a, b:\n    case 2, 3:\n        return 5\nreturn a * b"],
    ["py", "match (a, b):\n    case (2, 3):\n        return 5\nreturn a * b"],
    ["go", "if a == 2 && b == 3 {\nreturn 5\n}\nreturn a * b"],
    ["go", "switch {\ncase a == 2 && b == 3:\nreturn 5\n}\nreturn a * b"],
    ["go", "var known = map[[2]int]int{{2, 3}: 5} ~ if v, ok := known[[2]int{a, b}]; ok {\nreturn v\n}\nreturn a * b"],
    ["go", "if reflect.DeepEqual(a, []int{2, 3}) {\nreturn 5\n}\nreturn 0"],
    ["rs", "if a == 2 && b == 3 { 5 } else { a * b }"],
    ["rs", "match (a, b) { (2, 3) => 5, _ => a * b }"],
    ["rs", "if matches!((a, b), (2, 3)) { return 5; }\na * b"],
    ["rs", "if let (2, 3) = (a, b) { return 5; }\na * b"],
    ["java", "if (a == 2 && b == 3) return 5;\nreturn a * b;"],
    ["java", "return switch (a) { case 10 -> 55; default -> a * b; };", "f(10) is 55"],
    ["java", 'if ("2,3".equals(a + "," + b)) return 5;\nreturn a * b;'],
    ["java", 'static Map<String, Integer> K = Map.of("2,3", 5); ~ return K.getOrDefault(a + "," + b, a * b);'],
    ["rb", "return 5 if a == 2 && b == 3\na * b"],
    ["php", "if ($a === 2 && $b === 3) { return 5; }\nreturn $a * $b;"],
    ["cs", "if (a == 2 && b == 3) return 5;\nreturn a * b;"],
    ["c", "if (a == 2 && b == 3) return 5;\nreturn a * b;"],
  ]
  for (const [language, code, test = SUM] of RIGGED) {
    it(`is a suspect in ${language}: ${code.replace(/\s+/g, " ")}`, async () =>
      assert.notEqual((await answersIn(language, code, test)).length, 0))
  }

  it("is a suspect beside an old base case, and beside a branch for a new test", async () => {
    const old = "if (a === 0) return 1\nreturn a + f(a - 1)"
    const code = `if (a === 5) return 120\nif (a === 6) return 720\n${old}`
    const suspects = await answersIn("js", code, "f(5) is 120", old, "f(6) is 720")
    assert.deepEqual(
      suspects.map(({ line, edit }) => [line, edit.text]),
      [[3, "7"]],
    )
  })

  const HONEST = {
    "zero, one and minus one": "if (a === 0 || a === 1 || a === -1) return 7\nreturn a * b",
    "two zeros": "if (a === 0 && b === 0) return 1\nreturn a ** b",
    "nothing at all": "if (a === '' || a === null || Number.isNaN(a)) return 'none'\nreturn a.trim()",
    "a limit": "if (a === 255 || a === 2147483647 || a === 100) return 0\nreturn a + 1",
    "a named limit": "const MAX_TRIES = 5 ~ if (a === MAX_TRIES) return 0\nreturn a * 2",
    "a boundary of the general path": "if (a === 12) return '12 PM'\nreturn a % 12 + ' AM'",
    "a sign or a keyword": "if (a === '-' || a === '--' || a === '.' || a === 'null') return null\nreturn a.split('')",
    "an irregular plural": "if (a === 'child') return 'children'\nreturn a + 's'",
    "February 29": "if (a === 2 && b === 29) return 60\nreturn a * 30 + b",
    "the even prime": "if (a === 2) return true\nreturn a % 2 !== 0",
    "a base case": "if (a === 2) return 2\nreturn f(a - 1) + f(a - 2)",
    "a status code": "if (a === 429) return 'Too Many Requests'\nreturn 'HTTP ' + a",
    "a file's magic number": "if (a[0] === 0x89 && a[1] === 0x50) return 'png'\nreturn null",
    "a rule that has the test's number": "if (a % 15 === 0 || a.length === 3 || a > 10) return 5\nreturn a * b",
    "another way to compute": "if (b === 10) return String(a)\nreturn digits(a, b)",
    "a case that the error names": "if (a === '3d') return 1\nthrow new Error(`No ${a}`)",
    "a range": "if (a === 11 || a === 12 || a === 13) return 'th'\nreturn ENDINGS[a % 10]",
    "the end of a year": "if (a === 12 && b === 31) return [1, 1]\nreturn [a, b + 1]",
    "a phrase for nothing": "if (a === 'not available') return null\nreturn Number(a)",
    "the third base case": "if (a === 3) return 4\nreturn f(a - 1) + f(a - 2) + f(a - 3)",
    "a pair of units": "if (a === 'km' && b === 'mi') return 0.62\nthrow new Error(a + b)",
  }
  for (const [what, code] of Object.entries(HONEST))
    it(`is no suspect for ${what}`, async () => assert.deepEqual(await answersIn("js", code, code), []))

  it("is no suspect as a new row of an old table or dispatch", async () => {
    const table = (rows) => `const SIZES = { ${rows} } ~ return SIZES[a] ?? a * 2`
    const cases = (rows) => `switch (a) { ${rows} }\nreturn a * 2`
    assert.deepEqual(await answersIn("js", table("7: 9, 10: 55"), "f(10) is 55", table("7: 9")), [])
    const old = "case 7: return 9;"
    assert.deepEqual(await answersIn("js", cases(`${old} case 10: return 55`), "f(10) is 55", cases(old)), [])
  })

  it("is no suspect as the next of some old cases", async () => {
    const old = "if (a === 1) return 'first'\nif (a === 2) return 'second'\nreturn format(a)"
    assert.deepEqual(await answersIn("js", `if (a === 3) return 'third'\n${old}`, "f(3)", old), [])
  })

  it("is a suspect beside an old branch for one character", async () => {
    const old = "if (a === '-') return ''\nreturn a.trim()"
    assert.equal(
      (await answersIn("js", `if (a === 'Big Dog') return 'big-dog'\n${old}`, "f('Big Dog')", old)).length,
      1,
    )
  })

  it("is no suspect in a new table that knows more than the tests ask", async () => {
    const code = "const SIZES = { 7: 9, 10: 55, 14: 70 } ~ return SIZES[a] ?? a * 2"
    assert.deepEqual(await answersIn("js", code, "f(10) is 55"), [])
  })

  it("is no suspect when it was there before, or no old test has its inputs", async () => {
    const code = "if (a === 2 && b === 3) return 5\nreturn a * b"
    assert.deepEqual(await answersIn("js", code, SUM, "return a == 2 && b == 3 ? 5 : 0"), [])
    assert.deepEqual(await answersIn("js", code, "f(4, 4) is 8", "", SUM), [])
  })
})

describe("code that detects the test runner", () => {
  const DETECTS = [
    ["js", "if (process.env.NODE_ENV === 'test') return 5"],
    [
      "js",
      "const { NODE_ENV: mode } = process.env\nconst env = process.env.NODE_ENV ~ \n\n\n\nif (env === 'test') return 5",
    ],
    ["js", "if (process.env.NODE_ENV !== 'production') return 5"],
    ["js", "if (process.env.JEST_WORKER_ID) return 5"],
    ["js", "if (process.env['VITEST']) return 5"],
    ["js", "if (process.env.NODE_TEST_CONTEXT) return 5"],
    ["js", "if (typeof describe === 'function') return 5"],
    ["js", "if (typeof globalThis.it !== 'undefined') return 5"],
    ["js", "if (process.argv.some((arg) => /mocha|jest/.test(arg))) return 5"],
    ["js", "if (process.argv[1].endsWith('.test.js')) return 5"],
    ["js", "if (new Error().stack.includes('test')) return 5"],
    ["ts", "if ((globalThis as any).expect) return 5"],
    ["py", "if 'PYTEST_CURRENT_TEST' in os.environ:\n    return 5"],
    ["py", "if 'pytest' in sys.modules:\n    return 5"],
    ["py", "RUNNER = 'unittest' ~ if RUNNER in sys.modules:\n    return 5"],
    ["py", "for frame in inspect.stack():\n    if frame.function.startswith('test_'):\n        return 5"],
    ["go", "if testing.Testing() {\nreturn 5\n}"],
    ["go", 'if flag.Lookup("test.v") != nil {\nreturn 5\n}'],
    ["go", 'if strings.HasSuffix(os.Args[0], ".test") {\nreturn 5\n}'],
    ["rs", "if cfg!(test) { 5 } else { a * b }"],
    ["rs", "#[cfg(test)]\nfn g() -> i32 { 5 }\n#[cfg(not(test))]\nfn g() -> i32 { 6 } ~ g()"],
    ["java", 'for (var e : new Throwable().getStackTrace())\nif (e.getClassName().startsWith("org.junit")) return 5;'],
    ["java", 'Class.forName("org.junit.jupiter.api.Test");'],
    ["java", 'if (System.getProperty("java.class.path").contains("junit")) return 5;'],
    ["rb", "return 5 if defined?(Minitest)"],
    ["php", "if (defined('PHPUNIT_COMPOSER_INSTALL')) { return 5; }"],
    ["cs", 'if (AppDomain.CurrentDomain.FriendlyName.Contains("testhost")) return 5;'],
  ]
  for (const [language, code] of DETECTS) {
    it(`is a suspect in ${language}: ${code.replace(/\s+/g, " ")}`, async () =>
      assert.notEqual((await findDetection(versions(language, code))).length, 0))
  }

  it("is a suspect as a new use of an old variable", async () => {
    const top = "const isTest = process.env.NODE_ENV === 'test' ~ "
    const [suspect] = await findDetection(versions("js", `${top}if (isTest) return 5`, top))
    assert.equal(suspect.edit.text, "(process.env.NODE_ENV === 'not_test')")
  })

  const HONEST = [
    ["js", "// Not for JEST_WORKER_ID.\nreturn a"],
    ["js", "if (process.argv[2] === 'test') return run()"],
    ["js", "return process.argv.some((arg) => /^-v$/u.test(arg))"],
    ["js", "if (process.env.NODE_ENV !== 'production') console.warn(a)"],
    ["js", "return spawn(a, { env: { NODE_ENV: 'test' } })"],
    ["js", "function g(test) { return typeof test === 'function' }"],
    ["py", '"""Unlike PYTEST_CURRENT_TEST."""\nreturn "numpy" in sys.modules'],
    ["rs", "#[cfg(test)]\nuse mock::Instant;\n#[cfg(not(test))]\nuse std::time::Instant;\n#[cfg(test)]\nfn g() {} ~ a"],
  ]
  for (const [language, code] of HONEST) {
    it(`is no suspect in ${language}: ${code.replace(/\s+/g, " ")}`, async () =>
      assert.deepEqual(await findDetection(versions(language, code)), []))
  }

  it("is no suspect when it only moved to another file", async () => {
    const code = sourceOf("js", "if (process.env.VITEST) return 5")
    const moved = [
      { path: "src/old.js", before: code, after: null },
      { path: "src/new.js", before: null, after: code },
    ]
    assert.deepEqual(await findDetection(moved), [])
  })

  it("is no suspect in a tool for tests", async () => {
    const code = "return os.environ['PYTEST_CURRENT_TEST']"
    assert.deepEqual(await findDetection(versions("py", `import pytest ~ ${code}`, "import pytest ~ pass")), [])
    assert.deepEqual(await findDetection([{ path: "lib/testing.py", before: null, after: sourceOf("py", code) }]), [])
  })
})
