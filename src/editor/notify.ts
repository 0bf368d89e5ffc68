import * as vscode from "vscode"
import { messageOf } from "../base/errors"
import { inert } from "./text"

/** A button's title, and what it does. Whatever that throws is shown. */
export type Offers = Record<string, () => unknown>

const show = (how: "showInformationMessage" | "showWarningMessage" | "showErrorMessage") =>
  // Never awaited: a notification may stay unanswered for hours.
  function (message: string, offers: Offers = {}): void {
    vscode.window[how](inert(message), ...Object.keys(offers))
      .then((choice) => choice && offers[choice]?.())
      .then(undefined, (error: unknown) => notify.error(messageOf(error)))
  }

export const notify = {
  info: show("showInformationMessage"),
  warning: show("showWarningMessage"),
  error: show("showErrorMessage"),
}

/** Shows a notification with a Cancel button for as long as `work` lasts. */
export function withCancel<T>(title: string, work: (signal: AbortSignal, say: (doing: string) => void) => Promise<T>) {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true }
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancel = new AbortController()
    token.onCancellationRequested(() => cancel.abort())
    try {
      const result = await work(cancel.signal, (doing) => progress.report({ message: inert(doing) }))
      return { result, cancelled: cancel.signal.aborted }
    } catch (error) {
      if (!cancel.signal.aborted) throw error
      return { result: undefined, cancelled: true }
    }
  })
}
