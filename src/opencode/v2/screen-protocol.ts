// OpenCode 2's interface is another process than its server. These pass between the plugin's two halves.
import type { Tone } from "../../engine/agent-host"

export type Showing =
  | { type: "toast"; message: string; variant: Tone; duration?: number }
  | { type: "session"; id: string }
  | { type: "append"; text: string }

/** An interface says this often that it is still there. */
export const PRESENT_EVERY_MS = 3000

const ANY = { type: "object" }

export const SCREEN_RPC = {
  id: "parallax",
  methods: { present: { input: ANY, output: ANY } },
  events: { show: { schema: ANY } },
}
