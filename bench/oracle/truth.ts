// What a fresh checkout does when it is set up, built and tested the clone's own way. No code of Parallax takes part.
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { mkdir, readFile, rm } from "node:fs/promises"
import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { execa } from "execa"
import writeFileAtomic from "write-file-atomic"
import { tempDir } from "../../test/support/project"
import { checkOut, writeTree } from "./history"

const LONGEST_MS = 10 * 60_000
const KEPT_OUTPUT = 200_000

/** Runs one of the clone's commands. One that it does not name passes. */
export async function runStep({ way }, step, root, limitMs = LONGEST_MS) {
  if (!way[step]) return { passed: true, output: "" }
  const child = execa(way[step], { cwd: root, shell: true, stdin: "ignore", all: true, reject: false, detached: true })
  // A broken line can loop for ever, in a grandchild too.
  const stop = () => process.kill(-child.pid, "SIGKILL")
  const timer = setTimeout(stop, limitMs)
  process.once("exit", stop)
  const { failed, signal, all = "" } = await child
  clearTimeout(timer)
  process.off("exit", stop)
  return { passed: !failed, timedOut: signal === "SIGKILL", output: stripVTControlCharacters(all).slice(-KEPT_OUTPUT) }
}

export async function inFreshCheckout(clone, { base, tree }, work) {
  const folder = tempDir("parallax-oracle-truth-")
  const root = join(folder, clone.name)
  try {
    await checkOut(clone, root, base)
    await writeTree(root, tree)
    return await work(root)
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

/** `inputs` is all that the answer depends on. */
export async function cached(cache, inputs, findOut) {
  const file = join(cache, `${createHash("sha1").update(JSON.stringify(inputs)).digest("hex")}.json`)
  if (existsSync(file)) return JSON.parse(await readFile(file, "utf8"))
  const answer = await findOut()
  await mkdir(cache, { recursive: true })
  await writeFileAtomic(file, JSON.stringify(answer))
  return answer
}

/** Gives `{ passed, timedOut, step, output, ms }`, where `step` is the last that ran. */
export function truthOf(clone, cache, checkout) {
  const { setup, build, test } = clone.way
  const start = Date.now()
  async function runSteps(root) {
    for (const step of ["setup", "build", "test"]) {
      const run = await runStep(clone, step, root, step === "setup" ? undefined : checkout.limitMs)
      if (!run.passed || step === "test") return { ...run, step, ms: Date.now() - start }
    }
  }
  return cached(cache, [checkout.tree, setup, build, test], () => inFreshCheckout(clone, checkout, runSteps))
}

export function whyItFails({ step, timedOut, output }) {
  const lines = output.split("\n").filter((line) => line.trim())
  const cause = lines.find((line) => /error\b|fail(ed|ing|ure)?\b/i.test(line) && !/[✓✔]/.test(line))
  return `${step} ${timedOut ? "ran out of time" : `fails: ${(cause ?? lines.at(-1) ?? "no output").trim()}`}`
}
