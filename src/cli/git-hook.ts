import { mkdir, readFile, realpath, writeFile } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import { execa } from "execa"
import { hasCode } from "../base/errors"

interface Hook {
  file: string
  command: string
  /** The comment that tells our hook from the user's. */
  mark: string
}

const ADDED_BY = { "pre-commit": "init", "pre-push": "pre-push --install" }

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`

/** Null outside a git repository. */
export async function findHook(root: string, name: keyof typeof ADDED_BY): Promise<Hook | null> {
  const git = await execa("git", ["rev-parse", "--git-path", `hooks/${name}`, "--show-prefix"], {
    cwd: root,
    reject: false,
  })
  if (git.failed) return null
  const [path = "", prefix] = git.stdout.split("\n")
  // Editors and git clients run hooks with a PATH of their own, so this names the very program that is running.
  const program = [process.execPath, await realpath(process.argv[1] ?? "")].map(quoted).join(" ")
  const command = `${prefix ? `cd ${quoted(prefix)} && ` : ""}${program} ${name}`
  return { file: resolve(root, path), command, mark: `# Added by parallax ${ADDED_BY[name]}.` }
}

/** A hook that exists is left as it is. */
export async function addHook({ file, command, mark }: Hook) {
  await mkdir(dirname(file), { recursive: true })
  try {
    await writeFile(file, `#!/bin/sh\n${mark}\n${command}\n`, { flag: "wx", mode: 0o755 })
    return { outcome: "added", message: `Added ${file}.` }
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error
    return (await readFile(file, "utf8").catch(() => "")).includes(mark)
      ? { outcome: "present", message: `${file} runs Parallax already.` }
      : { outcome: "kept", message: `${file} exists and was left alone. To use Parallax there, add:\n  ${command}` }
  }
}
