import * as vscode from "vscode"
import { inert } from "./text"

/** A button's title, and what it does. */
export type Offers = Record<string, () => unknown>

const show = (how: "showInformationMessage" | "showWarningMessage" | "showErrorMessage") =>
  // Never awaited: a notification may stay unanswered for hours.
  function (message: string, offers: Offers = {}): void {
    void vscode.window[how](inert(message), ...Object.keys(offers)).then((choice) => choice && offers[choice]?.())
  }

export const notify = {
  info: show("showInformationMessage"),
  warning: show("showWarningMessage"),
  error: show("showErrorMessage"),
}
