import { isAbsolute, Place } from "../../shared/place"
import { failAt, Tally } from "../../shared/tally"
import { position } from "../../shared/text"
import type { Output } from "../../running"
import { jsFrames } from "./frames"
import { jest } from "./jest"
import { mocha } from "./mocha"
import { nodeSpec } from "./node-spec"
import { tap } from "./tap"
import { vitest } from "./vitest"

const ESLINT = /^ +(\d{1,9}):\d{1,9} +error +(\S.*)$/s
const JS_ERROR = /^\w*(?:Error|Exception)\b/
const PNPM_START = /^(\S+) ([\w:.-]+)\$ /
const OTHER_STARTS = [
  /^(\[\d{1,2}\])(?= |$)/,
  /^([^\s:]+:\S+) cache (?:miss|hit|bypass)/,
  /^(\[\S+\]:) Process started/,
]

/** Node ends a crash with its version. It begins with the place of the throw, above the source and a caret. */
function readCrash(tally: Tally, place: Place, recent: string[]) {
  const caret = recent.findLastIndex((line) => /^ *\^+$/.test(line))
  const lines = recent.slice(caret + 1)
  const thrown = caret < 2 ? [] : position(recent[caret - 2] ?? "")
  const message = lines.find((line) => JS_ERROR.test(line)) ?? lines.find(Boolean) ?? "Node crashed"
  tally.fail(undefined, message, place.blame([...thrown, ...jsFrames(lines)]))
}

export const output: Output = {
  readers: [
    { read: tap, looseness: 0 },
    { read: vitest, looseness: 3 },
    { read: jest, looseness: 3 },
    { read: nodeSpec, looseness: 3 },
    { read: mocha, looseness: 5 },
  ],
  errorLines: [/^(\S.*)\((\d{1,9}),\d{1,9}\): error (TS\d+: .*)$/s, /^(\S.*):(\d{1,9}):\d{1,9} - error (TS\d+: .*)$/s],
  readErrors(tally, place) {
    let linted: string | undefined
    return (text, recent) => {
      if (/^Node\.js v\d+\.\d+\.\d+$/.test(text)) readCrash(tally, place, recent.splice(0))
      if (!text.startsWith(" ")) linted = isAbsolute(text) ? text : undefined
      const [, line, problem] = (linted && ESLINT.exec(text)) || []
      if (problem) failAt(tally, place, { file: linted, line: Number(line) }, problem.replace(/ {2,}/g, " "))
    }
  },
  failure: /^[ \t]*(not ok |[✖✗×✕●] |\d+ failing)|error TS\d+/,
  noise: [
    /^npm (warn|WARN|notice)\b|^> \S[^\s@]*@\S* \S+|^> (verify|test|typecheck|check|lint|build)$/,
    /^npm (error|ERR!)( *$| (code \d|code ELIFECYCLE|errno|path|workspace|location|command|Lifecycle|A complete log)| {2,}\S+\.log)/,
    /^\s*ELIFECYCLE\s|^yarn run v|^info Visit https:|^error Command failed with exit code|^error: script ".*" exited/,
    /^warning \S*package\.json: No license field/,
    /^\s.*[(\s]node:[\w/]+:\d+:\d+\)?$|^\s+(at|❯) .*node_modules[\\/].*[^{]$/,
  ],
  foreignPaths: /^(node:|internal\/)/,
  /** pnpm, concurrently, turbo and yarn. */
  startsStream(text) {
    const pnpm = PNPM_START.exec(text)
    if (pnpm) return { prefix: `${pnpm[1]} ${pnpm[2]}:`, dir: pnpm[1], rest: `> ${text.slice(pnpm[0].length)}` }
    const prefix = OTHER_STARTS.map((start) => start.exec(text)?.[1]).find(Boolean)
    return prefix ? { prefix, rest: text.slice(prefix.length + 1) } : undefined
  },
  entersFolder: (text) => /^> \S[^\s@]*@\S* \S+ (.+)$/.exec(text)?.[1],
  // Other runtimes begin a frame with `at` too, but have no space before its bracket.
  junit: { frames: (lines) => jsFrames(lines.filter((line) => !line.endsWith(")") || line.includes(" ("))) },
}
