import { execFileSync } from "node:child_process"
import { cpSync } from "node:fs"
import { devNull } from "node:os"
import { join } from "node:path"
import { ROOT } from "./setup.mjs"

/** Makes `dir` a copy of sample/ in a git repository of its own, and returns it. */
export function copySample(dir) {
  cpSync(join(ROOT, "sample"), dir, { recursive: true })
  // Inherited GIT_* variables could point these commands at another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" }
  const git = (...args) => execFileSync("git", args, { cwd: dir, env, stdio: "pipe" })
  git("init", "-b", "main")
  git("add", "-A")
  git("-c", "user.name=Parallax", "-c", "user.email=sample@example.invalid", "commit", "-m", "Add the sample")
  return dir
}
