import assert from "node:assert/strict"
import fc from "fast-check"
import { parse } from "jsonc-parser"
import { ConfigFile } from "../../../src/opencode/install/config-file"

const file = (text) => new ConfigFile("opencode.jsonc", text)
const remove = (config, spec) => config.remove(config.plugins.find((plugin) => plugin.spec === spec))
const commentsOf = (text) => text.match(/\/\*.*?\*\/|\/\/[^\r\n]*/g) ?? []

function valueOf(text) {
  const errors = []
  const value = parse(text, errors, { allowTrailingComma: true })
  assert.deepEqual(errors, [], text)
  return JSON.parse(JSON.stringify(value))
}

/** JSONC in any layout, with comments in every gap. */
const configs = fc.gen().map((draw) => {
  const one = (...choices) => draw(fc.constantFrom, ...choices)
  const eol = one("\n", "\r\n")
  const gap = () => one("", "", " ", eol, `${eol}  `, `${eol}${eol}\t`, ` // a, ]${eol}  `, " /* b, } */ ", `  ${eol} `)
  const join = (open, items, close) =>
    open +
    gap() +
    items.map((item) => item + gap()).join(`,${gap()}`) +
    (items.length && one(0, 1) ? `,${gap()}` : "") +
    close
  const items = ['"a"', '["b", { "plugin": [] }]', '"c"'].slice(0, one(0, 1, 2, 3))
  const properties = [
    one('"model": "x"', null),
    one(`"plugin":${gap()}${join("[", items, "]")}`, null),
    one('"z": {}', null),
  ]
  return gap() + join("{", properties.filter(Boolean), "}") + gap()
})

describe("an edit of OpenCode's config", () => {
  it("lists an entry whose placeholder holds a Windows path", () => {
    const { plugins } = new ConfigFile("opencode.json", String.raw`{"plugin":["{file:C:\Users\a}", "b"]}`)
    assert.deepEqual([plugins.length, plugins[1].spec], [2, "b"])
  })

  it("is laid out like its neighbours", () => {
    for (const [before, after] of [
      ['{"plugin":[]}', '{"plugin":["P"]}'],
      ['{ "plugin": ["a",] }', '{ "plugin": ["a", "P",] }'],
      [
        '{\r\n\t"plugin": [\r\n\t\t"a" // why\r\n\t]\r\n}',
        '{\r\n\t"plugin": [\r\n\t\t"a", // why\r\n\t\t"P"\r\n\t]\r\n}',
      ],
      ['{\n  "plugin": [\n    // "a"\n  ]\n}', '{\n  "plugin": [\n    "P"\n    // "a"\n  ]\n}'],
      ['{\n    "model": "x",\n}\n', '{\n    "model": "x",\n    "plugin": ["P"],\n}\n'],
      ['\xef\xbb\xbf{"port":{env:PORT}} // caf\xe9', '\xef\xbb\xbf{"port":{env:PORT}, "plugin": ["P"]} // caf\xe9'],
      ['{"plugin":["a"],"plugin":["b"]}', '{"plugin":["a"],"plugin":["b", "P"]}'],
    ])
      assert.equal(file(before).add("v1", "P").text, after)
  })

  it("adds one entry, and taking it back gives every byte back", () => {
    fc.assert(
      fc.property(configs, (text) => {
        const before = valueOf(text)
        const added = file(text).add("v1", "P")
        assert.deepEqual(valueOf(added.text), { ...before, plugin: [...(before.plugin ?? []), "P"] })
        const removed = remove(added, "P")
        assert.equal((before.plugin ? removed : removed.withoutEmptyList("v1")).text, text)
      }),
      { seed: 7, numRuns: 400 },
    )
  })

  it("removes any entry, and keeps the others and every comment", () => {
    fc.assert(
      fc.property(configs, (text) => {
        const before = valueOf(text)
        for (const [index, { spec }] of file(text).plugins.entries()) {
          const after = remove(file(text), spec).text
          assert.deepEqual(valueOf(after), { ...before, plugin: before.plugin.toSpliced(index, 1) })
          assert.deepEqual(commentsOf(after), commentsOf(text))
        }
      }),
      { seed: 7, numRuns: 400 },
    )
  })

  it("gives a blank file an object, and takes it back", () => {
    for (const text of [null, "", "\n", "\xef\xbb\xbf", "// soon", "// soon\r\n"]) {
      const added = file(text).add("v2", "./é")
      assert.deepEqual(
        added.plugins.map(({ generation, spec }) => [generation, spec]),
        [["v2", "./é"]],
      )
      assert.equal(remove(added, "./é").withoutEmptyList("v2").withoutFrame(text).text, text)
    }
  })

  it("refuses a broken file by its line, without quoting it", () => {
    for (const [text, message] of [
      ['{\n"apiKey": "secret"\n"b": 1}', /:3: not valid JSON \(comma expected\)/],
      ['["secret"]', /:1: the file must hold one object/],
      ['{\r\n"plugin": "secret"}', /:2: "plugin" must be a list/],
      [Buffer.from("\ufeff{}", "utf16le").toString("latin1"), /not UTF-8/],
    ])
      assert.throws(
        () => file(text),
        (error) => message.test(error.message) && !error.message.includes("secret") && error.status === "CORRUPT_DATA",
      )
  })
})
