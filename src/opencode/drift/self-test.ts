import { mkdir, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { messageOf } from "../../base/errors"
import { gitIn, NO_USER_CONFIG } from "../../base/git"
import { variable } from "../../base/process/programs"
import { printable } from "../../base/words"
import type { Environment } from "../../protocol/checks"
import type { DriftReport, Probe } from "../../protocol/doctor"
import { VERSION } from "../../protocol/version"
import { inject } from "../program/launch"
import type { Opencode } from "../program/program"
import { describeEnding, inScratch, QUIET, skipInstall, tryRun } from "../program/scratch"
import { serveModel } from "./model"
import { MAIN_MODEL, PROJECT_FILES, Script, SUBAGENT, SUBAGENT_MODEL } from "./script"

const TIMEOUT_MS = 180_000
const PROVIDER = "self-test"
/** What finds and starts programs. No key or setting of the user's gets in. */
const INHERITED = ["PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "WINDIR", "LANG", "DEVELOPER_DIR"]

export interface SelfTestTarget {
  opencode: Omit<Opencode, "fault">
  /** The plugin's directory. */
  plugin: string
  env: Environment
  signal?: AbortSignal
}

/** Plays one change through the real OpenCode, in a throwaway home and project. It never throws. */
export async function selfTest(target: SelfTestTarget): Promise<DriftReport> {
  const { probes, ending, output } = await inScratch((folder) => play(target, folder)).catch((error: unknown) => ({
    probes: [] as Probe[],
    ending: messageOf(error).replace(/\.$/, ""),
    output: "",
  }))
  const { version } = target.opencode
  const failed = probes.filter(({ held }) => held === false).map(({ name }) => name)
  const isClean = probes.length > 0 && probes.every(({ held }) => held)
  const otherwise = isClean ? "clean" : "unknown"
  const outcome = failed.length > 0 ? "failed" : otherwise
  const summary = {
    clean: `The gate and the hooks work on OpenCode ${version}.`,
    failed: `On OpenCode ${version} it no longer holds that ${failed.join(", or that ")}.`,
    unknown: `The self-test could not run to its end on OpenCode ${version}. ${ending}.`,
  }[outcome]
  const at = new Date().toISOString()
  const lastOutput = isClean ? "" : printable(output).slice(-4000)
  return { format: 1, opencode: version, parallax: VERSION, at, outcome, summary, probes, output: lastOutput }
}

async function play({ opencode, plugin, env, signal }: SelfTestTarget, folder: string) {
  const [home, root] = [join(folder, "home"), join(folder, "project")]
  await skipInstall(join(home, ".config", "opencode"))
  await mkdir(join(home, "tmp"))
  for (const [path, text] of Object.entries(PROJECT_FILES)) {
    await mkdir(dirname(join(root, path)), { recursive: true })
    await writeFile(join(root, path), text)
  }
  // OpenCode looks for config in every folder above, up to the top of a repository.
  await gitIn(root, NO_USER_CONFIG)(["init", "--quiet"])

  const script = new Script(root)
  const model = await serveModel((request) => script.answer(request))
  const content = JSON.stringify(configOf(model.url))
  const config = inject({ generation: opencode.generation, content, url: pathToFileURL(plugin).href })
  const ending = await tryRun(opencode, ["--agent", "parallax", "Mend the answer."], {
    cwd: root,
    env: { ...isolated(home, env), OPENCODE_CONFIG_CONTENT: config },
    timeoutMs: TIMEOUT_MS,
    signal,
  }).finally(() => model.close())
  return { probes: script.probes(ending.kind === "exit"), ending: describeEnding(ending), output: ending.output }
}

const configOf = (baseURL: string) => ({
  model: `${PROVIDER}/${MAIN_MODEL}`,
  agent: { [SUBAGENT]: { model: `${PROVIDER}/${SUBAGENT_MODEL}` } },
  enabled_providers: [PROVIDER],
  provider: {
    [PROVIDER]: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL, apiKey: "none" },
      models: { [MAIN_MODEL]: {}, [SUBAGENT_MODEL]: {} },
    },
  },
  share: "disabled",
  autoupdate: false,
})

function isolated(home: string, env: Environment): Environment {
  const tmp = join(home, "tmp")
  return {
    ...Object.fromEntries(INHERITED.map((name) => [name, variable(env, name)])),
    ...{ HOME: home, USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home, TMPDIR: tmp, TEMP: tmp, TMP: tmp },
    ...QUIET,
    PARALLAX_HOME: join(home, ".parallax"),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_FREE_MODELS: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    npm_config_offline: "true",
  }
}
