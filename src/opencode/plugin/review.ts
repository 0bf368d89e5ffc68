import type { PluginContext } from "./context"

/** Sends the user's message to the conversation that they see, which is never a subagent's. */
export async function sendPrompt(
  { client, sessions }: Pick<PluginContext, "client" | "sessions">,
  { text, session }: { text: string; session: string | null },
) {
  const get = async (id: string) => (await client.session.get({ path: { id } })).data
  let info = session ? await get(session) : undefined
  while (info?.parentID) info = await get(info.parentID)
  info ??= (await client.session.create({ body: {} })).data
  if (!info) throw new Error("OpenCode could not open a session for the message.")
  const settings = sessions.settingsOf(info.id)
  const body = { ...settings, agent: settings.agent ?? info.agent ?? "parallax", parts: [{ type: "text", text }] }
  const { error } = await client.session.promptAsync({ path: { id: info.id }, body })
  if (error) throw new Error(`OpenCode refused the message: ${JSON.stringify(error)}`)
  await client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID: info.id } } })
}
