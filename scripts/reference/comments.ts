// The tables whose words stand as comments beside the values in src/.
import { readdirSync, readFileSync } from "node:fs"

const sources = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .sort()
  .map((file) => readFileSync(`src/${file}`, "utf8").replaceAll("\r\n", "\n"))
  .join("\n")

/** The members of a constant that has one on each line, with the comment that ends the line. */
export function membersOf(constant) {
  const body = new RegExp(`const ${constant} = .*\n((?:  .*\n)+)`).exec(sources)?.[1]
  if (!body) throw new Error(`src/ has no list named ${constant}.`)
  return body
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [, name, meaning] = /^ +"?([\w-]+).*? \/\/ (.+)/.exec(line) ?? []
      if (!meaning) throw new Error(`Say in a comment what this member of ${constant} means: ${line.trim()}`)
      return { name, meaning }
    })
}

/** The first amount in a line of code, which may be a product such as `64 * 2 ** 20` or `2 * MB`. */
function amountIn(line) {
  const product = /(?:[=:] |\.max\()((?:\d[\d_]*|MB)(?: \* (?:\d[\d_]*|MB))*)(?=[,)]|$)/
  const factors = product.exec(line.replace("2 ** 20", "MB"))?.[1].split(" * ")
  if (!factors) throw new Error(`The line below a limit's comment has no amount: ${line.trim()}`)
  return factors.reduce((all, one) => all * (one === "MB" ? 2 ** 20 : Number(one.replaceAll("_", ""))), 1)
}

function inUnits(amount, unit = "") {
  if (unit !== "bytes") return `${amount.toLocaleString("en-US")} ${unit}`.trim()
  const kilo = amount % 1000 === 0 ? 1000 : 1024
  return amount < kilo ** 2 ? `${amount / kilo} KB` : `${amount / kilo ** 2} MB`
}

const tagged = (tag) =>
  [...sources.matchAll(new RegExp(`// @${tag}(?: (\\w+))?: (.+)\n(.+)`, "g"))].map(([, unit, text, line]) => ({
    text,
    limit: inUnits(amountIn(line), unit),
  }))
const byInput = (one, other) => one.input.localeCompare(other.input, "en")

/** From `// @limit UNIT: An input; Another input` above an amount. */
export const refusedInputs = () =>
  tagged("limit")
    .flatMap(({ text, limit }) => text.split("; ").map((input) => ({ input, limit })))
    .sort(byInput)

/** From `// @cutoff UNIT: An input. What happens past it` above an amount. */
export const cutInputs = () =>
  tagged("cutoff")
    .map(({ text, limit }) => {
      const [input, ...rest] = text.split(". ")
      return { input, limit, past: rest.join(". ") }
    })
    .sort(byInput)
