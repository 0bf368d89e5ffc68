import type { EditorRequest } from "../../protocol/link"
import type { PluginContext } from "./context"
import type { OpenCodeHost } from "./host"

export async function answerEditor({ host, runs }: PluginContext, request: EditorRequest): Promise<unknown> {
  switch (request.type) {
    case "append-prompt":
      return host.appendToPrompt(request.text)
    case "send-prompt":
      return sendPrompt(host, request)
    case "list-models":
      return host.models()
    case "start-debate":
      return runs.debates.startAlone(request)
    case "resume-debate":
      return runs.debates.resumeAlone(request.id)
    case "run-plan":
      return runs.supervisors.takeUp(request.id, request.session)
    case "run-task":
      return runs.tasks.takeUp()
    case "show-session":
      if (!(await host.findSession(request.session))) throw new Error("OpenCode no longer has that session.")
      return host.show(request.session)
  }
}

/** Sends the user's message to the conversation that they see, which is never a subagent's. */
async function sendPrompt(host: OpenCodeHost, { text, session }: { text: string; session: string | null }) {
  let found = session ? await host.findSession(session) : null
  while (found?.parent) found = await host.findSession(found.parent)
  const id = found?.id ?? (await host.startSession({}))
  await host.startTurn(id, { agent: host.sessions.settingsOf(id).agent ?? found?.agent ?? "parallax", text })
  await host.show(id)
}
