import type { Api } from "./api"
import { PRESENT_EVERY_MS, SCREEN_RPC, type Showing } from "./screen-protocol"

/** An interface may reach the server through any of its folders. */
const attached = new Set<Screen>()

/** The server's end of the line to `tui.ts`. */
export class Screen {
  private emit: ((showing: Showing) => Promise<void>) | undefined
  private absence: NodeJS.Timeout | undefined

  get isAttached() {
    return attached.size > 0
  }

  async register({ rpc }: Api) {
    const { events } = await rpc.register(SCREEN_RPC, { present: () => Promise.resolve(this.notePresence()) })
    this.emit = (showing) => events.emit("show", showing)
  }

  async show(showing: Showing) {
    await this.emit?.(showing)
  }

  dispose() {
    clearTimeout(this.absence)
    attached.delete(this)
  }

  private notePresence() {
    clearTimeout(this.absence)
    this.absence = setTimeout(() => this.dispose(), 5 * PRESENT_EVERY_MS).unref()
    attached.add(this)
    return {}
  }
}
