// Drives the engine in this process as the plugin does, with real files, git and runners.
import { execFileSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../src/base/process/owner"
import { Engine } from "../../src/engine/engine"
import { PREFLIGHT } from "./adder"
import { makeProject, tempDir } from "./project"

process.env.PARALLAX_HOME = tempDir("parallax-home-")
delete process.env.PARALLAX_SESSION_ID

const ALLOW = [{ pattern: "*", action: "allow" }]

export function agentIn(project, api, { session = "ses_a", gated = true, owner = thisProcess() } = {}) {
  const actor = { session, gated, subagent: false, owner }
  const who = () => ({ session, request: randomUUID() })
  const rights = { env: process.env, rules: ALLOW }

  /** Runs `work` as one tool call, and returns the note that the agent would get. */
  async function call(paths, work) {
    const id = randomUUID()
    await api.startCall({ ...actor, call: id, paths })
    await work()
    return (await api.endCall({ call: id })).note
  }
  return {
    session,
    call,
    startTurn: async () => (await api.startTurn(actor)).note,
    endTurn: () => api.endTurn({ session }),
    preflight: async (args = {}) =>
      (await api.preflight({ ...who(), ...rights, args: { ...PREFLIGHT, ...args } })).text,
    edit: (files) => call(Object.keys(files), () => project.write(files)),
    /** `work` is a shell command, or the files that one writes. */
    shell: (work) =>
      call(null, () =>
        typeof work === "string" ? execFileSync("sh", ["-c", work], { cwd: project.root }) : project.write(work),
      ),
    async verify(options = {}, signal = undefined) {
      const result = await api.verify({ ...who(), ...rights, ...options }, signal)
      return result.text ?? result
    },
    autoVerify: (moment = "turn") => api.autoVerify({ ...who(), ...rights, moment }),
    close: async (decision = "full", summary = "Done") =>
      (await api.close({ ...who(), args: { decision, summary } })).text,
  }
}

/** A project with an engine and a gated agent whose turn has begun. */
export async function startWork(files, { host = {}, ...options } = {}) {
  const project = makeProject(files, options)
  const engine = await Engine.open(project.root, host)
  const agent = agentIn(project, engine.agents)
  await agent.startTurn()
  const trace = async () => (await engine.status()).changes[0]
  return {
    project,
    engine,
    agent,
    trace,
    state: async () => (await engine.status()).state,
    blocking: async () => (await trace()).findings.filter((finding) => finding.blocking),
    /** Does something as the user, between two of the agent's turns. */
    async betweenTurns(work) {
      await agent.endTurn()
      await work()
      return agent.startTurn()
    },
  }
}
