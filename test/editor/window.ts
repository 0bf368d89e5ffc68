import { cpSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { openEditor, requireEditor } from "../support/editor"
import { makeEnv, makeHome } from "../support/opencode"
import { makeProject, tempDir } from "../support/project"

/**
 * Gives a suite one window, in which each test goes on where the one before it ended. `setUp` gets `openEditor`.
 * The first failure leaves a screenshot and ends the suite, whose other tests could only time out.
 */
export function inOneWindow(suite, setUp) {
  let editor, failed
  suite.timeout(300_000)
  before(async function () {
    await requireEditor(this)
    await setUp(async (options) => (editor = await openEditor(options)), this)
  })
  beforeEach(async () => {
    if (failed) throw new Error(`The rest depend on "${failed}". See .cache/screenshots.`)
    await editor.notifications.clear()
  })
  afterEach(async function () {
    if (this.currentTest.state !== "failed") return
    failed = this.currentTest.title
    await editor.screenshot(failed)
  })
  after(() => editor?.close())
}

/** An environment for OpenCode with no spinner, which redraws so often that a terminal with no GPU falls behind. */
export function calmEnv({ home = makeHome(), model, config = {} }) {
  const env = makeEnv({ home, model, config: { snapshot: false, ...config } })
  const dir = join(env.XDG_STATE_HOME, "opencode")
  mkdirSync(dir, { recursive: true })
  writeFileSync(join(dir, "kv.json"), JSON.stringify({ animations_enabled: false }))
  return env
}

/** The tutorial's project, in which splitting a bill loses a cent. */
export function sampleProject(files = {}) {
  const root = join(tempDir(), "split-bill")
  cpSync("sample", root, { recursive: true })
  return makeProject(files, { root })
}

export const NAMED_MODEL = { provider: { mock: { name: "Parallax tests", models: { m: { name: "Scripted model" } } } } }
