import { mkdir } from "node:fs/promises"
import { basename, dirname } from "node:path"
import { ParallaxError } from "../../base/errors"
import { writeWhole } from "../../base/files/write-whole"
import {
  claimFile,
  type Folder,
  folderAt,
  historyNameOf,
  isAt,
  isSame,
  pointerFile,
  readClaim,
  standsNearby,
} from "./identity"
import type { Paths } from "./paths"

/** Notes which folder a history belongs to, so that it follows that folder and no other. */
export class HistoryClaim {
  private readonly home: string
  private readonly name: string
  private claimed: Folder | null = null
  private takenUp: Promise<void> | undefined

  constructor(
    private readonly root: string,
    paths: Paths,
  ) {
    this.home = paths.home
    this.name = basename(paths.own)
  }

  /** Call it once the history is known to exist, so that a project which was only looked at can be moved too. */
  takeUp() {
    // Reading must work on a full or read-only disk. The next write reports the fault.
    this.takenUp ??= this.renew().catch(() => {})
    return this.takenUp
  }

  /** Call it before each write to the history. It throws if another folder has taken the root's place. */
  async renew() {
    const { root, home, name } = this
    const found = folderAt(root)
    if (!found) return
    if (this.claimed && isSame(this.claimed, found)) return
    const folder = { root, inode: found.inode, born: found.isBirthSure ? found.born : null }
    if (this.claimed && isSame(this.claimed, folder)) return

    const claim = readClaim(home, name)
    const rightful = historyNameOf(root, home)
    if (rightful !== name && !this.mayCarryOn(claim, rightful)) {
      throw new ParallaxError(
        `${root} is no longer the folder that was opened: it was moved or replaced. Reload the window, or restart OpenCode.`,
        "CONFLICT",
      )
    }
    const isRecorded = claim !== null && isAt(claim, root) && (isSame(claim, found) || isSame(claim, folder))
    const isNowSure = claim?.born === null && folder.born !== null
    if (!isRecorded || isNowSure) {
      // The pointer counts only once the claim agrees, so a kill between the two does no harm.
      if (folder.born !== null) await write(pointerFile(home, folder), name)
      await write(claimFile(home, name), JSON.stringify(folder))
    }
    this.claimed = folder
  }

  /** A project that is deleted and cloned again under an open editor goes on, unless either has a history elsewhere. */
  private mayCarryOn(claim: Folder | null, rightful: string) {
    return claim !== null && isAt(claim, this.root) && !readClaim(this.home, rightful) && !standsNearby(claim)
  }
}

async function write(file: string, text: string) {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  await writeWhole(file, text, { mode: 0o600 })
}
