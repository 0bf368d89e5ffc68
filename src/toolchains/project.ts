import { manifestOf } from "."
import { fileKind, fromFileNames, inFixtureFolder, inTestFolder, isTestFile, isThirdParty } from "./file-kinds"
import { matching } from "./shared/path-index"
import type { Project, ProjectFiles } from "./toolchain"

const CHECKED_BY = fromFileNames(({ checkedBy }) => checkedBy)

/** A toolchain imports no other. This is how it learns what they know. */
export const projectOf = (files: ProjectFiles): Project => ({
  paths: files.paths,
  read: (path) => files.read(path),
  digest: files.digest?.bind(files) ?? (async (path, work) => work((await files.read(path)) ?? "")),
  own: (pattern) =>
    matching(files.paths, pattern)
      .filter((path) => !isThirdParty(path) && !inFixtureFolder(path))
      .sort(),
  isSample: (dir) => inTestFolder(`${dir}/`),
  kindOf: fileKind,
  isTestFile,
  isPackageManifest: (path) => manifestOf(path)?.startsPackage !== undefined,
  languagesCheckedBy: (text) => CHECKED_BY.flatMap(([command, languages]) => (command.test(text) ? languages : [])),
})
