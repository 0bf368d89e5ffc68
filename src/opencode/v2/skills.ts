import { readdir, readFile } from "node:fs/promises"
import { join } from "node:path"
import { parse } from "yaml"
import * as z from "zod"
import type { OpenCodeConfig } from "../plugin/opencode"
import type { Api } from "./api"

const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---\r?\n(.*)$/s
const Head = z.object({ name: z.string(), description: z.string().optional() })

/** OpenCode 2 takes a plugin's skills one by one, not by their folder. */
export async function registerSkills(api: Api, config: OpenCodeConfig) {
  const skills = (await Promise.all((config.skills?.paths ?? []).map(skillsIn))).flat()
  await api.skill.transform((editor) => skills.forEach((skill) => editor.add(skill)))
}

async function skillsIn(folder: string) {
  const files = (await readdir(folder, { recursive: true })).filter((file) => /(^|[\\/])SKILL\.md$/.test(file))
  return Promise.all(
    files.sort().map(async (file) => {
      const path = join(folder, file)
      const [, head = "", content = ""] = FRONT_MATTER.exec(await readFile(path, "utf8")) ?? []
      const { name, description } = Head.parse(parse(head, { logLevel: "error" }))
      return { id: name, name, description, path, content: content.trim() }
    }),
  )
}
