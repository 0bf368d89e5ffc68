import { mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { extname, join } from "node:path"
import { ParallaxError } from "../../../base/errors"
import { supervise } from "../../../base/process/supervise"
import { createCondenser } from "../../../core/checks/condense"
import { findProgram } from "../../../core/checks/program"
import type { Workspace } from "../../../core/journal/workspace"
import type { Environment } from "../../../protocol/checks"
import { approvedScript } from "./approval"

const MAX_OUTPUT_CHARS = 20_000
const PASSED_ON =
  /^(PATH|PATHEXT|HOME|USER|SHELL|LANG|LC_\w+|TZ|TMPDIR|TE?MP|SYSTEMROOT|USERPROFILE|VIRTUAL_ENV|PARALLAX_SESSION_ID)$/i
const INTERPRETERS: Record<string, string> = { ".sh": "bash", ".py": "python" }

/** Runs a private copy of the bytes that were hashed, in the root. Returns the output of a run that exits with 0. */
export async function runScript(
  workspace: Workspace,
  { name, args, env, signal }: { name: string; args: string[]; env: Environment; signal: AbortSignal },
): Promise<string> {
  const script = await approvedScript(workspace, name)
  const { timeout, allowed_args: allowed } = script.limits
  const refused = args.find((arg) => allowed && !allowed.includes(arg))
  if (refused !== undefined)
    throw new ParallaxError(
      `${name} does not take "${refused}". It takes: ${allowed?.join(", ") || "nothing"}.`,
      "INVALID_INPUT",
    )

  const passed = Object.fromEntries(Object.entries(env).filter(([variable]) => PASSED_ON.test(variable)))
  const place = { cwd: workspace.root, dependenciesRoot: workspace.root, env: passed }
  const program = await findProgram({ command: INTERPRETERS[extname(name)] ?? "node", dir: "" }, place)
  const folder = await mkdtemp(join(tmpdir(), "parallax-script-"))
  try {
    await writeFile(join(folder, name), script.bytes, { mode: 0o400 })
    const output = createCondenser(MAX_OUTPUT_CHARS)
    const onText = (text: string) => Promise.resolve(output.push(text))
    const ending = await supervise(program, [join(folder, name), ...args], {
      ...place,
      timeoutMs: timeout * 1000,
      signal,
      onText,
    })
    const text = output.finish().text.trimEnd()
    if (ending.kind === "exit" && ending.code === 0) return text
    if (ending.kind === "timeout")
      throw new ParallaxError(`${name} was stopped after ${timeout} s.\n${text}`, "TIMEOUT")
    if (ending.kind === "not-started") throw new ParallaxError(ending.reason, "UNAVAILABLE")
    const how = ending.kind === "exit" ? `exited with ${ending.code}` : "was stopped"
    throw new ParallaxError(`${name} ${how}.\n${text}`, "UNAVAILABLE")
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
