import { setInterfaceAttached } from "../plugin/context"
import type { Host } from "./api"
import { PRESENT_EVERY_MS, SCREEN_RPC, type Showing } from "./screen-protocol"

/** The server's end of the line to `tui.ts`. */
export class Screen {
  private emit: ((showing: Showing) => Promise<void>) | undefined
  private absence: NodeJS.Timeout | undefined

  async register({ rpc }: Host) {
    const { events } = await rpc.register(SCREEN_RPC, { present: () => Promise.resolve(this.notePresence()) })
    this.emit = (showing) => events.emit("show", showing)
  }

  async show(showing: Showing) {
    await this.emit?.(showing)
  }

  dispose() {
    clearTimeout(this.absence)
    setInterfaceAttached(this, false)
  }

  private notePresence() {
    clearTimeout(this.absence)
    this.absence = setTimeout(() => this.dispose(), 5 * PRESENT_EVERY_MS).unref()
    setInterfaceAttached(this, true)
    return {}
  }
}
