/**
 * A check in a working copy may name the user's folder in full, in a script or in `.env`. It would then pass on files
 * that are not the copy's, and write to the user's data.
 */
import { homedir } from "node:os"
import { join } from "node:path"
import which from "which"
import { findConfinement, type Launcher } from "../../base/confinement"
import { ParallaxError } from "../../base/errors"
import { exists, readText } from "../../base/files/files"
import { pathPattern, within } from "../../base/files/paths"
import { type Check, commandLine, type Environment } from "../../protocol/checks"
import { fileKind } from "../../toolchains/file-kinds"
import type { CopyOf } from "../store/copy-of"

/** Shows the check the copy in that folder's place. Where the system has no way, a check that names it is refused. */
export async function inPlaceOfOrigin(copy: CopyOf, check: Check, content: Set<string>, env: Environment) {
  const { origin, root, slot } = copy
  const canMount = process.platform === "linux" && within(origin, slot) === null
  if (!canMount || !(await findConfinement(env)).confinement) return refuseIfNamed(copy, check, content)
  const bwrap = await which("bwrap", { path: env.PATH })
  // The copy's repository borrows its history from there.
  const history = join(origin, ".git", "objects")
  const lent = (await exists(history)) ? ["--ro-bind", history, history] : []
  const mounts = ["--dev-bind", "/", "/", "--bind", root, origin, ...lent]
  const wrap: Launcher["wrap"] = ({ program, args }) =>
    Promise.resolve({ program: bwrap, args: [...mounts, "--", program, ...args] })
  return { wrap, ownFault: /^bwrap: .*/ }
}

async function refuseIfNamed({ origin, root }: CopyOf, check: Check, content: Set<string>): Promise<undefined> {
  const inHome = within(homedir(), origin)
  const names = pathPattern([origin, ...(inHome ? ["~", "$HOME", "${HOME}"].map((home) => `${home}/${inHome}`) : [])])
  const scripts = [...content].filter((path) => fileKind(path) === "check" || /\.(sh|ps1|cmd|bat)$/.test(path))
  const texts = [
    { where: "The check's command", text: commandLine(check) },
    ...(await Promise.all(scripts.map(async (where) => ({ where, text: (await readText(join(root, where))) ?? "" })))),
  ]
  const naming = texts.find(({ text }) => text.match(names))
  if (naming)
    throw new ParallaxError(
      `${naming.where} names ${origin}, so in a working copy it would check your folder and not the copy. Make that path relative.`,
      "UNSUPPORTED",
    )
}
