import { ParallaxError } from "../../base/errors"

const SEPARATOR = process.platform === "win32" ? /[\\/]/ : "/"

export function checkPath(path: string) {
  if (path.includes("\0") || path.split(SEPARATOR).some((name) => ["", ".", ".."].includes(name))) {
    throw new ParallaxError(
      `${JSON.stringify(path)} is not a path inside the workspace. Give it relative to the root.`,
      "INVALID_INPUT",
    )
  }
}

/** Parallax's and git's own files, which no snapshot holds. */
export const isPrivate = (path: string) => /(^|\/)(\.parallax\/|\.git(\/|$))/.test(path)

/** `a/b/c` gives `a` and `a/b`. */
export const foldersAbove = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))
