import { type Entry, type FileEdit, sameEntry } from "../../protocol/content"
import { mapLimited } from "./disk"
import { idOf, type LooseObjects, lostContent } from "./objects"
import { checkPath } from "./paths"

const FOLDER = "40000"
export const EMPTY_TREE = idOf("tree", Buffer.alloc(0))

type Child = Entry | { mode: typeof FOLDER; blob: string }
type Folder = Map<string, Child>
export type Listing = ReadonlyMap<string, Entry>
type Listed = { tree: string; files: Listing; paths?: string[] }

const NOTHING: Listed = { tree: EMPTY_TREE, files: new Map() }

const asFile = (child?: Child) => (child && child.mode !== FOLDER ? child : null)
const asTree = (child?: Child) => (child?.mode === FOLDER ? child.blob : EMPTY_TREE)

/** Splits paths at their first slash, into the files of this folder and the paths inside each subfolder. */
function byFirstName<T>(items: Iterable<[string, T]>) {
  const files: [string, T][] = []
  const folders = new Map<string, [string, T][]>()
  for (const [path, value] of items) {
    const slash = path.indexOf("/")
    if (slash < 0) {
      files.push([path, value])
      continue
    }
    const inside = folders.get(path.slice(0, slash)) ?? []
    inside.push([path.slice(slash + 1), value])
    folders.set(path.slice(0, slash), inside)
  }
  return { files, folders }
}

/** The store's trees. They are always loose and never borrowed, so working with them starts no process. */
export class Trees {
  /** A verification lists its baseline and the present content again and again, and the two differ in a few files. */
  private listed: Listed[] = []

  constructor(private readonly objects: LooseObjects) {}

  async entries(tree: string, paths: Iterable<string>) {
    const found = new Map<string, Entry>()
    const search = async (id: string, wanted: [string, string][]) => {
      const folder = await this.read(id)
      const { files, folders } = byFirstName(wanted)
      for (const [name, path] of files) {
        const entry = asFile(folder.get(name))
        if (entry) found.set(path, entry)
      }
      for (const [name, inside] of folders) await search(asTree(folder.get(name)), inside)
    }
    await search(
      tree,
      Array.from(paths, (path) => [path, path]),
    )
    return found
  }

  /** Sorted by path. */
  async list(tree: string): Promise<Listing> {
    const known = this.listed.find((one) => one.tree === tree)
    if (known) return known.files
    const near = this.listed[0] ?? NOTHING
    // Pruning may have taken the tree that was listed last.
    const files = await this.listFrom(near, tree).catch(() => this.listFrom(NOTHING, tree))
    this.listed = [{ tree, files }, near]
    return files
  }

  /** Like `list`, but copies nothing for a tree that has the same paths as one that was listed. */
  async view(tree: string) {
    for (const near of this.listed) {
      const edits = await this.diff(near.tree, tree).catch(() => null)
      if (!edits?.every(({ before, after }) => before && after)) continue
      const edited = new Map(edits.map(({ path, after }) => [path, after]))
      near.paths ??= [...near.files.keys()]
      return { paths: near.paths, entryAt: (path: string) => edited.get(path) ?? near.files.get(path) }
    }
    const files = await this.list(tree)
    const paths = [...files.keys()]
    Object.assign(this.listed.find((one) => one.tree === tree) ?? {}, { paths })
    return { paths, entryAt: (path: string) => files.get(path) }
  }

  async diff(from: string, to: string) {
    const edits: FileEdit[] = []
    const compare = async (oldId: string, newId: string, prefix: string) => {
      const [older, newer] = await Promise.all([this.read(oldId), this.read(newId)])
      for (const name of new Set([...older.keys(), ...newer.keys()])) {
        const [was, is] = [older.get(name), newer.get(name)]
        const [before, after] = [asFile(was), asFile(is)]
        if (!sameEntry(before, after)) edits.push({ path: prefix + name, before, after })
        if (asTree(was) !== asTree(is)) await compare(asTree(was), asTree(is), `${prefix}${name}/`)
      }
    }
    if (from !== to) await compare(from, to, "")
    return edits.sort((a, b) => (a.path < b.path ? -1 : 1))
  }

  async overlay(tree: string, changes: Map<string, Entry | null>) {
    for (const path of changes.keys()) checkPath(path)
    if (changes.size === 0) return tree
    const made: Buffer[] = []
    const result = await this.rewrite(tree, changes, made)
    await mapLimited(made, (bytes) => this.objects.write("tree", bytes))
    return result
  }

  /** Adds the tree and all that it holds to `ids`. What a lost tree held is passed over. */
  async collect(tree: string, ids: Set<string>) {
    const bytes = ids.has(tree) ? null : await this.objects.read("tree", tree)
    if (!bytes) return
    ids.add(tree)
    for (const child of parse(bytes).values()) {
      if (child.mode === FOLDER) await this.collect(child.blob, ids)
      else ids.add(child.blob)
    }
  }

  private async listFrom(near: Listed, tree: string) {
    const edits = await this.diff(near.tree, tree)
    const files = new Map(near.files)
    for (const { path, after } of edits) {
      if (after) files.set(path, after)
      else files.delete(path)
    }
    const isInOrder = near.files.size === 0 || edits.every(({ before }) => before)
    return isInOrder ? files : new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1)))
  }

  private async rewrite(tree: string, changes: Iterable<[string, Entry | null]>, made: Buffer[]): Promise<string> {
    const folder = await this.read(tree)
    const { files, folders } = byFirstName(changes)
    for (const [name, inside] of folders) {
      const blob = await this.rewrite(asTree(folder.get(name)), inside, made)
      if (blob !== EMPTY_TREE) folder.set(name, { mode: FOLDER, blob })
      else if (!asFile(folder.get(name))) folder.delete(name)
    }
    for (const [name, entry] of files) {
      if (entry) folder.set(name, entry)
      else if (asFile(folder.get(name))) folder.delete(name)
    }
    const bytes = serialize(folder)
    made.push(bytes)
    return idOf("tree", bytes)
  }

  private async read(id: string) {
    const bytes = id === EMPTY_TREE ? Buffer.alloc(0) : await this.objects.read("tree", id)
    if (!bytes) throw lostContent(id)
    return parse(bytes)
  }
}

function parse(bytes: Buffer) {
  const folder: Folder = new Map()
  for (let start = 0; start < bytes.length;) {
    const space = bytes.indexOf(0x20, start)
    const nul = bytes.indexOf(0, space)
    const mode = bytes.toString("latin1", start, space) as Child["mode"]
    start = nul + 21
    folder.set(bytes.toString("utf8", space + 1, nul), { mode, blob: bytes.toString("hex", nul + 1, start) })
  }
  return folder
}

/** Git sorts by bytes, and a folder as if its name ended in a slash. */
function serialize(folder: Folder) {
  const rows = Array.from(folder, ([name, { mode, blob }]) => {
    const bytes = Buffer.from(name).toString("latin1")
    const row = `${mode} ${bytes}\0${Buffer.from(blob, "hex").toString("latin1")}`
    return { key: mode === FOLDER ? `${bytes}/` : bytes, row }
  })
  rows.sort((a, b) => (a.key < b.key ? -1 : 1))
  return Buffer.from(rows.map(({ row }) => row).join(""), "latin1")
}
