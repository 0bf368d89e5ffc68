// The files that parallax-opencode's installers copied into a config folder.
import { lstat, readFile } from "node:fs/promises"
import { join } from "node:path"
import * as z from "zod"
import { readJson, unlessMissing } from "../../base/files/files"
import { sha256 } from "../../base/hash"
import { PREDECESSOR } from "./identify"

export const MANIFEST = ".parallax-install.json"
const ENGINE = "plugins/parallax-engine.js"

/** What an installer without a manifest may have left, with the SHA-256 that 0.7.4 ships, if it ships the file. */
const KNOWN_FILES: Record<string, string | null> = {
  "agents/parallax.md": "23260ad294041462bcbf14c133257da62ae3452c33122ed4e87a5dc9e2b06d60",
  "agents/horizon.md": "332121a3b3ff1fa70d8f6fd2d0b2a17988de5d0d915aae283549aa6de88af8c2",
  "agents/horizon-worker.md": "f6268c05b585d97378a0ea507ba077c7f0a20e44954d5030aa8e03b48ab09187",
  "agents/horizon-auditor.md": "99eca310828186d0c8f159b424e2a6b9ff87bdfed98dfb10c8f3b971b096960c",
  "skills/parallax-plan/SKILL.md": "fca1ebb0922b61f8413b1bba1cb1b2bec0f5f70afe21f0b3bdfd57f6ec83d556",
  "skills/parallax-debug/SKILL.md": "8d1c4061a6ff416bdf9f1017f528377a7335ceca3dbccde0f9f5ff85d4983a02",
  "skills/parallax/SKILL.md": null,
  "skills/horizon/SKILL.md": null,
  [ENGINE]: "eab36a9dc8f73ab5261fd0d293d4fcb53bcbb2464a6876ebbe09ff5f491e20ab",
  "plugins/parallax-engine.d.ts": "d9881e72d8e85688c5f433351d943371a1708d5fc03f6c4537ee64ccd1933d96",
}

const Manifest = z.object({
  package: z.literal(PREDECESSOR),
  assets: z.array(z.object({ path: z.string(), sha256: z.string(), managed: z.boolean().optional() })),
})

const staysInside = (path: string) => /^(agents|skills|plugins)\//.test(path) && !/(^|\/)\.\.(\/|$)|[\\:\0]/.test(path)

export interface Leftover {
  path: string
  /** False for a file that was edited, is a link, was the user's before, or that we have no hash for. */
  unmodified: boolean
  /** OpenCode loads it as a plugin, with or without an entry. */
  loads: boolean
}

/** `isListed` says whether a config there has the predecessor's entry. */
export async function leftoversIn(folder: string, isListed: boolean): Promise<Leftover[]> {
  const manifest = Manifest.safeParse(await readJson(join(folder, MANIFEST))).data
  const assets = manifest?.assets.filter(({ path }) => staysInside(path)) ?? []
  const hashes = {
    ...KNOWN_FILES,
    ...Object.fromEntries(assets.map(({ path, sha256, managed }) => [path, managed === false ? null : sha256])),
  }

  const found: (Leftover & { isAsset: boolean })[] = []
  for (const [name, hash] of Object.entries(hashes)) {
    const path = join(folder, name)
    const stats = await unlessMissing(lstat(path))
    if (!stats) continue
    const unmodified = stats.isFile() && sha256(await readFile(path)) === hash
    found.push({ path, unmodified, loads: name === ENGINE, isAsset: assets.some((asset) => asset.path === name) })
  }
  // With no other sign of the predecessor, a file of one of these names is the user's own setting for our agent.
  const wasInstalled = isListed || found.some(({ loads }) => loads)
  const leftovers = found
    .filter(({ unmodified, isAsset }) => unmodified || isAsset || wasInstalled)
    .map(({ path, unmodified, loads }) => ({ path, unmodified, loads }))
  // The manifest stays for as long as it is what tells that an edited file came from the predecessor.
  const isSpent = manifest && found.every(({ isAsset, unmodified }) => unmodified || !isAsset)
  return isSpent ? [...leftovers, { path: join(folder, MANIFEST), unmodified: true, loads: false }] : leftovers
}
