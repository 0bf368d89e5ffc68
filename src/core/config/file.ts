import { isUtf8 } from "node:buffer"
import { readFile, writeFile } from "node:fs/promises"
import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser"
import { hasCode, messageOf, ParallaxError } from "../../base/errors"
import { decode } from "../../base/files/decode"
import { readBytes } from "../../base/files/files"
import { writeWhole } from "../../base/files/write-whole"
import { removeChild } from "../../base/jsonc/edit"
import type { Config } from "../../protocol/config"
import { requireConfig } from "./parse"

const TEMPLATE = `{
  "version": 1,
  "strictness": "strict",
  "trivialPatterns": [],
  "highRiskPatterns": []
}
`

export async function readConfigText(file: string): Promise<string | null> {
  try {
    const bytes = await readBytes(file)
    return bytes && decode(bytes)
  } catch (error) {
    if (error instanceof ParallaxError) throw error
    throw new ParallaxError(
      `Cannot read ${file} (${messageOf(error)}). Make it a readable file, or remove it.`,
      "UNAVAILABLE",
    )
  }
}

/** False when there is one already. */
export async function createConfig(file: string): Promise<boolean> {
  try {
    await writeFile(file, TEMPLATE, { flag: "wx" })
    return true
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false
    throw error
  }
}

export const setConfigValue = <Key extends keyof Config>(file: string, key: Key, value: Config[Key]) =>
  setJsonValue(file, [key], value, requireConfig)

function without(text: string, path: string[]) {
  const tree = parseTree(text)
  const property = tree && findNodeAtLocation(tree, path)?.parent
  return property ? removeChild(text, property) : text
}

function withValue(text: string, path: string[], value: unknown) {
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +(?=")/m.exec(text)?.[0].length ?? 2 }
  return applyEdits(text, modify(text, path, value, { formattingOptions, getInsertionIndex: () => 0 }))
}

/** Changes one value and no other byte. `undefined` removes it. `check` throws for a text that must not stand. */
export async function setJsonValue(file: string, path: string[], value: unknown, check?: (text: string) => unknown) {
  const bytes = await readFile(file)
  const text = decode(bytes)
  if (!isUtf8(bytes)) {
    throw new ParallaxError(
      `${file} is not UTF-8, so Parallax leaves it alone. Set "${path.join(".")}" there by hand.`,
      "UNSUPPORTED",
    )
  }
  check?.(text)
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : ""
  const body = text.slice(bom.length)
  const changed = bom + (value === undefined ? without(body, path) : withValue(body, path, value))
  check?.(changed)
  await writeWhole(file, changed)
  return changed
}
