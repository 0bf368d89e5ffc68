import assert from "node:assert/strict"

// Mocha would otherwise load these as CommonJS, where the parser cannot find its grammars.
const { firstErrorIn, readSyntax } = await import("../../src/base/syntax/tree")
const { grading } = await import("../../src/toolchains/go/grading")

const project = {
  paths: ["go.mod"],
  read: (path) => Promise.resolve(path === "go.mod" ? "\uFEFFmodule example.com/m // the shop\r\n" : null),
}
const statementsOf = async (text) => (await grading.read("a/a.go", text, project)).statements
const inFunction = (body, results = "") => `package a\nimport "strings"\nfunc f(p, q int) ${results} {\n${body}\n}\n`

async function replacementsOf(text, line) {
  const statement = (await statementsOf(text)).find(({ lines }) => lines[0] === line)
  return statement?.breaks.map(({ replacement }) => replacement)
}

describe("statements and breaks of Go", () => {
  it("gives every line of a long statement a break that parses", async () => {
    const text = inFunction(`job := &Job{
Name: p,
Rows: [][]int{
{1, q},
},
}
job.Start(
p,
"now",
).
Then(q).
Wait(2)
if err := run(
q,
); err != nil ||
job.Done {
defer job.Undo()
}
switch p {
case 1, 2:
q++
}`)
    const statements = (await statementsOf(text)).filter(({ isInert }) => !isInert)
    const breaks = statements.flatMap((statement) => statement.breaks)
    const broken = new Set(breaks.map(({ start }) => text.slice(0, start).split("\n").length))
    const bare = statements.flatMap(({ lines }) => lines.filter((line) => !broken.has(line)))
    assert.deepEqual(bare, [])
    for (const { start, end, replacement } of breaks) {
      const changed = text.slice(0, start) + replacement + text.slice(end)
      assert.equal(await readSyntax("go", changed, (root) => firstErrorIn(root)?.text), undefined, changed)
    }
  })

  it("changes a zero that an else spells out, and leaves out one that resets", async () => {
    const text = inFunction("if p > 0 {\nv.minor, err = g()\n} else {\nv.minor = 0\nq = 0\n}")
    assert.deepEqual(await replacementsOf(text, 7), ["1"])
    assert.deepEqual(await replacementsOf(text, 8), ["", "1"])
  })

  it("keeps the last use of a variable or an import in a statement that it leaves out", async () => {
    const text = inFunction("a := 1\nuse(a)\nuse(p)\nuse(strings.ToUpper)\nfor a := range p { use(a) }")
    assert.deepEqual(await replacementsOf(text, 5), ["if false { use(a) }"])
    assert.deepEqual(await replacementsOf(text, 6), [""])
    assert.deepEqual(await replacementsOf(text, 7), ["if false { use(strings.ToUpper) }"])
  })

  it("tells a new empty value from one that a call fills", async () => {
    assert.deepEqual(await replacementsOf(inFunction("b := new(big.Int)\nuse(b)"), 4), [])
    const filled = await replacementsOf(inFunction("b := new(big.Int).Set(p)\nuse(b)"), 4)
    assert.ok(filled.includes("b := new(big.Int).Set(p); b = nil"))
  })

  it("still returns where it leaves out the panic that ends a function", async () => {
    assert.deepEqual(await replacementsOf(inFunction('panic("TODO")', "(Job, error)"), 4), ["return *new(Job), nil"])
  })

  it("has no break for logging, locks, clean-up, hints, waits or the text of an error", async () => {
    const text = inFunction(
      `s.mu.Lock()
defer s.mu.Unlock()
defer func() { _ = file.Close() }()
if p > 1 { s.log.WithField("p", p).Info("many") }
list := make([]int, 0, p*2)
time.Sleep(2 * time.Second)
var errLate = errors.New("late")
return nil`,
      "error",
    )
    const statements = await statementsOf(text)
    assert.deepEqual(
      statements.filter(({ isInert, breaks }) => !isInert || breaks.length > 0),
      [],
    )
    assert.deepEqual([...new Set(statements.flatMap(({ lines }) => lines))], [4, 5, 6, 7, 8, 9, 10, 11])
  })

  it("says why it cannot read a file", async () => {
    await assert.rejects(statementsOf(inFunction("if {{")), /does not parse/)
    const noModule = { paths: [], read: () => Promise.resolve(null) }
    await assert.rejects(grading.read("a.go", "package a\n", noModule), /no go\.mod/)
  })
})
