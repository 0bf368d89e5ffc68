import { secretHider } from "../../core/checks/secrets"
import type { ChildFailure } from "../../protocol/children"
import type { Message, ModelError, ModelRef, SessionStatus } from "./opencode"

export type Fault = Omit<ChildFailure, "retried">

const QUOTA = /quota|billing|credit|insufficient.(funds|balance)|usage.limit|payment/i
const MAX_MESSAGE = 500

/** Some providers echo the key that they refused. */
const tidy = (message: string) =>
  secretHider(process.env)(message)
    .slice(0, 4 * MAX_MESSAGE)
    .replace(/\b(sk|pk|key|AIza)[-_]?[\w*-]{16,}|\b(?=[A-Za-z_]*\d)\w{28,}/g, "[key]")
    .trim()
    .slice(0, MAX_MESSAGE)

export function faultOfError({ name, data = {} }: ModelError): Fault {
  const { statusCode = 0, responseBody = "" } = data
  const message = tidy(`${statusCode ? `HTTP ${statusCode}: ` : ""}${data.message?.split("\n", 1)[0] ?? name}`)
  if (name === "MessageAbortedError") return { kind: "cancelled", message: "The session was interrupted." }
  if (name === "MessageOutputLengthError") return { kind: "cut-off", message }
  if (statusCode === 402 || QUOTA.test(message + responseBody)) return { kind: "quota", message }
  if (name === "ProviderAuthError" || statusCode === 401 || statusCode === 403) return { kind: "auth", message }
  if (statusCode === 404 || /(model|agent).{0,20}not.?found/i.test(name + message)) return { kind: "model", message }
  return { kind: "provider", message }
}

/** Null when OpenCode's wait for another attempt is worth sitting out. */
export function faultOfRetry(status: SessionStatus, retries: number, deadline: number): Fault | null {
  const { attempt = 1, next = 0 } = status
  const message = tidy(status.message ?? "The provider failed.")
  const isLongWait = next > deadline
  if (isLongWait && next > Date.now() + 60_000)
    return { kind: "quota", message: `${message} (try again after ${new Date(next).toISOString()})` }
  if (QUOTA.test(message)) return { kind: "quota", message }
  return isLongWait || attempt > retries ? { kind: "provider", message } : null
}

export const textOf = ({ parts }: Message) =>
  parts
    .flatMap(({ type, text, synthetic }) => (type === "text" && !synthetic ? [text ?? ""] : []))
    .join("\n")
    .trim()

/** OpenCode reports no error for most of these. */
export function faultOfReply(reply: Message, asked: ModelRef | undefined): Fault | null {
  const { error, finish, providerID, modelID } = reply.info
  if (error) return faultOfError(error)
  if (asked && modelID && (providerID !== asked.providerID || modelID !== asked.modelID))
    return { kind: "wrong-model", message: `${providerID}/${modelID} answered in its place.` }
  if (finish === "tool-calls") return { kind: "permission", message: "A permission that it asked for was refused." }
  if (finish !== "stop") return { kind: "cut-off", message: `The reply was cut off (${finish ?? "no reason given"}).` }
  return textOf(reply) ? null : { kind: "empty", message: "The reply had no text." }
}
