/** On Windows the real path of a mapped drive is `\\server\share`, and cmd.exe refuses to work in such a folder. */
import { realpath } from "node:fs/promises"
import { win32 } from "node:path"

/** Shares are mapped from the end, and asking about one that is not connected is slow. */
const LETTERS = [..."ZYXWVUTSRQPONMLKJIHGFEDBA"]
let lastFound = "Z"

export const isNetworkPath = (path: string) => process.platform === "win32" && path.startsWith("\\\\")

/** The same folder by a drive letter, if it needs one and has one. */
export async function byDriveLetter(folder: string) {
  if (!isNetworkPath(folder)) return folder
  for (const letter of new Set([lastFound, ...LETTERS])) {
    const share = await realpath(`${letter}:\\`).catch(() => null)
    const rest = share === null ? ".." : win32.relative(share, folder)
    if (rest.split("\\")[0] === ".." || win32.isAbsolute(rest)) continue
    lastFound = letter
    return win32.join(`${letter}:\\`, rest)
  }
  return folder
}
