// The half of the plugin that runs in OpenCode 2's terminal interface, which loads it as `tui.js`.
import { PRESENT_EVERY_MS, SCREEN_RPC, type Showing } from "./screen-protocol"

interface Location {
  directory: string
}

interface Interface {
  location?: Location
  client: {
    rpc(definition: object): {
      present(input: object, options: { location: Location }): Promise<unknown>
      events: { on(name: "show", hear: (event: { location: Location; data: Showing }) => void): () => void }
    }
  }
  data: { location: { default(): Location } }
  renderer: { currentFocusedRenderable?: { insertText?(text: string): void } | null; requestRender(): void }
  ui: {
    toast: { show(toast: object): void }
    router: { navigate(route: { type: "session"; sessionID: string }): void }
  }
}

function show({ ui, renderer }: Interface, showing: Showing) {
  if (showing.type === "toast") return ui.toast.show(showing)
  if (showing.type === "session") return ui.router.navigate({ type: "session", sessionID: showing.id })
  const input = renderer.currentFocusedRenderable
  if (!input?.insertText)
    return ui.toast.show({ variant: "warning", message: `The prompt is not open. Type it there: ${showing.text}` })
  input.insertText(showing.text)
  renderer.requestRender()
}

export default {
  id: "parallax",
  setup(tui: Interface) {
    const server = tui.client.rpc(SCREEN_RPC)
    const here = () => ({ directory: (tui.location ?? tui.data.location.default()).directory })
    const stopHearing = server.events.on("show", ({ location, data }) => {
      if (location.directory === here().directory) show(tui, data)
    })
    const sayPresent = () => void server.present({}, { location: here() }).catch(() => {})
    const timer = setInterval(sayPresent, PRESENT_EVERY_MS)
    sayPresent()
    return () => {
      clearInterval(timer)
      stopHearing()
    }
  },
}
