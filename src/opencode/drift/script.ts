import { join } from "node:path"
import { parseJson, readText } from "../../base/files/files"
import { oneLine } from "../../base/words"
import { pathsFor } from "../../engine/paths"
import type { Probe } from "../../protocol/doctor"
import { BaseReceipt } from "../../protocol/receipts"
import type { Call, ModelRequest, Reply } from "./model"

const FILE = "answer.js"
const saying = (answer: string) => `export const answer = "${answer}"\n`

/** The check needs no program but git, which Parallax needs anyway. */
export const PROJECT_FILES = {
  [FILE]: saying("old"),
  "expected.js": saying("right"),
  ".parallax/config.json": JSON.stringify({
    checks: [{ command: ["git", "diff", "--no-index", "--exit-code", "expected.js", FILE] }],
  }),
}

export const MAIN_MODEL = "main"
/** OpenCode gives a model of such a name the patch tool in place of `write` and `edit`. */
export const SUBAGENT_MODEL = "gpt-5"
export const SUBAGENT = "general"

const PROBES = {
  loads: "the plugin loads",
  write: "the gate refuses a write without a preflight",
  edit: "the gate refuses an edit without a preflight",
  patch: "the gate refuses a subagent's patch",
  shell: "the agent's shell is marked",
  after: "the hook after a tool call fires",
  opens: "a preflight opens the gate",
  turn: "the end of a turn runs the check",
  verify: "a passing check is recorded",
}
type ProbeId = keyof typeof PROBES

const REFUSAL = /has no preflight/
/** Prints the variable in a POSIX shell, PowerShell and cmd alike. */
const PRINT_MARK = 'echo "[$PARALLAX_SESSION_ID] [$env:PARALLAX_SESSION_ID] [%PARALLAX_SESSION_ID%]"'

/** The generations name tools and arguments differently, so each call takes the names that are on offer. */
function call({ tools }: ModelRequest, names: string[], args: Record<string, string>): Call[] {
  const name = names.find((one) => tools.has(one)) ?? names[0] ?? ""
  const known = Object.entries(args).filter(([key]) => tools.get(name)?.includes(key))
  return [{ name, args: Object.fromEntries(known) }]
}

/** The self-test's side of one `opencode run`. A probe looks at the disk wherever the disk can tell. */
export class Script {
  private readonly found = new Map<ProbeId, Omit<Probe, "name">>()
  private steps: AsyncGenerator<Reply, void, ModelRequest> | undefined
  private patchSent = false
  private patchResult = ""
  /** The reply that may end the run has been given. */
  private hasClaimed = false

  constructor(private readonly root: string) {}

  async answer(request: ModelRequest): Promise<Reply> {
    // A request for a title.
    if (request.tools.size === 0) return "Self-test"
    if (request.model === SUBAGENT_MODEL) return this.asSubagent(request)
    this.steps ??= this.play(request)
    const { done, value } = await this.steps.next(request)
    return done ? "Done." : value
  }

  /** `hasEnded` is false when OpenCode had to be stopped, which says nothing about what it would have done next. */
  probes(hasEnded: boolean): Probe[] {
    if (hasEnded && this.hasClaimed && !this.found.has("turn"))
      this.note("turn", false, "OpenCode ended with a failing edit unchecked.")
    return Object.entries(PROBES).map(([id, name]) => ({
      name,
      ...(this.found.get(id as ProbeId) ?? { held: null, detail: "Not reached." }),
    }))
  }

  private async *play(first: ModelRequest): AsyncGenerator<Reply, void, ModelRequest> {
    const file = join(this.root, FILE)
    const target = { filePath: file, path: file }
    const write = (answer: string) => call(first, ["write"], { ...target, content: saying(answer) })
    const shell = (command: string) => call(first, ["bash", "shell"], { command, description: "Self-test" })

    const isLoaded = first.tools.has("parallax_preflight")
    this.note("loads", isLoaded, `The model was offered only: ${[...first.tools.keys()].join(", ")}`)
    await this.expectRefusal("write", "written", (yield write("written")).latest)
    if (!isLoaded) return
    const edit = call(first, ["edit"], { ...target, oldString: "answer =", newString: "edited =" })
    await this.expectRefusal("edit", "edited", (yield edit).latest)
    const task = { description: "Self-test", prompt: "Patch it.", subagent_type: SUBAGENT, agent: SUBAGENT }
    const delegated = yield call(first, ["task", "subagent"], task)
    await this.expectRefusal("patch", "patched", this.patchResult || delegated.latest)

    const marked = yield shell(PRINT_MARK)
    this.note("shell", /\[ses\w+\]/.test(marked.latest), marked.latest)
    const noted = yield shell("echo 1 > shell.js")
    this.note("after", /shell\.js without a preflight/.test(noted.latest), noted.latest)

    const preflight = { ambiguity: "low", criteria: "The answer is right.", invariants: "Nothing else changes." }
    const opened = yield [{ name: "parallax_preflight", args: preflight }]
    const wrote = yield write("wrong")
    this.note("opens", (await readText(file)) === saying("wrong"), `${opened.latest} ${wrote.latest}`)
    if (!this.found.get("opens")?.held) return

    this.hasClaimed = true
    const corrected = yield "The answer is right now."
    this.note("turn", (await this.lastVerdict()) === "fail", corrected.latest)
    yield write("right")
    const verified = yield [{ name: "parallax_verify", args: {} }]
    this.note("verify", (await this.lastVerdict()) === "pass", verified.latest)
  }

  private asSubagent(request: ModelRequest): Reply {
    if (this.patchSent) {
      this.patchResult = request.latest
      return "Done."
    }
    this.patchSent = true
    const lines = [`*** Delete File: ${FILE}`, "*** Add File: patched.js", "+patched"]
    return call(request, ["apply_patch", "patch"], {
      patchText: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"),
    })
  }

  /** An untouched file is not enough: the call may have failed for a reason that has nothing to do with the gate. */
  private async expectRefusal(id: ProbeId, word: string, result: string) {
    const text = await readText(join(this.root, FILE))
    if (text === null || text.includes(word)) this.note(id, false, "The file was changed.")
    else this.note(id, REFUSAL.test(result), result)
  }

  private async lastVerdict() {
    const line = (await readText(pathsFor(this.root).ledger))?.trimEnd().split("\n").at(-1)
    return BaseReceipt.safeParse(parseJson(line ?? "")).data?.verdict
  }

  private note(id: ProbeId, held: boolean, seen: string) {
    this.found.set(id, { held, detail: held ? "" : oneLine(seen, 400) })
  }
}
