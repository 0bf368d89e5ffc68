import { uniq } from "es-toolkit"
import { minimatch } from "minimatch"
import type { Config } from "../../protocol/config"
import { fileKind } from "../../toolchains/file-kinds"

const OPTIONS = { dot: true, matchBase: true, nocomment: true, nonegate: true, nocase: process.platform !== "linux" }

/** `src/auth/`, `./src/auth/**` and `/src/auth/**` all mean the same folder. */
const normalise = (pattern: string) =>
  pattern
    .normalize()
    .replaceAll("\\", "/")
    .replace(/^\.?\//, "")
    .replace(/\/$/, "/**")

/** To parallax-opencode, and to whoever has a folder named `[id]`, only `*` and `?` are special. */
const readings = (pattern: string) => uniq([pattern, pattern.replace(/[[\]()]/g, "\\$&")])

/** By relative path or by base name. */
export const matchesAny = (path: string, patterns: string[]) =>
  patterns
    .flatMap((pattern) => readings(normalise(pattern)))
    .some((pattern) => minimatch(path.normalize(), pattern, OPTIONS))

export const isHighRisk = (path: string, config: Config) => matchesAny(path, config.highRiskPatterns)

const isTrivial = (path: string, config: Config) =>
  matchesAny(path, config.trivialPatterns) && !isHighRisk(path, config)

/** A change of only such files is neither checked by itself nor scored. */
export const isMinor = (path: string, config: Config) =>
  !isHighRisk(path, config) && (["docs", "output"].includes(fileKind(path)) || isTrivial(path, config))

export function needsPreflight(path: string, config: Config) {
  if (config.strictness === "relaxed") return false
  return config.strictness === "strict" ? !isTrivial(path, config) : isHighRisk(path, config)
}
