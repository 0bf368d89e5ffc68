import { uniq } from "es-toolkit"

const TOKEN = /[\p{L}\p{M}\p{N}_@$+~./\\-]+/gu
const ASCII_TOKEN = /[\w@$+~./\\-]+/g
/** With the brackets of route folders, such as `app/(shop)/[id]/page.tsx`. */
const ROUTE = /(?:[\w@$+~.-]+\/)+(?:[\w@$+~./-]|\[{1,2}[\w.-]+\]{1,2}|\([\w.-]+\))+/g
const QUOTED = /`([^`\n]{1,300})`|"([^"\n]{1,300})"/g
const LONGEST_PATH = 400

/** The words of a text that may be paths, with forward slashes. Whether they exist is for the caller to find out. */
export function pathsIn(text: string): string[] {
  const chunks = text.split(/\s+/).filter((chunk) => chunk.length <= LONGEST_PATH)
  // Chinese and Japanese put no space around a path.
  const tokens = chunks.flatMap((chunk) => [TOKEN, ASCII_TOKEN, ROUTE].flatMap((form) => chunk.match(form) ?? []))
  const quoted = [...text.matchAll(QUOTED)].map((match) => match[1] ?? match[2] ?? "")
  const paths = [...tokens, ...quoted].map((token) => token.replaceAll("\\", "/").replace(/^\.\/|[.-]+$/g, ""))
  return uniq(paths.filter((path) => /\.\p{L}|.\/.|^[A-Z]\w*file$/u.test(path)))
}

/** The file that `mention` is, or else those whose path ends with it. */
export const filesCalled = (mention: string, files: string[]) =>
  files.includes(mention) ? [mention] : files.filter((file) => file.endsWith(`/${mention}`))
