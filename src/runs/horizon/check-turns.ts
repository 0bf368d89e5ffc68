// The checks of a project and of its working copies run side by side, until two are seen to clash over a port, a
// database or the like. From then on they take turns.
import { randomUUID } from "node:crypto"
import { appendFile, mkdir, readdir, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { ParallaxError } from "../../base/errors"
import { exists, readText } from "../../base/files/files"
import { digest } from "../../base/hash"
import { withLock } from "../../base/log/lock"
import { isAlive, thisProcess } from "../../base/process/owner"
import { hasOnlyOldFailures } from "../../core/journal/changes"
import type { Workspace } from "../../core/journal/workspace"
import { whenAborted } from "../job"

const WAIT_STEP_MS = 100
const LONGEST_WAIT_MINUTES = 24 * 60
/** A running check's root, its process's id and start, and a random part. The file grows when another runs beside it. */
const TICKET = /^([0-9a-f]+)_(\d+)_([^_]*)_[\w-]+$/
const [OPEN, CLASHED] = ["open", "clashed"]

export const turnsFolderOf = ({ paths }: Workspace) => paths.copy?.turns ?? join(paths.own, "check-turns")

export async function openTurns(origin: Workspace) {
  await mkdir(turnsFolderOf(origin), { recursive: true, mode: 0o700 })
  await writeFile(join(turnsFolderOf(origin), OPEN), "")
}

/** With no plan at work, the project's own checks need no turn. */
export const closeTurns = (origin: Workspace) => rm(join(turnsFolderOf(origin), OPEN), { force: true })

export const forgetClashes = (origin: Workspace) => rm(join(turnsFolderOf(origin), CLASHED), { force: true })

interface Turn {
  /** Asking twice under one id runs once, so a second run gets another. */
  request: string
  /** Nothing runs beside it, so that no other copy's server can answer for its own. */
  isAlone?: boolean
  signal?: AbortSignal
}

/** Runs `check`. If it did not pass while another ran beside it, it runs again alone, and that counts. */
export async function inTurn<T>(workspace: Workspace, turn: Turn, check: (request: string) => Promise<T>): Promise<T> {
  const { request } = turn
  const folder = turnsFolderOf(workspace)
  if (!(await exists(join(folder, OPEN)))) return check(request)
  const first = await withTicket(workspace, turn, () => check(request))
  const receipt = first.hadCompany && !turn.signal?.aborted && (await receiptFor(workspace, request))
  if (!receipt || (receipt.verdict !== "fail" && !receipt.timedOut)) return first.result

  const { change, session } = receipt
  const wasSetback = receipt.verdict === "fail" && receipt.source !== "person" && !hasOnlyOldFailures(receipt)
  if (wasSetback)
    await workspace.journal.transact((draft) => draft.append({ type: "setback-withdrawn", change, session }))
  const again = `${request}-alone`
  const { result } = await withTicket(workspace, { ...turn, isAlone: true }, () => check(again))
  if ((await receiptFor(workspace, again))?.verdict === "pass") await writeFile(join(folder, CLASHED), "")
  return result
}

const receiptFor = async ({ journal }: Workspace, request: string) =>
  (await journal.read()).changes.flatMap(({ receipts }) => receipts).find((one) => one.request === request)

async function withTicket<T>(workspace: Workspace, { isAlone = false, signal }: Turn, work: () => Promise<T>) {
  const folder = turnsFolderOf(workspace)
  const { pid, started } = thisProcess()
  const root = digest(workspace.root)
  const ticket = join(folder, [root, pid, started ?? "", randomUUID()].join("_"))
  let hasBegun = false

  /** One that runs alone keeps the lock, so that no other begins. */
  async function enter() {
    const mustWait = isAlone || (await exists(join(folder, CLASHED)))
    while (mustWait && !signal?.aborted && (await ticketsOfOthers(folder, root)).length > 0) await sleep(WAIT_STEP_MS)
    if (signal?.aborted) return null
    hasBegun = true
    const others = await ticketsOfOthers(folder, root)
    await writeFile(ticket, others.length > 0 ? "+" : "")
    // With `r+`, a ticket that has just been withdrawn is not made again.
    for (const other of others) await appendFile(other, "+", { flag: "r+" }).catch(() => {})
    const running = run()
    if (mustWait) await running.catch(() => {})
    return { running }
  }
  async function run() {
    try {
      return { result: await work(), hadCompany: Boolean(await readText(ticket)) }
    } finally {
      await rm(ticket, { force: true })
    }
  }

  const entering = withLock(join(folder, "gate"), enter, { waitMinutes: LONGEST_WAIT_MINUTES })
  const cancelled = signal && whenAborted(signal).then(() => (hasBegun ? entering : null))
  const entered = await Promise.race([entering, cancelled ?? entering])
  if (!entered) throw new ParallaxError("The check was cancelled before it began.")
  return entered.running
}

/** Two checks of one root wait for each other anyway. */
async function ticketsOfOthers(folder: string, own: string) {
  const tickets: string[] = []
  for (const name of await readdir(folder)) {
    const [, root, pid, started] = TICKET.exec(name) ?? []
    if (!root) continue
    if (!isAlive({ pid: Number(pid), started: started || null })) await rm(join(folder, name), { force: true })
    else if (root !== own) tickets.push(join(folder, name))
  }
  return tickets
}
