import type { Readable } from "node:stream"
import { StringDecoder } from "node:string_decoder"
import { setImmediate as nextTurn } from "node:timers/promises"
import { execa } from "execa"
import { isNetworkPath } from "./network-drive"
import { startWatchdog } from "./watchdog"

export type Ending =
  | { kind: "exit"; code: number }
  | { kind: "signal"; signal: string }
  | { kind: "timeout" | "cancel" }
  | { kind: "not-started"; reason: string }

interface Options {
  cwd: string
  env: NodeJS.ProcessEnv
  timeoutMs: number
  signal?: AbortSignal
  /** Gets whole lines, so that the two streams do not cut into each other. The process waits while it works. */
  onText: (text: string) => Promise<void>
  /** Called for any output, also a part of a line. */
  onSound?: () => void
  /** Where to cut a line that is too long to wait for. By default, at the end of what has come. */
  safeLength?: (text: string) => number
}

type Listener = Pick<Options, "onText" | "onSound" | "safeLength">

const LONGEST_LINE = 65_536
/** How long to read on once the processes are gone, in case one that escaped holds the pipes open. */
const DRAIN_MS = 2000
/** What the pipes still hold comes in a few pieces. Each buys a busy machine more time: the end matters most. */
const DRAIN_PIECES = 16

async function readLines(stream: Readable, { onText, onSound, safeLength = (text) => text.length }: Listener) {
  const decoder = new StringDecoder("utf8")
  let pending = ""
  try {
    for await (const chunk of stream) {
      onSound?.()
      pending += decoder.write(chunk as Buffer)
      const end =
        pending.length > LONGEST_LINE && !pending.includes("\n") ? safeLength(pending) : pending.lastIndexOf("\n") + 1
      const lines = pending.slice(0, end)
      pending = pending.slice(end)
      for (let start = 0; start < lines.length;) {
        const stop = lines.indexOf("\n", start + LONGEST_LINE) + 1 || lines.length
        await onText(lines.slice(start, stop))
        await nextTurn()
        start = stop
      }
    }
  } catch {
    // The stream was closed from our side, or never opened. How the process ended says the rest.
  }
  pending += decoder.end()
  if (pending) await onText(`${pending}\n`)
}

function readOutput(streams: Readable[], { onText, ...listener }: Listener) {
  let deadline: NodeJS.Timeout | undefined
  let drained = 0
  async function deliver(text: string) {
    await onText(text)
    if (deadline && drained++ < DRAIN_PIECES) deadline.refresh()
  }
  const reading = Promise.all(streams.map((stream) => readLines(stream, { ...listener, onText: deliver })))
  return {
    async drain() {
      deadline = setTimeout(() => streams.forEach((stream) => stream.destroy()), DRAIN_MS)
      await reading
      clearTimeout(deadline)
    },
  }
}

/** Runs a program with no shell and no input, and leaves none of its processes behind. */
export async function supervise(program: string, args: string[], options: Options): Promise<Ending> {
  const { cwd, env, timeoutMs, signal } = options
  if (signal?.aborted) return { kind: "cancel" }
  // cmd.exe would run the script in the Windows folder instead.
  if (isNetworkPath(cwd) && /\.(cmd|bat)$/i.test(program)) {
    const reason = `${program} cannot run in the network folder ${cwd}. Map that share to a drive letter.`
    return { kind: "not-started", reason }
  }
  const watchdog = startWatchdog()
  let child
  try {
    child = execa(program, args, {
      cwd,
      env: { ...env, ...watchdog.env },
      extendEnv: false,
      stdin: "ignore",
      buffer: false,
      reject: false,
      cleanup: false,
      detached: process.platform !== "win32",
    })
  } catch (error) {
    await watchdog.endAll(false)
    throw error
  }
  const { pid, stdout, stderr } = child
  if (pid !== undefined) watchdog.watch(pid)
  const output = readOutput([stdout, stderr], options)

  const { promise: ended, end } = firstEnding()
  const cancel = () => end({ kind: "cancel" })
  const limit = setTimeout(() => end({ kind: "timeout" }), timeoutMs)
  signal?.addEventListener("abort", cancel)
  // execa's own promise waits for the pipes, which a background process can hold open for ever.
  child.once("exit", (code, signal) =>
    end(code === null ? { kind: "signal", signal: signal ?? "a signal" } : { kind: "exit", code }),
  )
  if (pid === undefined) {
    const { originalMessage } = await child
    end({ kind: "not-started", reason: `${program} could not be started (${originalMessage}). Check that it runs.` })
  }

  const ending = await ended
  clearTimeout(limit)
  signal?.removeEventListener("abort", cancel)
  await watchdog.endAll(ending.kind === "timeout" || ending.kind === "cancel")
  await output.drain()
  return ending
}

function firstEnding() {
  let end: (ending: Ending) => void = () => {}
  const promise = new Promise<Ending>((resolve) => (end = resolve))
  return { promise, end }
}
