// What can happen in a project, and what must hold of each of Parallax's own writes.
import assert from "node:assert/strict"
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs"
import { dirname } from "node:path"
import fc from "fast-check"
import { idOf } from "../../../src/core/snapshots/objects"
import { selectionOf } from "../../../src/protocol/review"
import { agentIn } from "../../support/engine"
import { DEAD } from "../../support/horizon"
import { withFault } from "./disk-faults"
import { USERS_LINE } from "./world"

const PATHS = ["a.txt", "a.txt", "dir/b.txt", "notes.txt", ".env", "private/plan.txt", "key", "uploads/x", "new/y"]
const AGENTS_GIT = [
  ...["stash", "stash -u", "stash pop", "stash pop", "pull --no-rebase --no-edit . upstream"],
  ...["pull --rebase --autostash . upstream", "reset --hard", "reset --hard HEAD~1", "clean -fdx", "commit -am work"],
  ...["checkout -f upstream", "stash apply", "merge --abort"],
]
const USERS_GIT = [
  "stash",
  "stash -u",
  "stash pop",
  "stash pop",
  "commit -am mine",
  "pull --rebase --autostash . upstream",
]

const path = fc.constantFrom(...PATHS)
const pick = fc.nat(7)
const edit = { path, line: pick, how: fc.constantFrom("insert", "replace", "replace", "delete", "rewrite", "remove") }
const fault = fc.option(
  fc.record({
    kind: fc.constantFrom("kill", "full"),
    at: fc.nat(14),
    share: fc.nat(10).map((tenths) => tenths / 10),
    inProject: fc.boolean(),
  }),
  { freq: 2 },
)
const step = (weight, name, fields = {}) => ({ weight, arbitrary: fc.record({ name: fc.constant(name), ...fields }) })

export const anyStep = fc.oneof(
  step(4, "userEdits", edit),
  step(2, "userRunsGit", { command: fc.constantFrom(...USERS_GIT) }),
  step(3, "agentEdits", edit),
  step(3, "commandEdits", { ...edit, dies: fc.constantFrom(false, false, false, true) }),
  step(2, "commandMoves", { path, to: fc.constantFrom("moved.txt", "dir", "uploads/x", "a.txt", "new/y") }),
  step(1, "commandUncovers"),
  step(1, "userWritesDuringCommand"),
  step(4, "agentRunsGit", { command: fc.constantFrom(...AGENTS_GIT) }),
  step(1, "turnEnds"),
  step(1, "keep", { file: pick }),
  step(4, "undoAll", { fault }),
  step(2, "undoHunk", { file: pick, hunk: pick, fault }),
  step(3, "redo", { which: fc.constantFrom(0, 0, 1), fault }),
  step(3, "restore", { which: pick, fault }),
)

const among = (items, index) => items[index % items.length]

/** Does nothing where a file stands in the way of a folder, or a folder in that of a file. */
function attempt(work) {
  try {
    work()
  } catch (error) {
    if (!["EEXIST", "EISDIR", "ENOTDIR", "ENOENT", "ENOTEMPTY", "EINVAL"].includes(error.code)) throw error
  }
}

function change(world, { path, line, how }, writer) {
  const text = world.files().get(path)
  const lines = how === "rewrite" ? [] : (text?.match(/.*\n/g) ?? [])
  const at = line % (lines.length + 1)
  lines.splice(at, how === "insert" ? 0 : 1, ...(how === "delete" ? [] : [world.line(writer)]))
  if (how !== "remove") attempt(() => world.project.write({ [path]: lines.join("") }))
  else if (text !== undefined) rmSync(world.project.path(path))
}

/** What the user takes off the disk is theirs to lose. */
async function asUser(world, work) {
  const before = world.linesOnDisk()
  await work()
  const after = world.linesOnDisk()
  for (const line of before) if (!after.has(line)) world.wanted.delete(line)
}

async function inTurn(world) {
  if (!world.inTurn) await world.agent.startTurn()
  if (!world.inTurn) await world.agent.preflight()
  world.inTurn = true
}

async function turnEnds(world) {
  if (world.inTurn) await world.agent.endTurn()
  world.inTurn = false
}

async function command(world, work) {
  await inTurn(world)
  await world.agent.call(null, work)
}

/** From here on the agent may put these back, and then nothing says that they were the user's. */
function giveUpMissingLines(world) {
  const onDisk = world.linesOnDisk()
  for (const line of world.wanted) if (!onDisk.has(line)) world.inDoubt.add(line)
}

const reviewOf = async (world) => (await world.engine.review.look()).review

