import { mkdir, readdir, rm } from "node:fs/promises"
import { join } from "node:path"
import { readJson, unlessMissing } from "../base/files/files"
import { writeWhole } from "../base/files/write-whole"
import { isAlive } from "../base/process/owner"
import { fileNameFor } from "../engine/paths"
import { Endpoint } from "../protocol/link"

const fileOf = (folder: string, name: string) => join(folder, `${fileNameFor(name)}.json`)

const readEndpoint = async (file: string) => Endpoint.safeParse(await readJson(file)).data

/** Returns a function that withdraws it, unless a successor has taken the name. */
export async function publishEndpoint(folder: string, name: string, address: string, token: string) {
  const endpoint: Endpoint = { format: 1, address, token, pid: process.pid }
  const file = fileOf(folder, name)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  await writeWhole(file, JSON.stringify(endpoint), { mode: 0o600, fsync: false })
  return async () => {
    if ((await readEndpoint(file))?.token === token) await rm(file, { force: true })
  }
}

/** The living editors of a root. An OpenCode that one of them started talks to that one alone. */
export async function findEndpoints(folder: string, name: string | undefined): Promise<Endpoint[]> {
  const files = name
    ? [fileOf(folder, name)]
    : ((await unlessMissing(readdir(folder))) ?? []).map((file) => join(folder, file))
  const endpoints = await Promise.all(files.map(readEndpoint))
  return endpoints.flatMap((endpoint) => (endpoint && isAlive({ pid: endpoint.pid, started: null }) ? endpoint : []))
}
