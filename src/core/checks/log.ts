import { mkdir, open } from "node:fs/promises"
import { dirname } from "node:path"

// @cutoff bytes: A check's log. Only its last 8 MB are kept beyond that. The verdict is read from all of the output
const HEAD_CHARS = 24 * 2 ** 20
const TAIL_CHARS = 8 * 2 ** 20

/** Appends a run's output to a file. Past the cap it keeps the end. A log that cannot be written costs only itself. */
export async function openLog(path: string | undefined, header: string) {
  const file = await openForAppend(path)
  const tail: string[] = []
  let written = 0
  let held = 0
  let dropped = 0
  let queue: Promise<unknown> = Promise.resolve()
  const append = (text: string) => (queue = queue.then(() => file?.appendFile(text)).catch(() => {}))

  await append(`${header}\n`)
  return {
    async write(text: string) {
      if (!file) return
      if (written < HEAD_CHARS) {
        written += text.length
        await append(text)
        return
      }
      tail.push(text)
      held += text.length
      while (held > TAIL_CHARS) {
        const oldest = tail.shift()?.length ?? held
        held -= oldest
        dropped += oldest
      }
    },
    async close(footer: string) {
      if (dropped > 0) await append(`[… ${dropped} characters left out …]\n`)
      await append(`${tail.join("")}${footer}\n`)
      await file?.close().catch(() => {})
    },
  }
}

async function openForAppend(path: string | undefined) {
  if (!path) return null
  try {
    await mkdir(dirname(path), { recursive: true })
    return await open(path, "a")
  } catch {
    return null
  }
}