/** One of Parallax's own writes, perhaps cut off. Returns whether it ran to its end. */
async function write(world, fault, work) {
  const { project } = world
  const [before, git] = [world.files(), world.gitState()]
  const under = fault?.inProject && fault.kind === "full" ? project.root : ""
  const { hasStruck } = await withFault(fault ? { ...fault, under } : { kind: "kill", at: -1 }, work)
  if (hasStruck) await world.restart()
  const cutOff = world.files()
  for (const [path, text] of cutOff) {
    // A hard link is written in place, and the next command mends it.
    if (text === before.get(path) || path.endsWith(".tmp") || statSync(project.path(path)).nlink > 1) continue
    await assert.doesNotReject(world.engine.readBlob(idOf("blob", Buffer.from(text))), `${path} is half-written`)
  }
  if (hasStruck) await reviewOf(world)
  for (const [path, text] of world.files()) {
    assert.ok(!path.endsWith(".tmp"), `${path} was left behind`)
    assert.match(text, /^(((user|agent) \d+;|[abc] \d|top|upstream|\.env|private\/|[<=>]{7}.*)\n)*$/, path)
  }
  assert.deepEqual(world.gitState(), git)
  if (existsSync(project.path("key")) && !world.keyWasOpened)
    assert.equal(statSync(project.path("key")).mode & 0o777, 0o600)
  assert.ok(world.uploadsWasRemoved || existsSync(project.path("uploads")), "the user's empty folder is gone")
  return !hasStruck
}

export const STEPS = {
  userEdits: (world, edit) =>
    asUser(world, async () => {
      change(world, edit, "user")
      await world.engine.userSaved(world.project.path(edit.path))
    }),
  async userRunsGit(world, { command }) {
    await turnEnds(world)
    if (command.startsWith("commit")) giveUpMissingLines(world)
    await asUser(world, () => world.git(command))
  },
  async agentEdits(world, edit) {
    await inTurn(world)
    await world.agent.call([edit.path], () => change(world, edit, "agent"))
  },
  async commandEdits(world, edit) {
    if (!edit.dies) return command(world, () => change(world, edit, "agent"))
    await turnEnds(world)
    const dying = agentIn(world.project, world.engine.agents, { owner: DEAD })
    await dying.startTurn()
    const actor = { session: dying.session, gated: true, subagent: false, owner: DEAD }
    await world.engine.agents.startCall({ ...actor, call: world.line("call"), paths: null })
    change(world, edit, "agent")
  },
  commandMoves: (world, { path, to }) =>
    command(world, () => {
      if (!world.files().has(path) || path === to) return
      const [source, target] = [world.project.path(path), world.project.path(to)]
      attempt(() => {
        if (!path.startsWith(`${to}/`)) rmSync(target, { recursive: true, force: true })
        mkdirSync(dirname(target), { recursive: true })
        renameSync(source, target)
      })
    }),
  commandUncovers: (world) =>
    command(world, () => {
      world.project.write({ ".gitignore": "private/\n" })
      change(world, { path: ".env", line: 0, how: "replace" }, "agent")
    }),
  userWritesDuringCommand: (world) =>
    command(world, () => {
      const line = world.line("user")
      world.inDoubt.add(line.trim())
      world.project.write({ [`mine ${line.trim()}`]: line })
    }),
  agentRunsGit: (world, step) => command(world, () => world.git(step.command)),
  turnEnds,

  async keep(world, { file }) {
    const chosen = among((await reviewOf(world)).files, file)
    giveUpMissingLines(world)
    if (chosen) await world.engine.review.keep([selectionOf(chosen)])
  },
  async undoAll(world, { fault }) {
    const selections = (await reviewOf(world)).files.map((file) => selectionOf(file))
    const before = world.linesOnDisk()
    await write(world, fault, () => world.engine.review.undo(selections, { bulk: true }))
    const after = world.linesOnDisk()
    assert.deepEqual(
      [...before].filter((line) => !after.has(line) && !world.inDoubt.has(line)),
      [],
      "Undo took the user's lines",
    )
  },
  async undoHunk(world, { file, hunk, fault }) {
    const chosen = among((await reviewOf(world)).files, file)
    if (chosen)
      await write(world, fault, () => world.engine.review.undo([selectionOf(chosen, [among(chosen.hunks, hunk)])]))
  },
  async redo(world, { which, fault }) {
    const chosen = among((await world.engine.workspace.journal.read()).review.reversals.toReversed(), which)
    if (chosen) await write(world, fault, () => world.engine.review.redo(chosen.id))
  },
  async restore(world, { which, fault }) {
    const chosen = among((await world.engine.workspace.journal.read()).review.checkpoints, which)
    if (!chosen) return
    const plan = await world.engine.review.planRestore(chosen.id)
    await write(world, fault, () => world.engine.review.restore(plan))
  },
}

/** Takes in what a step did that was not Parallax's doing. */
export function noteWhatHappened(world) {
  for (const line of [...world.files().values()].flatMap((text) => text.match(USERS_LINE) ?? [])) world.wanted.add(line)
  const key = statSync(world.project.path("key"), { throwIfNoEntry: false })
  if (key && (key.mode & 0o777) !== 0o600) world.keyWasOpened = true
  if (!existsSync(world.project.path("uploads"))) world.uploadsWasRemoved = true
}
