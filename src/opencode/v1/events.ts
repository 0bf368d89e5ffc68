import { type AgentEvent, CANCELLED, classify, type Failure } from "../../engine/agent-host"
import type { Part } from "../plugin/opencode"
import { endOf, usageOf } from "../plugin/replies"
import type { Event, ModelError, PermissionAsked } from "./api"

const KINDS: Record<string, Failure["kind"]> = {
  ProviderAuthError: "auth",
  ProviderModelNotFoundError: "model",
  MessageOutputLengthError: "cut-off",
}

export function failureOf({ name, data = {} }: ModelError): Failure {
  if (name === "MessageAbortedError") return CANCELLED
  return classify({
    message: data.message ?? name,
    status: data.statusCode,
    body: data.responseBody,
    kind: KINDS[name],
  })
}

/** Null for the many events that are of no interest. */
export function eventOf({ type, properties }: Event): AgentEvent | null {
  switch (type) {
    case "session.created":
      return { type: "created", session: properties.info.id, parent: properties.info.parentID }
    case "session.idle":
      return { type: "idle", session: properties.sessionID ?? "" }
    case "session.error":
      return {
        type: "failed",
        session: properties.sessionID ?? "",
        failure: failureOf(properties.error ?? { name: type }),
      }
    case "session.status": {
      const { sessionID: session, status } = properties
      if (status.type === "busy") return { type: "busy", session }
      if (status.type !== "retry") return null
      const { attempt = 1, next: at = 0, message = "The provider failed." } = status
      return { type: "retry", session, attempt, at, failure: classify({ message }) }
    }
    case "message.updated": {
      const { id, sessionID: session, role, finish, error, time } = properties.info
      if (role !== "assistant") return null
      const end = error ? "failed" : endOf(finish)
      return { type: "step", session, step: { id, usage: usageOf(properties.info), end, endedAt: time.completed } }
    }
    case "message.part.updated":
      return partEvent(properties.part)
    case "message.part.delta":
      return { type: "text-added", session: properties.sessionID, part: properties.partID, text: properties.delta }
    case "permission.asked": {
      const { id, sessionID: session, permission, tool } = properties
      const request = { id, permission, call: tool?.callID ?? "", edits: editsIn(properties) }
      return { type: "permission-asked", session, request }
    }
    case "permission.replied": {
      const { sessionID: session, requestID: id, reply } = properties
      return { type: "permission-answered", session, id, isRejected: reply === "reject" }
    }
    default:
      return null
  }
}

function partEvent(part: Part): AgentEvent | null {
  const { id = "", sessionID: session = "", messageID: step = "", callID: call = "", text = "", state } = part
  if (part.type === "text") return { type: "text", session, step, part: id, text }
  const hasEnded = part.type === "tool" && (state?.status === "completed" || state?.status === "error")
  return hasEnded ? { type: "call-ended", session, call, hasFailed: state.status === "error" } : null
}

/** A patch names several files, and any other edit one. Another plugin's tool may put anything here. */
function editsIn({ metadata }: PermissionAsked) {
  const files = Array.isArray(metadata?.files)
    ? (metadata.files as ({ filePath?: unknown; patch?: unknown } | null)[])
    : [{ filePath: metadata?.filepath, patch: metadata?.diff }]
  return files.flatMap((file) =>
    typeof file?.filePath === "string" && typeof file.patch === "string"
      ? { path: file.filePath, patch: file.patch }
      : [],
  )
}
