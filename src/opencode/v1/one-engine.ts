// OpenCode 1 loads every plugin that it is given, so an installed Parallax and an injected one would both act.
import { exists } from "../../base/files/files"
import { VERSION } from "../../protocol/version"
import { identify, pathOfSpec } from "../install/identify"
import type { OpenCodeConfig } from "../plugin/opencode"
import { targetsOf } from "../plugin/tool-effects"
import type { PluginHooks as Hooks, PluginInput } from "./api"
import { OpenCode1 } from "./host"

type Server = (input: PluginInput, options: unknown) => Promise<Hooks>

/** Copies of different versions share this, so its shape must never change. */
interface Copy {
  version: string
  /** Takes its hooks away at once, and resolves when its engine has stopped. */
  giveWay(): Promise<void>
}

/**
 * The acting copy of each OpenCode instance. All plugins of one instance get the same client. A flag for the process
 * or the folder would not do: `opencode --port` starts two instances for one folder, and uses only one.
 */
const shared = globalThis as Record<symbol, WeakMap<object, Copy> | undefined>
const acting = (shared[Symbol.for("parallax.acting.v1")] ??= new WeakMap())

/**
 * The copy that loads last acts: that is the injected one, which matches the editor. parallax-opencode and older
 * builds cannot be told to give way, so beside one of those this copy does.
 */
export const asOnlyEngine =
  (server: Server): Server =>
  async (input, options) => {
    const earlier = acting.get(input.client)
    const earlierStopped = earlier?.giveWay()
    const own = await server(input, options)
    const hooks: Hooks = { ...own, config, dispose: stop }
    let stopped: Promise<void> | undefined

    function stop() {
      return (stopped ??= Promise.allSettled([earlierStopped, own.dispose?.()]).then(() => {}))
    }

    /** OpenCode looks a hook up in this object each time. */
    function giveWay() {
      for (const name of Object.keys(own) as (keyof Hooks)[]) delete hooks[name]
      Object.assign(hooks, { config: undefined, dispose: stop })
      return stop()
    }

    async function config(settings: OpenCodeConfig) {
      const rival = await rivalIn(settings, input.directory)
      if (!rival) return own.config?.(settings)
      void giveWay()
      // `--agent parallax` would fall back to an agent that nothing of ours watches.
      settings.agent = { parallax: { mode: "primary" }, ...settings.agent }
      Object.assign(hooks, standingAside(input, rival))
    }

    if (earlier && earlier.version !== VERSION) {
      const clash = `Parallax ${earlier.version} is installed too, and stands aside: only ${VERSION} acts here. \`parallax update\` brings them into step.`
      const tell = warnOncePerSession(input, clash)
      hooks["chat.message"] = async (prompt, output) => {
        tell(prompt.sessionID)
        await own["chat.message"]?.(prompt, output)
      }
    }
    acting.set(input.client, { version: VERSION, giveWay })
    return hooks
  }

/** By now the list holds absolute URLs, and the files that OpenCode found in `plugins/`. */
async function rivalIn({ plugin = [] }: OpenCodeConfig, directory: string): Promise<string | undefined> {
  for (const spec of plugin.map((entry) => (Array.isArray(entry) ? entry[0] : entry))) {
    const identity = await identify(spec, directory)
    const path = pathOfSpec(spec, directory)
    if (identity.kind === "parallax" && identity.state === "older") return `An older Parallax (${identity.folder})`
    if (identity.kind !== "predecessor") continue
    if (!path) return spec
    if (await exists(path).catch(() => false)) return `parallax-opencode (${path})`
  }
}

/** No interface is up while plugins load, so the user hears of it with each session's first message. */
function warnOncePerSession({ client }: PluginInput, message: string) {
  const told = new Set<string>()
  void client.app.log({ body: { service: "parallax", level: "error", message } }).catch(() => {})
  return (session: string) => {
    if (!told.has(session)) new OpenCode1(client).tell(message, "warning")
    told.add(session)
  }
}

function standingAside(input: PluginInput, rival: string): Hooks {
  const { client } = input
  const clash = `${rival} is in OpenCode's config too, so Parallax ${VERSION} stands aside. Run \`parallax install\` or remove it yourself, and restart OpenCode.`
  const tell = warnOncePerSession(input, clash)
  const { sessions } = new OpenCode1(client)
  return {
    "chat.message": ({ sessionID }) => Promise.resolve(tell(sessionID)),
    // A plugin that is listed may still have failed to load, and then there is no gate but this.
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (targetsOf(tool, args) === null || !(await sessions.actorOf(sessionID)).gated) return
      if ((await client.tool.ids()).data?.includes("parallax_verify")) return
      throw new Error(`Edits are refused, since no Parallax is checking them. Tell the user: ${clash}`)
    },
  }
}
