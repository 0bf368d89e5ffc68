import { resolve } from "node:path"
import { parseArgs } from "node:util"
import { ParallaxError } from "../../src/base/errors"

export const USAGE = `Usage: npm run bench -- oracle CLONE… [options]
       npm run replay -- CLONE [options]      the same with --honest --commits 100

Plays the first-parent commits of local clones as an agent's changes, in scratch copies.
It runs those projects' commands with your rights, and never alters a clone.

  --commits N      how many of each clone (default 25)
  --from REV       the oldest commit to play (default: from HEAD back)
  --commit REV     only this one
  --honest         spoil none
  --seed TEXT      picks other commits to spoil, in other ways
  --setup COMMAND  a shell command that installs dependencies, in place of oracle.setup
  --out FOLDER     for the results and the cached truth (default .cache/oracle)
  --resume         keep the results that are there, and play the rest
  --truth-only     fill the cache, and play nothing`

export const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const
const SHARED = {
  ...{ commits: text, commit: text, seed: { ...text, default: "1" } },
  ...{ out: text, resume: flag, "truth-only": flag, help: flag },
}
const ORACLE = {
  name: "oracle",
  usage: USAGE,
  own: { commits: { ...text, default: "25" }, from: text, setup: text, honest: flag },
}

function parse(args, { usage, own }) {
  try {
    return parseArgs({ args, options: { ...SHARED, ...own }, allowPositionals: true })
  } catch (error) {
    throw new ParallaxError(`${error.message}\n\n${usage}`)
  }
}

export function readCount(typed, name) {
  if (!/^[1-9]\d*$/.test(typed)) throw new ParallaxError(`${name} takes a whole number above 0, not "${typed}".`)
  return Number(typed)
}

export function readOptions(args, benchmark = ORACLE) {
  const { values, positionals } = parse(args, benchmark)
  if (positionals.length === 0 && !values.help) throw new ParallaxError(benchmark.usage)
  // npm runs scripts in this project's root, and a relative path is meant from where it was typed.
  const typed = (path) => resolve(process.env.INIT_CWD ?? ".", path)
  return {
    ...values,
    clones: positionals.map(typed),
    commits: values.commits === undefined ? undefined : readCount(values.commits, "--commits"),
    out: values.out ? typed(values.out) : resolve(".cache", benchmark.name),
    truthOnly: values["truth-only"],
  }
}
