import { join } from "node:path"
import { markFile } from "../../base/files/files"
import type { Workspace } from "../journal/workspace"

export async function hasDesignDoc({ root }: Workspace, path: string | undefined) {
  return path !== undefined && ((await markFile(join(root, path))).stat?.size ?? 0) > 0
}
