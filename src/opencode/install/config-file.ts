import { type Node, parse } from "jsonc-parser"
import { messageOf, ParallaxError } from "../../base/errors"
import { readBytes } from "../../base/files/files"
import {
  appendChild,
  lineEndOf,
  maskPlaceholders,
  propertyOf,
  removeChild,
  replaceNode,
  sourceOf,
  valueOf,
} from "../../base/jsonc/edit"
import { readJsonc } from "../../base/jsonc/read"
import type { Generation } from "../program/program"

/** OpenCode 2 reads both lists. OpenCode 1 ignores `plugins`. */
export const LIST_KEYS = { v1: "plugin", v2: "plugins" } as const
const GENERATIONS = ["v1", "v2"] as const

const SCHEMA = '"$schema": "https://opencode.ai/config.json"'
const BOM = /^\xef\xbb\xbf/

interface ListedPlugin {
  generation: Generation
  spec: string
  /** The source of the options object, if the entry has one. */
  options: string | undefined
  item: Node
  specNode: Node
}

const quoted = (value: string) => Buffer.from(JSON.stringify(value)).toString("latin1")

/** One of OpenCode's config files. Each edit gives a new one. */
export class ConfigFile {
  private readonly root: Node | undefined

  /** `text` has one character for each byte, so that any encoding survives an edit. Null is no file. */
  constructor(
    readonly path: string,
    readonly text: string | null,
  ) {
    const masked = maskPlaceholders((text ?? "").replace(BOM, "   "))
    if (masked.includes("\0"))
      throw this.broken(0, "the file is not UTF-8, so OpenCode cannot read it. Save it as UTF-8")
    const { tree, fault } = readJsonc(masked)
    this.root = tree
    // The file may hold API keys, so no part of it goes into a message.
    if (fault) throw this.broken(fault.offset, `not valid JSON (${fault.why}). Correct that line`)
    if (this.root && this.root.type !== "object") throw this.broken(this.root.offset, "the file must hold one object")
    for (const generation of GENERATIONS) {
      const list = this.list(generation)
      if (list && list.type !== "array") throw this.broken(list.offset, `"${LIST_KEYS[generation]}" must be a list`)
    }
  }

  static async read(path: string): Promise<ConfigFile> {
    const bytes = await readBytes(path).catch((error: unknown) => {
      if (error instanceof ParallaxError) throw error
      throw new ParallaxError(`Cannot read ${path} (${messageOf(error)}). Make it a readable file.`, "UNAVAILABLE")
    })
    return new ConfigFile(path, bytes?.toString("latin1") ?? null)
  }

  get hasObject() {
    return this.root !== undefined
  }

  hasList(generation: Generation) {
    return this.list(generation) !== undefined
  }

  get plugins(): ListedPlugin[] {
    return GENERATIONS.flatMap((generation) =>
      (this.list(generation)?.children ?? []).flatMap((item) => {
        const [specNode, options] =
          item.type === "object" ? [valueOf(item, "package"), valueOf(item, "options")] : (item.children ?? [item])
        if (specNode?.type !== "string") return []
        // A placeholder may hold a Windows path, which is not JSON.
        const spec = parse(Buffer.from(this.source(specNode), "latin1").toString()) as string
        return { generation, spec, options: options && this.source(options), item, specNode }
      }),
    )
  }

  add(generation: Generation, spec: string, options?: string): ConfigFile {
    const withOptions = {
      v1: `[${quoted(spec)}, ${options}]`,
      v2: `{ "package": ${quoted(spec)}, "options": ${options} }`,
    }
    const entry = options ? withOptions[generation] : quoted(spec)
    const property = `"${LIST_KEYS[generation]}": [${entry}]`
    const text = this.text ?? ""
    const list = this.list(generation)
    if (list) return this.with(appendChild(text, list, entry))
    if (this.root) return this.with(appendChild(text, this.root, property))
    // Without a `$schema`, OpenCode would write one in.
    const lines = [...(text.replace(BOM, "") ? [""] : []), "{", `  ${SCHEMA},`, `  ${property}`, "}", ""]
    return this.with(text + lines.join(lineEndOf(text)))
  }

  replace({ specNode }: ListedPlugin, spec: string): ConfigFile {
    return this.with(replaceNode(this.text ?? "", specNode, quoted(spec)))
  }

  remove({ item }: ListedPlugin): ConfigFile {
    return this.with(removeChild(this.text ?? "", item))
  }

  /** Drops the list if it holds nothing, not even a comment. */
  withoutEmptyList(generation: Generation): ConfigFile {
    const property = propertyOf(this.root, LIST_KEYS[generation])
    const isEmpty = property && /^"\w+"\s*:\s*\[\s*\]$/.test(this.source(property))
    return isEmpty ? this.with(removeChild(this.text ?? "", property)) : this
  }

  /** Goes back to a file with no object, or to none, if all that follows it is the frame that `add` wrote. */
  withoutFrame(original: string | null): ConfigFile {
    const text = this.text ?? ""
    const frame = text.slice(original?.length).replace(/\s+/g, "")
    return text.startsWith(original ?? "") && frame === `{${SCHEMA.replace(" ", "")}}` ? this.with(original) : this
  }

  private list(generation: Generation) {
    return valueOf(this.root, LIST_KEYS[generation])
  }

  private source(node: Node) {
    return sourceOf(this.text ?? "", node)
  }

  private with(text: string | null) {
    return new ConfigFile(this.path, text)
  }

  private broken(offset: number, problem: string) {
    const line = (this.text ?? "").slice(0, offset).split(/\r\n|\r|\n/).length
    return new ParallaxError(`${this.path}:${line}: ${problem}. Parallax left the file alone.`, "CORRUPT_DATA")
  }
}
