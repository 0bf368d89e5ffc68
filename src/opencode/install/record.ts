import { mkdir, rm } from "node:fs/promises"
import { dirname, join } from "node:path"
import * as z from "zod"
import { readJson } from "../../base/files/files"
import { writeWhole } from "../../base/files/write-whole"
import { digest } from "../../base/hash"
import { parallaxHome } from "../../engine/paths"

/** What `install` did to one config file, so that `uninstall` can take back exactly that. */
const InstallRecord = z.object({
  format: z.literal(1),
  /** Still ours when the folder that it names is gone. */
  entry: z.string(),
  hadList: z.boolean(),
  /** Set if the file held no object. Its text is null if there was no file. */
  blank: z.object({ text: z.string().nullable() }).optional(),
})
export type InstallRecord = z.infer<typeof InstallRecord>

export const installsFolder = () => join(parallaxHome(), "installs")

const recordFile = (config: string) => join(installsFolder(), `${digest(config)}.json`)

export const readRecord = async (config: string) =>
  InstallRecord.safeParse(await readJson(recordFile(config))).data ?? null

export async function writeRecord(config: string, record: InstallRecord | null) {
  const file = recordFile(config)
  if (!record) return rm(file, { force: true })
  await mkdir(dirname(file), { recursive: true })
  await writeWhole(file, `${JSON.stringify(record)}\n`, { mode: 0o600 })
}
