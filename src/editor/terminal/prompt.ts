import { ParallaxError } from "../../base/errors"
import type { App } from "../app"
import { run } from "../commands/run"
import { notify } from "../notify"
import type { Project } from "../workspace/project"

export const lastSessionOf = ({ view }: Project) =>
  view.review?.checkpoints.find(({ kind }) => kind === "turn")?.session ?? null

/** Sends a message to the session that had the last turn. With no OpenCode, it says `meanwhile` and returns false. */
export async function sendPrompt(app: App, project: Project, text: string, meanwhile: string): Promise<boolean> {
  const peer = app.terminals.peerOf(project)
  if (!peer) {
    notify.info(`No OpenCode is connected to this folder. ${meanwhile}`, {
      "Start OpenCode": () => run("parallax.start", { project: project.key }),
    })
    return false
  }
  if (!peer.compatible)
    throw new ParallaxError("OpenCode runs another version of Parallax. Restart it, then send again.")
  await peer.send({ type: "send-prompt", text, session: lastSessionOf(project) })
  app.terminals.of(project)?.show(true)
  return true
}
