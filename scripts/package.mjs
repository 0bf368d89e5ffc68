import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fail, install, readJson, ROOT, runScript } from "./lib/setup.mjs"

const MAX_BYTES = 5_000_000

/** The editor's page for an extension loads only https images, and would show the others as broken. Their captions go too. */
function readmeWithoutLocalImages() {
  const source = join(ROOT, "README.md")
  if (!existsSync(source)) return undefined
  const text = readFileSync(source, "utf8").replace(/!\[[^\]]*\]\((?!https:)[^)]*\)(\s+_.*_$)?/gm, "")
  writeFileSync(join(ROOT, "dist", "README.md"), text)
  return "dist/README.md"
}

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
  // With a repository in package.json, vsce points the README's images and links at it.
  ...(!repository && { rewriteRelativeLinks: false, readmePath: readmeWithoutLocalImages() }),
}).catch((error) => fail(`Packaging failed: ${error.message}`))

const { size } = statSync(packagePath)
if (size > MAX_BYTES) fail(`The package has ${size} bytes, over the limit of ${MAX_BYTES}. See .vscodeignore.`)
