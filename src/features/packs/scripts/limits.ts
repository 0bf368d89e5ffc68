import { takeWhile } from "es-toolkit"
import { parse } from "yaml"
import * as z from "zod"
import { messageOf, ParallaxError } from "../../../base/errors"
import { LIMITS, requireSize } from "../../../base/limits"
import type { Script } from "./manifest"

/** However it is spelt, so that a slip is reported and does not lift the limit. */
const NAMES_A_LIMIT = /^[^\w\n]*(time.?out|allow\w*.?arg)[\w-]{0,40}\W*?[:=]/im

const Limits = z.object({
  timeout: z
    .number()
    .positive()
    .default(30)
    .transform((seconds) => Math.min(seconds, 300)),
  allowed_args: z.array(z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
})
export type Limits = z.infer<typeof Limits>

/** The blocks that follow a comment line of `---` at the top. */
function blocksOf(bytes: Buffer) {
  const rows = new TextDecoder().decode(bytes).split(/\r?\n/)
  const isComment = (row: string) => /^(#|\/\/|\s*$)/.test(row)
  const top = takeWhile(rows, isComment).map((row) => row.replace(/^(#|\/\/) ?/, ""))
  return top
    .join("\n")
    .split(/^[ \t]*---[ \t]*$/m)
    .slice(1)
}

/** From the YAML header. A block that names no limit is only a comment between two rules. */
export function limitsOf({ name, bytes }: Script): Limits {
  const header = blocksOf(bytes).find((block) => NAMES_A_LIMIT.test(block))
  try {
    requireSize("It", header ?? "", LIMITS.scriptHeader, "Shorten it.")
    const given: unknown = header === undefined ? {} : parse(header, { logLevel: "error" })
    const limits = Limits.parse(given)
    const slip = Object.keys(given as object).find((key) => NAMES_A_LIMIT.test(`${key}:`) && !(key in Limits.shape))
    if (slip) throw new Error(`"${slip}" is no limit. They are timeout and allowed_args.`)
    return limits
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
    throw new ParallaxError(
      `The header of ${name} cannot be read. Mend it and approve it again.\n${why}`,
      "CORRUPT_DATA",
    )
  }
}
