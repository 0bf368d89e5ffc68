import * as z from "zod"

export const PackName = z.enum(["memory", "goals", "hashline", "cost", "models", "scripts", "codemap"])
export type PackName = z.infer<typeof PackName>

const ON_BY_DEFAULT: PackName[] = ["memory"]

export const PacksConfig = z.union(
  [z.array(PackName), z.partialRecord(PackName, z.boolean())],
  `Switch packs on or off by name, such as { "hashline": true }. The packs are ${PackName.options.join(", ")}`,
)
export type PacksConfig = z.infer<typeof PacksConfig>

/** A list names all the packs that are on. An object changes the defaults. */
export const packsOn = (config: PacksConfig): PackName[] =>
  PackName.options.filter((name) =>
    Array.isArray(config) ? config.includes(name) : (config[name] ?? ON_BY_DEFAULT.includes(name)),
  )
