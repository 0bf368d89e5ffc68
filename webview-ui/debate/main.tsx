import "../no-eval"
import "./main.css"
import { render } from "preact"
import type { DebateView, LiveTurn } from "../../src/protocol/debate-view"
import { Notice } from "../elements"
import { Debate } from "./debate"
import { listen, remember } from "./extension"

let view: DebateView | undefined
let live: LiveTurn[] = []

listen((message) => {
  if (message.type !== "live") document.getElementById("loading")?.remove()
  const root = document.getElementById("root") as HTMLElement
  if (message.type === "unavailable") {
    view = undefined
    const notice = <Notice>{message.reason}</Notice>
    return render(<main>{notice}</main>, root)
  }
  if (message.type === "live") live = message.turns
  else {
    view = message.view
    remember({ address: message.address })
  }
  if (view) render(<Debate view={view} live={view.status === "running" ? live : []} />, root)
})
