import { isAbsolute, join, posix, relative, sep } from "node:path"
import { uniq } from "es-toolkit"
import { splitNul } from "../../base/git"
import { CACHES } from "../../toolchains/file-kinds"
import { dependencyFoldersIn, isDependencyFolder } from "./dependencies"
import { mapLimited, stampOf, statOf, STATS_AT_ONCE } from "./disk"
import { configStamp, findGlobalExcludes, literalRule, outsideRules } from "./ignore-rules"
import { openNested } from "./indexing"
import { foldersAbove, isPrivate } from "./paths"
import type { PrivateRepository } from "./private-repository"
import { type Repository, repositoryAt } from "./repository"
import { foldCase, Spelling } from "./spelling"
import type { State } from "./state"

const withoutSlash = (path: string) => path.replace(/\/$/, "")

/** Finds the paths that may differ from the index, and keeps `state` up to date on what is left out. */
export class Survey {
  private readonly nested = new Map<string, Repository>()
  private readonly opened = new Set<string>()

  constructor(
    private readonly home: PrivateRepository,
    private readonly state: State,
    private readonly user: Repository | null,
  ) {}

  /** Hands git the ignore rules that lie outside the root, and tells whether they changed. */
  async writeRules() {
    const { home, state, user } = this
    const stamp = await configStamp(user)
    if (stamp !== state.globalExcludes.stamp) {
      state.globalExcludes = { stamp, file: await findGlobalExcludes(home.root, user) }
    }
    for (const folder of state.nested) {
      const repository = await repositoryAt(join(home.root, folder))
      if (repository) this.nested.set(folder, repository)
    }
    return home.put("info/exclude", await outsideRules(state.globalExcludes.file, user, this.nested))
  }

  async candidates(): Promise<string[]> {
    const { home, state } = this
    const outsideChanged = await this.writeRules()
    const remain = await mapLimited(state.dependencies, (folder) => isDependencyFolder(home.root, folder))
    state.dependencies = state.dependencies.filter((_, index) => remain[index])
    const hadDependencies = state.dependencies.length > 0

    const [modified, untracked] = await Promise.all([this.modified(), this.untracked()])
    if (await this.openRepositoriesAmong(modified, untracked)) return this.candidates()
    const paths = [...modified, ...untracked.map(withoutSlash)]
    if ((await this.ignoreFilesChanged(paths)) || outsideChanged) {
      state.tracked = { ...state.tracked, stamp: "" }
      if (hadDependencies) {
        // They may be ignored by now, and so no longer worth a notice.
        state.dependencies = []
        return this.candidates()
      }
    }
    return [...paths, ...(await this.formerSpellings(untracked)), ...(await this.newlyTracked())]
  }

  /** After a rename that changes only case, git sees the new name but may not miss the old one, which still opens. */
  private async formerSpellings(untracked: string[]) {
    const { home, state } = this
    if (!state.index || untracked.length === 0) return []
    const known = new Set(state.unindexed.map(({ path }) => path))
    const added = untracked.filter((path) => !known.has(path))
    const root = added.length > 0 && (await statOf(home.root))
    if (!root) return []
    const spelling = new Spelling(home.root)
    const isLoose = await mapLimited(added, (path) => spelling.isLoose(path, root.dev))
    const names = new Set(added.filter((_, index) => isLoose[index]).map(foldCase))
    if (names.size === 0) return []
    return (await home.trees.view(state.base)).paths.filter((path) => names.has(foldCase(path)))
  }

  private async ignoreFilesChanged(paths: string[]) {
    const files = paths.filter((path) => posix.basename(path) === ".gitignore")
    const stamp = (await mapLimited(files, (path) => statOf(join(this.home.root, path)))).map(stampOf).join()
    const changed = stamp !== this.state.ignoreFilesStamp
    this.state.ignoreFilesStamp = stamp
    return changed
  }

  /** Tells whether there were any. Git ends the name of an untracked repository with a slash. */
  private async openRepositoriesAmong(modified: string[], untracked: string[]) {
    const hasGit = await mapLimited(modified, (path) => statOf(join(this.home.root, path, ".git")), STATS_AT_ONCE)
    const folders = [
      ...modified.filter((_, index) => hasGit[index]),
      ...untracked.filter((path) => path.endsWith("/")).map(withoutSlash),
    ].filter((folder) => !this.opened.has(folder))
    if (folders.length === 0) return false
    folders.forEach((folder) => this.opened.add(folder))
    await openNested(this.home, this.state, folders)
    return true
  }

  private get env() {
    return { GIT_INDEX_FILE: this.home.indexFile(this.state.index ?? "none") }
  }

  private get excludeArgs() {
    const rules = [...CACHES, ...this.state.dependencies.map(literalRule)]
    return rules.map((rule) => `--exclude=${rule}/`)
  }

  private async modified() {
    if (!this.state.index) return []
    const paths = splitNul(await this.home.git(["diff-files", "--name-only", "-z"], { env: this.env }))
    return paths.filter((path) => !isPrivate(path))
  }

  private async untracked() {
    const { home } = this
    const args = ["ls-files", "-z", "--others", "--exclude-standard", "--exclude=.parallax/", ...this.excludeArgs]
    const own = relative(home.root, home.dir)
    if (!own.startsWith(`..${sep}`) && !isAbsolute(own))
      args.push(`--exclude=${literalRule(own.replaceAll(sep, "/"))}/`)
    return this.withoutDependencies(splitNul(await home.git(args, { env: this.env })))
  }

  private async withoutDependencies(paths: string[]) {
    const known = new Set(this.state.unindexed.map(({ path }) => path))
    const folders = new Set(dependencyFoldersIn(paths.filter((path) => !known.has(path))))
    if (folders.size === 0) return paths
    for (const path of await this.trackedPaths([])) foldersAbove(path).forEach((folder) => folders.delete(folder))
    this.state.dependencies = uniq([...this.state.dependencies, ...folders]).sort()
    return paths.filter((path) => !foldersAbove(path).some((folder) => folders.has(folder)))
  }

  /** Asks the user's git only when one of its indexes, or a rule, has changed. */
  private async newlyTracked() {
    const { state } = this
    const repositories = [...(this.user ? [this.user] : []), ...this.nested.values()]
    const indexes = await mapLimited(repositories, ({ gitDir }) => statOf(join(gitDir, "index")))
    const stamp = [...state.dependencies, ...indexes.map(stampOf)].join()
    if (stamp === state.tracked.stamp) return []
    const known = new Set(state.tracked.paths)
    const paths = await this.trackedPaths(["--ignored", "--exclude-standard", ...CACHES.map((name) => `-x${name}/`)])
    const inDependencies = state.dependencies.length === 0 ? [] : await this.trackedInDependencies()
    state.tracked = { stamp, paths: [...paths, ...inDependencies].filter((path) => !isPrivate(path)) }
    return state.tracked.paths.filter((path) => !known.has(path))
  }

  private async trackedInDependencies() {
    return this.trackedPaths(["--", ...this.state.dependencies.map((folder) => `:(literal)${folder}/`)])
  }

  /** `filter` narrows the outer repository alone, since a nested one does not know the rules around it. */
  private async trackedPaths(filter: string[]) {
    const outer = this.user ? splitNul(await this.user.git(["ls-files", "-z", "--cached", ...filter])) : []
    const inner = await mapLimited([...this.nested], async ([folder, { git }]) =>
      splitNul(await git(["ls-files", "-z"])).map((path) => `${folder}/${path}`),
    )
    return [outer, ...inner].flat()
  }
}
