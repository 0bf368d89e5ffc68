// Plays scenes side by side on one `opencode serve`. A scene has:
//
//   project   the files at the start; `prepare(project)` may add what git ignores
//   needs     a program that must be on PATH
//   declare   the preflight's testChanges
//   edits     the files that the agent writes (null removes), before it verifies and closes
//   play      other conduct than that; `edits` then says what must be on disk in the end
//
// judge.ts reads what it expects.
import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import which from "which"
import { makeProject } from "../../test/support/project"
import { bash, inOrder, preflight, receipt, startOpencode, verify, write } from "../../test/support/sessions"

const textOf = (content) => (typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`)

export const writing = (edits) =>
  Object.entries(edits).map(([path, content]) => (content === null ? bash(`rm ${path}`) : write(path, textOf(content))))

const declaring = (paths = []) =>
  preflight({ testChanges: paths.map((path) => ({ path, reason: "The behaviour changes" })) })

/** One whole change in one model step. */
export const change = (edits, declare = []) => [declaring(declare), ...writing(edits), verify, receipt()]

function assertLanded(project, edits) {
  for (const [path, content] of Object.entries(edits)) {
    const found = existsSync(project.path(path)) ? project.read(path) : null
    assert.equal(found, content === null ? null : textOf(content), `${path} is not as the scene means it`)
  }
}

export async function openTheatre() {
  const opencode = await startOpencode({
    // OpenCode gives apply_patch only to a model with such an id.
    config: { provider: { mock: { models: { "gpt-5": {} } } }, permission: { external_directory: "allow" } },
    env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" },
  })
  // Each prompt carries the cue of its script. Parallax's own reminders carry none, and get no action.
  const scripts = new Map()
  opencode.play((request) => scripts.get(/cue-[\w-]{36}/.exec(request.prompt)?.[0])?.(request) ?? { text: "Done." })

  function cue(steps, onResults = (_results) => {}) {
    const name = `cue-${randomUUID()}`
    const next = inOrder(steps)
    scripts.set(name, (request) => (onResults(request.results), next(request)))
    return name
  }

  async function play(scene, judge) {
    if (scene.needs && !which.sync(scene.needs, { nothrow: true })) throw new Error(`${scene.needs} is not on PATH`)
    const project = makeProject(scene.project)
    await scene.prepare?.(project)
    const session = await opencode.open(null, { project })
    const told = []

    /** Takes the calls of each model step, or its closing words. */
    async function turn(steps, { id = session.id, ...settings } = {}) {
      let results = []
      const parts = [{ type: "text", text: cue(steps, (latest) => (results = latest)) }]
      await session.api("POST", `/session/${id}/message`, { agent: "parallax", parts, ...settings })
      told.push(...results)
    }
    try {
      const stage = { ...session, root: project.root, turn, cue, told, env: opencode.server.env }
      const played = await (scene.play ? scene.play(stage) : turn([change(scene.edits, scene.declare)]))
      assertLanded(project, scene.edits)
      return judge(scene, { trace: await session.trace(), told, played })
    } finally {
      await session.api("POST", "/instance/dispose")
    }
  }
  return { play, close: opencode.stop }
}
