import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import MarkdownIt from "markdown-it"
import { requireConfig } from "../../src/core/config/parse"
import { parseSets } from "../../src/runs/debate/sets-yaml"

const read = (file) => readFileSync(file, "utf8")
const pages = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
]
const markdown = new MarkdownIt()
const parsed = {}
const blocksOf = (page) => (parsed[page] ??= markdown.parse(read(page), {}))
const tokensOf = (page) => blocksOf(page).flatMap((block) => block.children ?? block)

/** As GitHub makes them. */
const anchorsOf = (page) =>
  blocksOf(page)
    .filter((_, at, blocks) => blocks[at - 1]?.type === "heading_open")
    .map(({ children }) => children.map(({ content }) => content).join(""))
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    )

/** What `find` reports in any page, each with the page's name. */
const faults = (find) => pages.flatMap((page) => find(page).map((fault) => `${page}: ${fault}`))

describe("the manual", function () {
  this.timeout(30_000)

  it("links only to files and headings that exist", () => {
    const isBroken = (page) => (link) => {
      const [path, anchor] = decodeURI(link).split("#")
      const file = path ? join(dirname(page), path) : page
      return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor))
    }
    const linksOf = (page) => tokensOf(page).flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    const broken = faults((page) =>
      linksOf(page)
        .filter((link) => !/^\w+:/.test(link))
        .filter(isBroken(page)),
    )
    assert.deepEqual(broken, [])
  })

  it("has every page that the source points to", () => {
    const sources = readdirSync("src", { recursive: true }).filter((file) => file.endsWith(".ts"))
    const named = sources.flatMap((file) => read(`src/${file}`).match(/\bdocs\/[\w-]+\.md/g) ?? [])
    assert.deepEqual(
      named.filter((page) => !pages.includes(page)),
      [],
    )
  })

  it("shows configs and member sets that Parallax accepts", () => {
    const examples = (language) =>
      pages
        .filter((page) => !/architecture|development/.test(page))
        .flatMap((page) => blocksOf(page).filter(({ type, info }) => type === "fence" && info.startsWith(language)))
        .map(({ content }) => content)
    // An example that sets an agent is of OpenCode's config.
    const configs = examples("json").filter((text) => !text.includes('"agent"'))
    assert.ok(configs.length > 0 && examples("yaml").length > 0)
    for (const text of configs) assert.doesNotThrow(() => requireConfig(text), text)
    for (const text of examples("yaml")) assert.doesNotThrow(() => parseSets(text), text)
  })

  it("names only editor commands that exist", () => {
    const titles = JSON.parse(read("package.json")).contributes.commands.map(({ title }) => title.replace("…", ""))
    const named = (page) => [...read(page).matchAll(/\*\*Parallax: (.+?)…?\*\*/g)].map(([, title]) => title)
    assert.deepEqual(
      faults((page) => named(page).filter((title) => !titles.includes(title))),
      [],
    )
  })

  it("shows only commands and flags that the command line has", () => {
    const flags = [...read("test/fixtures/contract.txt").matchAll(/^cli ([a-z -]+)(?:: (--[\w-]+))?/gm)]
    function isWrong(line) {
      const words = line.split(/\s+/).slice(1)
      const isNamed = (length) => flags.some(([, name]) => name === words.slice(0, length).join(" "))
      const command = words.slice(0, isNamed(2) ? 2 : 1).join(" ")
      // A group's default command takes its flags, as in `parallax goal --json`.
      const own = flags.filter(([, name]) => `${name} `.startsWith(`${command} `)).map(([, , flag]) => flag)
      return own.length === 0 || (line.match(/--[\w-]+/g) ?? []).some((flag) => !own.includes(flag))
    }
    // The first column of a migration table is the predecessor's.
    const current = (page) => (page.endsWith("migration.md") ? read(page).replace(/^\|[^|]*/gm, "") : read(page))
    const shown = (page) => current(page).match(/(?<=^|`|[|&] )parallax [a-z][^`#|&\n]*/gm) ?? []
    assert.deepEqual(
      faults((page) => shown(page).filter(isWrong)),
      [],
    )
  })
})
