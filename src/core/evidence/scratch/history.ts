/** Gives a copy a repository of its own that reads like the user's. It has no remote and no hook. */
import { copyFile, mkdir, readdir, writeFile } from "node:fs/promises"
import { join, resolve } from "node:path"
import { gitIn, NO_USER_CONFIG, splitLines } from "../../../base/git"

export interface History {
  /** How many folders lie between the top of the repository and the root. */
  depth: number
  /** The user's object folder, which the copy borrows. */
  objects: string
  /** What to write in `.git`, and the user's files to copy there. */
  texts: Record<string, string>
  copies: Record<string, string>
}

/** Null outside a repository, or where it cannot be read. */
export const readHistory = (root: string) => askGit(root).catch(() => null)

async function askGit(root: string): Promise<History> {
  const git = gitIn(root, {})
  const asked = ["--absolute-git-dir", "--git-common-dir", "--show-object-format", "--show-prefix"]
  const [own = "", common = "", format = "", prefix = ""] = splitLines(await git(["rev-parse", ...asked]))
  const shared = resolve(root, common)
  const indexes = (await readdir(own)).filter((name) => /^(HEAD|index|sharedindex\..+)$/.test(name))
  const refs = await git(["for-each-ref", "--format=%(objectname) %(refname)"])
  return {
    depth: prefix.split("/").length - 1,
    objects: join(shared, "objects"),
    texts: {
      config: `[core]\nrepositoryformatversion = 1\ntrustctime = false\n${format === "sha256" ? "[extensions]\nobjectformat = sha256\n" : ""}`,
      // Git does without the first line, but the reader in the .NET SDK does not.
      "packed-refs": `# pack-refs with: \n${refs.toString()}`,
      "objects/info/alternates": `${join(shared, "objects")}\n`,
    },
    copies: { shallow: join(shared, "shallow"), ...Object.fromEntries(indexes.map((name) => [name, join(own, name)])) },
  }
}

export async function writeHistory(copy: string, { depth, texts, copies }: History) {
  const dir = resolve(copy, "../".repeat(depth), ".git")
  for (const folder of ["objects/info", "refs"]) await mkdir(join(dir, folder), { recursive: true })
  for (const [name, text] of Object.entries(texts)) await writeFile(join(dir, name), text)
  // Most repositories are not shallow, and a new one has no index.
  for (const [name, from] of Object.entries(copies)) await copyFile(from, join(dir, name)).catch(() => {})
}

/** After this, `git status` in the copy need not open the files that are as the index has them. */
export async function refreshIndex(copy: string) {
  await gitIn(copy, NO_USER_CONFIG)(["update-index", "-q", "--unmerged", "--refresh"]).catch(() => {})
}
