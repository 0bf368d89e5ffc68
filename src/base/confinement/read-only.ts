/** Keeps a program from writing to some folders, and leaves it the rest of the machine and the network. */
import which from "which"
import type { Environment } from "./confinement"
import { findConfinement } from "./index"

interface Folders {
  /** Real paths. */
  readOnly: string[]
  /** It may lie inside one of the others. */
  writable: string
}

/** Gives the words to put before a command, or null where the system has no way. */
export async function findReadOnlyLauncher(env: Environment): Promise<((folders: Folders) => string[]) | null> {
  if (!(await findConfinement(env)).confinement) return null
  if (process.platform === "darwin") return withSeatbelt
  const bwrap = await which("bwrap", { path: env.PATH })
  return ({ readOnly, writable }) => [
    ...[bwrap, "--dev-bind", "/", "/"],
    ...readOnly.flatMap((folder) => ["--ro-bind-try", folder, folder]),
    ...["--bind", writable, writable, "--"],
  ]
}

function withSeatbelt({ readOnly, writable }: Folders) {
  const names = readOnly.map((_, index) => `READ_ONLY_${index}`)
  const profile = [
    "(version 1) (allow default)",
    ...names.map((name) => `(deny file-write* (subpath (param "${name}")))`),
    '(allow file-write* (subpath (param "WRITABLE")))',
  ]
  const definitions = names.flatMap((name, index) => ["-D", `${name}=${readOnly[index]}`])
  return ["/usr/bin/sandbox-exec", ...definitions, "-D", `WRITABLE=${writable}`, "-p", profile.join("\n")]
}
