const words = (list: string) => list.split(", ").map((word) => word.replaceAll(" ", "[ -]?"))

// Each counts once. A trailing `\w*` takes longer forms, and every word takes its plural.
const SIGNALS: [points: number, patterns: string[]][] = [
  [3, words("backpressure, microservice, oauth\\w*, race, replicat\\w*, shard\\w*, sqli, ssrf, xss")],
  [
    2,
    words(
      "api, architectur\\w*, async\\w*, auth(?:[nz]|enticat\\w*|ori[sz]\\w*)?, circuit break\\w*, complex, concurren\\w*, cross cut\\w*, csp, data flow, database, denormali[sz]\\w*, distributed, encrypt\\w*, grpc, integration, kubernetes, lock(?:ing)?, middleware, migrat\\w*, orchestrat\\w*, parallel\\w*, permission, rate limit\\w*, thread\\w*, transaction\\w*, websocket",
    ),
  ],
  [
    1,
    words(
      "audit, cach(?:e|ed|ing), callback, component, config\\w*, container, cors, dependenc(?:y|ies), deploy\\w*, docker, edge case, env, event, fallback, handling, http, index, interface, legacy, milestone, module, monolith, multiple, network, normali[sz]\\w*, phase, pipeline, plugin, promise, protocol, quer(?:y|ies), queue, refactor\\w*, rest, retr(?:y|ies), role, rpc, schema, service, session, state, store, stream\\w*, timeout, token, worker",
    ),
  ],
]

/** What can lose data, money or control is never trivial, however few words it takes. */
const HAZARDS = [
  /\b(drop|truncat|delet|remov|purg|wip|eras|renam)\w*\b[^.\n]{0,60}\b(table|column|database|db|schema|bucket|backup|account|record|row|data)s?\b/i,
  /\b(table|column|database|bucket)s?\b[^.\n]{0,60}\b(dropped|truncated|deleted|removed|wiped)\b/i,
  /\b(auth[nz]?|authenticat\w*|authori[sz]\w*|log[ -]?in|sign[ -]?in|sso|jwt|password|credential|secret|access control)s?\b/i,
  /\b(payment|billing|refund)s?\b|\brm -rf\b|\bforce[ -]push/i,
]

export const SKIP_BELOW = 3
export const ALL_CRITICS_ABOVE = 5

export function complexityOf(plan: string): number {
  const has = (pattern: string) => new RegExp(`\\b(?:${pattern})(?:e?s)?\\b`, "i").test(plan)
  const signals = SIGNALS.reduce((sum, [points, patterns]) => sum + points * patterns.filter(has).length, 0)
  const structure = /\bmilestones?\b|^#+ *\d|^ *[-*] \[[ x]\]/im.test(plan) ? 2 : 0
  const lines = plan.split("\n").filter((line) => line.trim()).length
  const score = signals + structure + (lines > 30 ? 2 : lines > 15 ? 1 : 0)
  return HAZARDS.some((hazard) => hazard.test(plan)) ? Math.max(score, SKIP_BELOW) : score
}
