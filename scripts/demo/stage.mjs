// The project, the model and the environment that every form of the demo runs in.
import { cpSync, existsSync, readdirSync, statSync, symlinkSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { parse } from "jsonc-parser"
import { homeEnv, makeHome } from "../../test/support/home.ts"
import { startModel } from "../../test/support/model.ts"
import { makeEnv } from "../../test/support/opencode.ts"
import { copySample } from "../lib/sample.mjs"
import { demoScript } from "./script.mjs"

/** OpenCode rewrites its config folder, so it gets a copy. The folders beside it, which may hold logins, are linked. */
function mirrorConfig(mirror) {
  const real = process.env.XDG_CONFIG_HOME || join(homedir(), ".config")
  for (const name of existsSync(real) ? readdirSync(real) : []) {
    const [from, to] = [join(real, name), join(mirror, name)]
    if (!statSync(from, { throwIfNoEntry: false })?.isDirectory()) continue
    if (name === "opencode") copyFollowingLinks(from, to)
    else symlinkSync(from, to, "junction")
  }
}

// A copied link would lead writes back to the user's file, and cpSync follows only the topmost one on some versions.
function copyFollowingLinks(from, to) {
  const stats = statSync(from, { throwIfNoEntry: false })
  if (stats?.isFile()) cpSync(from, to, { dereference: true })
  if (!stats?.isDirectory()) return
  for (const name of readdirSync(from)) if (name !== ".git") copyFollowingLinks(join(from, name), join(to, name))
}

/** The user's providers and logins, with the sessions and the recent models of this run kept apart. */
function ownModelEnv(home, model) {
  const { XDG_CONFIG_HOME, XDG_STATE_HOME, PARALLAX_HOME } = homeEnv(home)
  mirrorConfig(XDG_CONFIG_HOME)
  const config = parse(process.env.OPENCODE_CONFIG_CONTENT || "{}")
  // Started from an editor's terminal, these would hand the demo to that editor.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PARALLAX|VSCODE|ELECTRON)_/.test(name))
  return {
    // The data folder stays the user's: a login that is refreshed in a copy would end the original.
    ...Object.fromEntries(inherited),
    ...{ XDG_CONFIG_HOME, XDG_STATE_HOME, PARALLAX_HOME },
    OPENCODE_DB: join(home.dir, "opencode.db"),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, model }),
  }
}

export async function setStage({ model, pauseMs }) {
  const home = makeHome()
  const project = copySample(join(home.dir, "split-bill"))
  const scripted = model ? undefined : await startModel(demoScript(pauseMs), { title: "Fix the lost cent" })
  const config = { provider: { mock: { name: "Parallax demo", models: { m: { name: "Scripted model" } } } } }
  console.log(`Project: ${project} (a copy of sample/, removed at the end)`)
  console.log(
    model
      ? `Model:   ${model}, through your own OpenCode providers`
      : "Model:   scripted, so no API key is needed. OpenCode, the gate and the checks are real.",
  )
  return {
    dir: home.dir,
    project,
    model,
    env: model ? ownModelEnv(home, model) : makeEnv({ home, model: scripted, config }),
    close: () => scripted?.close(),
  }
}
