import { messageOf } from "../base/errors"
import { firstLine } from "../base/words"
import { secretHider } from "../core/checks/secrets"
import type { Pause } from "../protocol/horizon"
import type { AgentHost, Failure } from "./agent-host"

export const CANCELLED: Failure = { kind: "cancelled", message: "The user cancelled it." }
export const REJECTED: Failure = { kind: "permission", message: "The user rejected a permission." }

const QUOTA = /quota|billing|credit|insufficient.(funds|balance)|usage.limit|payment/i
const RATE_LIMIT = /rate.?limit|too many requests/i
const PER_MINUTE = /per.?min/i
const PER_DAY = /per.?day|daily/i
/** As in "retry in 278ms", "try again in 1m4.77s" and "retry after 20 seconds". */
const STATED_WAIT = /(?:retry|try again) (?:in|after) (?:(\d+)m(?=\d))?(\d+(?:\.\d+)?) ?(ms|s|seconds?)\b/i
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

/** A limit by the minute often speaks of quota and billing too, so the wait that it names counts for more. */
function waitFor(words: string) {
  if (PER_DAY.test(words)) return undefined
  const [, minutes = 0, amount, unit] = STATED_WAIT.exec(words) ?? []
  if (amount === undefined) return PER_MINUTE.test(words) || !QUOTA.test(words) ? USUAL_WAIT_MS : undefined
  const wait = Math.ceil(Number(minutes) * 60_000 + Number(amount) * (unit === "ms" ? 1 : 1000))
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
