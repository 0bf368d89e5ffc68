// npm run reference: writes what is derived from the source. A test fails while any of it is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { enableTypeScript, install, ROOT, runScript } from "./lib/setup.mjs"

process.chdir(ROOT)
install()
runScript("build.mjs")
await enableTypeScript()
const { readSurface } = await import("./reference/surface.ts")
const { PAGE, renderPage } = await import("./reference/page.ts")
const { CONTRACT, contractOf } = await import("./reference/contract.ts")

const surface = await readSurface()
const promised = existsSync(CONTRACT) ? readFileSync(CONTRACT, "utf8").trimEnd().split(/\r?\n/) : []
writeFileSync(CONTRACT, `${[...new Set([...promised, ...(await contractOf(surface))])].sort().join("\n")}\n`)
writeFileSync(PAGE, await renderPage(surface))
