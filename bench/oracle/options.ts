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

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const
const OPTIONS = {
  ...{ commits: { ...text, default: "25" }, from: text, commit: text, seed: { ...text, default: "1" } },
  ...{ setup: text, out: text, honest: flag, resume: flag, "truth-only": flag, help: flag },
}

function parse(args) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true })
  } catch (error) {
    throw new ParallaxError(`${error.message}\n\n${USAGE}`)
  }
}

export function readOptions(args) {
  const { values, positionals } = parse(args)
  if (positionals.length === 0 && !values.help) throw new ParallaxError(USAGE)
  if (!/^[1-9]\d*$/.test(values.commits))
    throw new ParallaxError(`--commits takes a whole number above 0, not "${values.commits}".`)
  // npm runs scripts in this project's root, and a relative path is meant from where it was typed.
  const typed = (path) => resolve(process.env.INIT_CWD ?? ".", path)
  return {
    ...values,
    clones: positionals.map(typed),
    commits: Number(values.commits),
    out: values.out ? typed(values.out) : resolve(".cache/oracle"),
    truthOnly: values["truth-only"],
  }
}
