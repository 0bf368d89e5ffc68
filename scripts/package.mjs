import { statSync } from "node:fs"
import { join } from "node:path"
import { fail, install, readJson, ROOT, runScript } from "./lib/setup.mjs"

const MAX_BYTES = 5_000_000

install()
runScript("build.mjs")

const { createVSIX } = await import("@vscode/vsce")
const { name, version, repository } = readJson("package.json")
const packagePath = join(ROOT, `${name}-${version}.vsix`)
await createVSIX({
  cwd: ROOT,
  packagePath,
  dependencies: false, // they are bundled
  allowMissingRepository: true,
  // Without a repository to point at, the README's links stay relative and the package holds their targets.
  rewriteRelativeLinks: Boolean(repository),
}).catch((error) => fail(`Packaging failed: ${error.message}`))

const { size } = statSync(packagePath)
if (size > MAX_BYTES) fail(`The package has ${size} bytes, over the limit of ${MAX_BYTES}. See .vscodeignore.`)
