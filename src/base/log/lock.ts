// A lock is a folder. Whoever wants it puts a ticket there that names its process, and holds it if that is the only
// ticket. Each ticket has a name of its own, so clearing a dead holder's can never remove a living one's.
import { randomUUID } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmdirSync } from "node:fs"
import { lstat, rm, utimes } from "node:fs/promises"
import { hostname } from "node:os"
import { basename, dirname, join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { hasCode, ParallaxError } from "../errors"
import { unlessMissing } from "../files/files"
import { whenReleased } from "../files/retry"
import { digest } from "../hash"
import { isAlive, thisProcess } from "../process/owner"
import type { ProcessId } from "../process/process-id"
import { count } from "../words"

/** A holder in another container or on another machine cannot be looked up, so it shows life by touching its ticket. */
const TOUCH_MS = 1000
const SILENCE_MS = 20_000
const RETRY_MS = { first: 5, most: 50 }
/** Its scope, the holder's id and start, and a random part. */
const TICKET = /^([0-9a-f]{8})_(\d+)_([^_]*)_[0-9a-f]{8}$/

export interface HeldLock {
  /** A folder that goes when the lock does. So a file that is renamed out of it moves only while the lock is held. */
  folder: string
  /** False once the lock was deleted, or taken by a process that could not tell that this one lives. */
  isHeld(): boolean
}

/** Each step of taking a free lock is over sooner than a trip through the thread pool would be. */
const now = <T>(step: () => T) => new Promise<T>((resolve) => resolve(step()))

const queues = new Map<string, Promise<unknown>>()

/**
 * Runs `work` while no other caller, in any process, holds the lock named by `file`. Its folder must exist.
 * A dead holder's lock is taken at once, and a stalled one is waited for.
 */
export function withLock<T>(file: string, work: (lock: HeldLock) => Promise<T>, { waitMinutes = 1 } = {}): Promise<T> {
  async function run() {
    const ticket = await acquire(file, waitMinutes)
    const touching = setInterval(() => void utimes(ticket, new Date(), new Date()).catch(() => {}), TOUCH_MS).unref()
    try {
      return await work({ folder: ticket, isHeld: () => existsSync(ticket) })
    } finally {
      clearInterval(touching)
      await withdraw(ticket)
    }
  }
  const result = (queues.get(file) ?? Promise.resolve()).then(run, run)
  queues.set(file, result)
  return result
}

/** Whether anybody holds the lock or is about to, dead or alive. */
export const isLocked = (file: string) => existsSync(`${file}.lock`)

async function acquire(file: string, waitMinutes: number) {
  const lock = `${file}.lock`
  let rivals: string[] = []
  for (let waited = 0; waited < waitMinutes * 60_000;) {
    const ticket = newTicket(lock)
    rivals = (await makeFolder(lock)) ? [] : await clearAbandoned(lock)
    if (rivals.length === 0 && (await enter(ticket))) return ticket
    const delay = Math.min(RETRY_MS.first + waited / 2, RETRY_MS.most) * (1 + Math.random() / 2)
    await sleep(delay)
    waited += delay
  }
  const holder = rivals[0] && ownerOf(rivals[0])
  throw new ParallaxError(
    `Another Parallax process${holder ? ` (id ${holder.pid})` : ""} has held ${file} for over ` +
      `${count(waitMinutes, "minute")}. Try again, or resume or end that process.`,
    "TIMEOUT",
  )
}

/** False if it is there. Windows refuses a folder that is being removed as if it were not allowed. */
async function makeFolder(folder: string) {
  try {
    await whenReleased(() => now(() => mkdirSync(folder)))
    return true
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false
    throw error
  }
}

/** Of two that enter at once, at least one sees the other and steps back. */
async function enter(ticket: string) {
  if (!(await unlessMissing(makeFolder(ticket)))) return false
  let isAlone = false
  try {
    const tickets = await ticketsIn(dirname(ticket))
    isAlone = tickets.length === 1 && tickets[0] === ticket
    return isAlone
  } finally {
    if (!isAlone) await withdraw(ticket)
  }
}

async function withdraw(ticket: string) {
  try {
    await now(() => rmdirSync(ticket)).catch(() => remove(ticket))
  } catch {
    // The disk is read-only for now, perhaps. Others would wait for as long as this process lives.
    setTimeout(() => void withdraw(ticket), TOUCH_MS).unref()
  }
  // This fails where the next ticket is in already.
  await now(() => rmdirSync(dirname(ticket))).catch(() => {})
}

/** Returns the tickets that remain. */
async function clearAbandoned(lock: string) {
  // A clone can bring a link by that name, and what lies behind it is not ours to clear.
  const stats = await unlessMissing(whenReleased(() => lstat(lock)))
  if (stats && !stats.isDirectory()) {
    throw new ParallaxError(`${lock} is a link or a file, where Parallax keeps a lock. Remove it.`, "UNAVAILABLE")
  }
  const living: string[] = []
  for (const ticket of await ticketsIn(lock)) {
    if (await isAbandoned(ticket)) await remove(ticket)
    else living.push(ticket)
  }
  return living
}

async function isAbandoned(ticket: string) {
  const owner = ownerOf(ticket)
  if (owner) return !isAlive(owner)
  const stats = await unlessMissing(whenReleased(() => lstat(ticket)))
  return !stats || Math.abs(Date.now() - stats.mtimeMs) > SILENCE_MS
}

const remove = (ticket: string) => whenReleased(() => rm(ticket, { recursive: true, force: true }))

async function ticketsIn(lock: string) {
  const names = await unlessMissing(whenReleased(() => now(() => readdirSync(lock))))
  return (names ?? []).filter((name) => TICKET.test(name)).map((name) => join(lock, name))
}

function newTicket(lock: string) {
  const { pid, started } = thisProcess()
  return join(lock, [scopeOf(lock), pid, started ?? "", randomUUID().slice(0, 8)].join("_"))
}

/** Null where the ticket's process id means nothing here. */
function ownerOf(ticket: string): ProcessId | null {
  const [, scope, pid, started] = TICKET.exec(basename(ticket)) ?? []
  return scope === scopeOf(dirname(ticket)) ? { pid: Number(pid), started: started || null } : null
}

let machine: string | undefined

/** The path is part of it, since a ticket that was moved or copied with its folder will never be withdrawn. */
function scopeOf(lock: string) {
  machine ??= `${hostname()} ${processNamespace()}`
  return digest([machine, join(lock)], 8)
}

function processNamespace() {
  try {
    return readlinkSync("/proc/self/ns/pid")
  } catch {
    return ""
  }
}
