import { isAbsolute, looksLikeTestFile, type Place } from "../../shared/place"

export const FILE_FAILED = "The test file ended with an error"

/** node:test reports a file that ran no test, or crashed, as one test that is named after the file. */
export function isFilePlaceholder(title: string, place: Place) {
  if (!/\.[cm]?[jt]sx?$/.test(title)) return false
  if (title.includes(" ")) return place.find(title) !== undefined
  return isAbsolute(title) || looksLikeTestFile(title) || place.find(title) !== undefined
}

/** Node 18, and `describe(__filename)`, make the file the outermost suite. */
export const withoutFile = (path: string[]) =>
  path.length > 1 && isAbsolute(path[0] ?? "") && /\.[cm]?[jt]sx?$/.test(path[0] ?? "") ? path.slice(1) : path
