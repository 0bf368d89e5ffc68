import { type FromPanel, PanelState, ToPanel } from "../../src/protocol/debate-webview"

const editor = acquireVsCodeApi()

export const send = (message: FromPanel) => editor.postMessage(message)

export function listen(listener: (message: ToPanel) => void): void {
  window.addEventListener("message", ({ data }) => {
    const message = ToPanel.safeParse(data).data
    if (!message) return
    listener(message)
    if (message.type !== "live") send({ type: "shown" })
  })
  send({ type: "ready" })
}

/** The page is thrown away whenever its tab is hidden, and this is all that it keeps. */
export const remembered = () => PanelState.safeParse(editor.getState()).data

export function remember(change: Partial<PanelState>): void {
  editor.setState({ format: 1, scroll: 0, open: {}, ...remembered(), ...change })
}
