import { sumBy } from "es-toolkit"
import { messageOf } from "../base/errors"
import { firstLine } from "../base/words"
import { secretHider } from "../core/checks/secrets"
import type { Pause } from "../protocol/horizon"
import type { AgentHost, Failure } from "./agent-host"

export const CANCELLED: Failure = { kind: "cancelled", message: "The user cancelled it." }
export const REJECTED: Failure = { kind: "permission", message: "The user rejected a permission." }

const QUOTA = /quota|billing|credit|insufficient.(funds|balance)|usage.limit|payment/i
const RATE_LIMIT = /rate.?limit|too many (requests|tokens, please wait)|throttled|per (second|minute) limit/i
/** Limits that lift within a minute. The last two are Alibaba's and Google's, which name no period. */
const SHORT_LIMIT = /per.?(min|sec)|\b[RT]PM\b|(?<!free )allocated quota exceeded|resource has been exhausted/i
const LONG_LIMIT = /(per|by).?(hour|day|week|month)|daily|weekly|monthly|\b[RT]PD\b/i
/** One request is over the limit for a whole minute. */
const NEVER_FITS = /request too large/i
/** As in "retry in 278ms", "try again in 1h2m4.77s", "wait 20 seconds" and Google's `"retryDelay": "34s"`. */
const STATED_WAIT =
  /(?:(?:retry|try again|resets?) (?:in|after) |wait (?:for )?|retryDelay\W{1,8})((?:\d[\d.]{0,20} ?(?:ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hours?|days?)(?![a-z]) ?){1,4})/i
const UNIT_MS: Record<string, number> = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const USUAL_WAIT_MS = 20_000
const LONGEST_WAIT_MS = 120_000
const MAX_MESSAGE = 500

/** Some providers echo the key that they refused. */
const withoutKeys = (message: string) =>
  secretHider(process.env)(message)
    .slice(0, 4 * MAX_MESSAGE)
    .replace(/\b(sk|pk|key|AIza)[-_]?[\w*-]{16,}|\b(?=[A-Za-z_]*\d)\w{28,}/g, "[key]")
    .trim()
    .slice(0, MAX_MESSAGE)

interface ProviderError {
  message: string
  status?: number
  body?: string
  /** What the agent program takes it for. */
  kind?: Failure["kind"]
}

/** Says what a provider's error means, in a message that is safe to store. */
export function classify({ message: whole, status = 0, body = "", kind }: ProviderError): Failure {
  const message = withoutKeys(`${status ? `HTTP ${status}: ` : ""}${firstLine(whole)}`)
  const words = `${whole}\n${body}`
  if (status === 402) return { kind: "quota", message }
  if (status === 429 || QUOTA.test(words) || RATE_LIMIT.test(whole))
    return { kind: "quota", message, retryInMs: waitFor(words) }
  if (kind) return { kind, message }
  if (status === 401 || status === 403) return { kind: "auth", message }
  if (status === 404 || /(model|agent).{0,20}not.?found/i.test(message)) return { kind: "model", message }
  return { kind: "provider", message }
}

function statedWait(words: string) {
  const parts = [...(STATED_WAIT.exec(words)?.[1]?.toLowerCase() ?? "").matchAll(/([\d.]+) ?(ms|mil|[smhd])/g)]
  const total = sumBy(parts, ([, amount = "", unit = ""]) => parseFloat(amount) * (UNIT_MS[unit] ?? 0))
  return parts.length > 0 ? Math.ceil(total) : undefined
}

/** A limit by the minute often speaks of quota and billing too, so the wait that it names counts for more. */
function waitFor(words: string) {
  if (LONG_LIMIT.test(words) || NEVER_FITS.test(words)) return undefined
  const wait = statedWait(words)
  if (wait === undefined) return SHORT_LIMIT.test(words) || !QUOTA.test(words) ? USUAL_WAIT_MS : undefined
  return wait <= LONGEST_WAIT_MS ? wait : undefined
}

/** The pause that a failure of `who` leads to. Only a person lifts it. */
export function pauseFor({ kind, message }: Failure, who = "The agent"): Pause {
  const at = Date.now()
  if (kind === "cancelled" || kind === "permission") return { kind, reason: message, at }
  return { kind: kind === "quota" || kind === "budget" ? kind : "error", reason: `${who} stopped. ${message}`, at }
}

/** For work that nobody waits for. */
export function tellError(host: AgentHost, error: unknown): undefined {
  host.tell(`Parallax: ${messageOf(error)}`, "error")
}
