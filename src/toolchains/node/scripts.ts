import { minimatch } from "minimatch"
import { parse } from "shell-quote"
import type { Check } from "../../protocol/checks"
import { tableOf } from "../shared/manifests"
import { wordsOf } from "../shared/text"

/** Reads a package.json as npm does. Throws when it is not JSON. */
export const parseManifest = (text: string) => tableOf(JSON.parse(text.replace(/^\uFEFF/, "")))

export function scriptsOf(manifest: Record<string, unknown>) {
  const entries = Object.entries(tableOf(manifest.scripts))
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"))
}

/** The words of the script that a check runs, when it is one plain call with nothing for a shell to do. */
export function plainCall(check: Check, manifestText: string): string[] | null {
  try {
    const script = scriptsOf(parseManifest(manifestText)).get(check.args[1] ?? "")
    if (!script || /[$`\n]/.test(script)) return null
    const words = parse(script).map((word) => (typeof word === "object" && "pattern" in word ? word.pattern : word))
    return words.every((word) => typeof word === "string") && !words.includes("--") ? words : null
  } catch {
    return null
  }
}

/** The check's arguments with `extra` passed on to its script. Only npm needs `--`; pnpm would pass that on too. */
export function withScriptArgs(check: Check, extra: string[]) {
  const separator = check.command === "npm" && !check.args.includes("--") ? ["--"] : []
  return [...check.args, ...separator, ...extra]
}

/** The check's arguments, with jest or vitest asked to name every test unless the script chose a reporter. */
export function withVerboseReporter(check: Check, manifestText: string) {
  const [runner, ...words] = plainCall(check, manifestText) ?? []
  if (words.some((word) => /^--(reporters?|json|verbose)\b/.test(word))) return check.args
  if (runner === "jest") return withScriptArgs(check, ["--verbose"])
  if (runner === "vitest") return withScriptArgs(check, ["--reporter=verbose"])
  return check.args
}

/** Whether a script runs, by its name, by a pattern such as `unit:*`, or as the hook of one that does. */
export function isCalled(script: string, words: Set<string>): boolean {
  if (words.has(script)) return true
  const patterns = [...words].filter((word) => /^[\w:-]+[:-]\*+(:[\w*]+)*$/.test(word))
  if (patterns.some((pattern) => minimatch(script, pattern))) return true
  return /^(pre|post)./.test(script) && isCalled(script.replace(/^(pre|post)/, ""), words)
}

/** `concurrently` has `npm:name`, and npm has `t`. */
export function calledIn(command: string) {
  const prefixed = wordsOf(command).flatMap((word) => /^(?:npm|pnpm|yarn):(.*)/.exec(word)?.[1] ?? [])
  return /\bnpm t\b/.test(command) ? [...prefixed, "test"] : prefixed
}
