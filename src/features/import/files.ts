// Old files are only ever read. One that cannot be read counts as missing, so that it never stands in the way of new work.
import { readdir, readFile, stat } from "node:fs/promises"
import type * as z from "zod"
import { parseJson } from "../../base/files/files"

const MAX_BYTES = 32 * 1024 * 1024

export const namesIn = (folder: string) => readdir(folder).catch((): string[] => [])

export const statOf = (path: string) => stat(path).catch(() => null)

export async function oldText(file: string): Promise<string> {
  const stats = await statOf(file)
  if (!stats?.isFile() || stats.size > MAX_BYTES) return ""
  return new TextDecoder().decode(await readFile(file).catch(() => undefined))
}

export async function oldJson<Schema extends z.ZodType>(file: string, schema: Schema) {
  return schema.safeParse(parseJson(await oldText(file))).data
}

export async function oldLines<Schema extends z.ZodType>(file: string, schema: Schema) {
  const records = (await oldText(file)).split("\n").map((line) => schema.safeParse(parseJson(line)))
  return records.flatMap((record): z.output<Schema>[] => (record.success ? [record.data] : []))
}
