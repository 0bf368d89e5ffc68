// Prepares the folder that F5 opens. An existing copy is kept, with whatever was done in it.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { copySample } from "./lib/sample.mjs"
import { install, ROOT } from "./lib/setup.mjs"

install()
const dir = join(ROOT, ".cache", "sample")
if (!existsSync(dir)) copySample(dir)
