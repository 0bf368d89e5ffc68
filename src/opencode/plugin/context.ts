import type { Engine } from "../../engine/engine"
import type { Runs } from "../../engine/runs"
import type { EngineClient } from "../../link/client"
import type { CallQueue } from "./call-queue"
import type { Edits } from "./edits"
import type { OpenCodeHost } from "./host"
import type { Sessions } from "./sessions"

/** What the hooks and tools of one OpenCode instance share. */
export interface PluginContext {
  host: OpenCodeHost
  engine: EngineClient
  /** For what a person types in OpenCode, which the link does not carry. */
  local: Engine
  runs: Runs
  sessions: Sessions
  queue: CallQueue
  edits: Edits
}
