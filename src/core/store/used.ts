import { exists } from "../../base/files/files"
import type { Paths } from "./paths"

/** Whether Parallax was ever used in a root. The home folder's `.parallax/` is not a project's. */
export const isUsed = async ({ journal, state, home }: Paths) =>
  (await exists(journal)) || (state !== home && exists(state))
