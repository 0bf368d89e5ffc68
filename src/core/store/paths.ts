import { createHash } from "node:crypto"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { copyOf } from "./copy-of"
import { firstNameAt, historyFolder, historyNameOf, STATE_FOLDER, markerFile } from "./identity"

export { STATE_FOLDER }
export const CONFIG_PATH = `${STATE_FOLDER}/config.json`
export const MODELS_FILE = "models.json"

export const parallaxHome = () => resolve(process.env.PARALLAX_HOME || join(homedir(), STATE_FOLDER))

export const driftFolder = () => join(parallaxHome(), "drift")

/** Ids come from outside, so one that could not be a file name is stored under its hash. */
export const fileNameFor = (id: string) =>
  /^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/.test(id) ? id : `h-${createHash("sha256").update(id).digest("hex").slice(0, 40)}`

/** Everything that Parallax stores for one root. `root` has its links resolved. */
export function pathsFor(root: string, home = parallaxHome()) {
  const state = join(root, STATE_FOLDER)
  const name = historyNameOf(root, home)
  const copy = copyOf(root)
  const own = copy ? join(copy.slot, "own") : historyFolder(home, name)
  return {
    home,
    /** Set in one of Horizon's working copies, whose history lies beside it and goes with it. */
    copy,
    key: join(home, "key"),
    state,
    config: join(root, CONFIG_PATH),
    marker: markerFile(root, name),
    ledger: join(state, "receipts.jsonl"),
    logs: join(state, "logs"),
    log: (receipt: string) => join(state, "logs", `${fileNameFor(receipt)}.log`),
    session: (session: string) => join(state, "sessions", `${fileNameFor(session)}.jsonl`),
    /** Outside the workspace, where `git clean` or a stray `rm` cannot take a baseline with it. */
    own,
    journal: join(own, "journal.jsonl"),
    /** Rewritten each second by the program that runs a check. */
    pulse: join(own, "pulse"),
    snapshots: join(own, "snapshots"),
    evidenceCache: join(own, "evidence"),
    /** A window that is still open on the project's old path must not answer for the new one. */
    editors: join(own, name === firstNameAt(root) ? "editors" : `editors-${firstNameAt(root)}`),
  }
}
export type Paths = ReturnType<typeof pathsFor>
