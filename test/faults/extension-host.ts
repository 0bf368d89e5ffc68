import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { pathsFor } from "../../src/core/store/paths"
import { STATE_WORDS } from "../../src/protocol/status"
import { openEditor, waitUntil } from "../support/editor"
import { makeHome } from "../support/home"
import { startOpencode } from "../support/sessions"

/** An editor, and an OpenCode that outlives its extension hosts and asks whichever is there. */
export async function linkedEditor(project) {
  const home = makeHome()
  const env = { PARALLAX_HOME: join(home.dir, ".parallax") }
  // The window begins in a folder where Parallax was never used, and has to notice when that changes.
  project.write({ ".parallax": null })
  const editor = await openEditor({ folders: [project.root], env })
  const opencode = await startOpencode({ home })
  let kills = 0

  const linksSoFar = () => editor.logLines("Parallax.log").filter((line) => line.includes("OpenCode connected")).length
  const linked = () =>
    waitUntil(linksSoFar, (links) => links > kills, { what: "the link", timeoutMs: 120_000 }).catch(async (error) => {
      const log = editor.logLines("Parallax.log").join("\n")
      throw new Error(`${error.message}\n${log}\nSee ${await editor.screenshot("no-link")}`)
    })

  async function wake() {
    await editor.statusBar.waitFor(/^Parallax: Idle$/)
    assert.deepEqual(editor.logLines("Parallax.log"), [])
    project.git("checkout", ".parallax")
    const { editors } = pathsFor(project.root, env.PARALLAX_HOME)
    await waitUntil(() => existsSync(editors), Boolean, { what: "the editor to serve the folder" })
  }
  return {
    env,
    wake,
    async newSession() {
      const session = await opencode.open({}, { project })
      await session.turn([])
      await linked()
      return session
    },
    kill: () => (editor.killExtensionHost(), kills++),
    /** The next host serves OpenCode again, and shows what the CLI says. */
    async recovered(session) {
      if (kills > 0) await editor.awaitExtensionHost()
      await linked()
      await editor.statusBar.waitFor(`Parallax: ${STATE_WORDS[(await session.trace()).state]}`)
    },
    stop: () => Promise.all([editor.close(), opencode.stop()]),
  }
}
