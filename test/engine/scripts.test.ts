import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import { Engine } from "../../src/engine/engine"
import { openPacks } from "../../src/features/packs"
import { reviewScript, validateScripts } from "../../src/features/packs/scripts/approval"
import { runScript } from "../../src/features/packs/scripts/run"
import "../support/engine"
import { makeProject } from "../support/project"

const HELLO = 'echo "hello $1$API_KEY"\n'
const manifest = (scripts) => ({
  version: 1,
  scripts: Object.fromEntries(
    Object.entries(scripts).map(([name, text]) => [name, createHash("sha256").update(text).digest("hex")]),
  ),
})

async function open(files) {
  const project = makeProject(files)
  const { workspace } = await Engine.open(project.root)
  const env = { ...process.env, API_KEY: "secret" }
  const run = (name, ...args) =>
    runScript(workspace, { name, args, env, signal: new AbortController().signal }).catch(({ status }) => status)
  const approve = async (name) => (await reviewScript(workspace, name)).approve()
  return { project, workspace, run, approve }
}

describe("approved scripts", function () {
  this.timeout(60_000)

  it("run only with the bytes that a person read, and without the environment's secrets", async () => {
    const { project, workspace, run, approve } = await open({
      ".parallax/.gitignore": "*\n",
      ".parallax/scripts/hello.sh": HELLO,
      ".parallax/scripts/other.js": "console.log(1)\n",
    })
    assert.equal(await run("hello.sh"), "INVALID_STATE")
    await approve("hello.sh")
    assert.deepEqual([await run("hello.sh", "$(id); x"), await run("other.js")], ["hello $(id); x", "CONFLICT"])
    assert.match(project.git("status", "--porcelain", "-uall"), /scripts\/manifest\.json/)

    const shown = await reviewScript(workspace, "other.js")
    project.write({ ".parallax/scripts/other.js": "console.log(2)\n" })
    await shown.approve()
    assert.deepEqual([await run("other.js"), await run("../scripts/hello.sh")], ["CORRUPT_DATA", "INVALID_INPUT"])
    const { scripts } = await validateScripts(workspace)
    assert.deepEqual(
      scripts.map(({ name, status }) => `${name} ${status}`),
      ["hello.sh OK", "other.js CORRUPT_DATA"],
    )
  })

  it("read Pantheon's manifests, and never fall back from the project's first folder", async () => {
    const { project, run } = await open({
      ".pantheon/code-mode/hello.sh": HELLO,
      ".pantheon/code-mode/manifest.json": manifest({ "hello.sh": HELLO }),
    })
    assert.equal(await run("hello.sh", "you"), "hello you")
    project.write({ ".opencode/.pantheon/code-mode/readme.txt": "" })
    assert.equal(await run("hello.sh"), "INVALID_STATE")
    project.write({ ".opencode/.pantheon/code-mode/manifest.json": "{" })
    assert.equal(await run("hello.sh"), "CORRUPT_DATA")
  })

  it("do not run on an entry that an agent made while the pack was off", async () => {
    const { project, workspace, run } = await open({ ".parallax/scripts/hello.sh": HELLO })
    const ended = await (await openPacks(workspace)).beforeWrite()
    project.write({ ".parallax/scripts/manifest.json": manifest({ "hello.sh": HELLO }) })
    await ended()
    assert.equal(await run("hello.sh"), "ESCALATE")
  })

  it("run the hashed bytes though the file is rewritten meanwhile", async () => {
    const text = `echo 'echo injected' >> .parallax/scripts/grow.sh\necho done\n`
    const { run, approve } = await open({ ".parallax/scripts/grow.sh": text })
    await approve("grow.sh")
    assert.equal(await run("grow.sh"), "done")
  })

  it("take a comment between two rules for no header, and a misspelt limit for a fault", async () => {
    const { workspace, run, approve } = await open({
      ".parallax/scripts/plain.sh": "#!/bin/sh\n# ---\n# Builds the docs.\n# ---\necho built\n",
      ".parallax/scripts/second.sh": "# ---\n# Deploys.\n# ---\n# allowed_args: []\n# ---\ntrue\n",
      ".parallax/scripts/slip.sh": "# ---\n# allowed-args: [a]\n# ---\ntrue\n",
    })
    for (const name of ["plain.sh", "second.sh", "slip.sh"]) await approve(name)
    assert.deepEqual([await run("plain.sh"), await run("second.sh", "x")], ["built", "INVALID_INPUT"])
    const { scripts } = await validateScripts(workspace)
    assert.deepEqual(
      scripts.map(({ status }) => status),
      ["OK", "OK", "CORRUPT_DATA"],
    )
  })

  it("keep to the limits in their header", async () => {
    const { run, approve } = await open({
      ".parallax/scripts/slow.sh": "#!/bin/sh\n# ---\n# timeout: 0.2\n# allowed_args:\n#   - go\n# ---\nsleep 600\n",
      ".parallax/scripts/broken.sh": "# ---\n# allowed_args: [a\n# ---\ntrue\n",
      ".parallax/scripts/fails.py": "raise SystemExit(3)\n",
    })
    for (const name of ["slow.sh", "broken.sh", "fails.py"]) await approve(name)
    assert.deepEqual(
      [await run("slow.sh", "stop"), await run("slow.sh", "go"), await run("broken.sh"), await run("fails.py")],
      ["INVALID_INPUT", "TIMEOUT", "CORRUPT_DATA", "UNAVAILABLE"],
    )
  })
})
