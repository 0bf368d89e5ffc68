// Which ignored files a build, an install or a tool makes again. They are not kept, and so never fill the review.
import { posix } from "node:path"
import { fileKind, inToolFolder } from "../../toolchains/file-kinds"
import { isDependencyFolder } from "./dependencies"
import type { Listing } from "./trees"

const FOLDERS = new Set([
  ...["build", "_build", "out", ".output", "target", "obj", "bin", "_site", "storybook-static"],
  ...["coverage", "test-results", "vendor", "bower_components", "Pods", ".yarn", ".terraform"],
  ...[".angular", ".astro", ".dart_tool", ".docusaurus", ".vs"],
])
const DISTRIBUTION = /^dist([-_].+)?$/

/** Names that mean a build's output only beside one of these files. */
const FOLDERS_BESIDE: [RegExp, string[]][] = [
  [/^(lib|es|esm|cjs|types|generated)$/, ["package.json"]],
  [/^site$/, ["mkdocs.yml"]],
  [/^public$/, ["hugo.toml", "hugo.yaml", "gatsby-config.js", "gatsby-config.ts"]],
  [/^(tmp|log)$/, ["Gemfile"]],
]

const FILES = /\.(map|pid|swp|swo)$|(^|\/)(next-env\.d\.ts|\.idea\/workspace\.xml)$/
const COMPILED = /(\.d\.[cm]?ts|\.[cm]?js|\.css)$/
const SOURCES = [".ts", ".tsx", ".mts", ".cts", ".scss", ".less"]

export async function isRemadeFolder(root: string, folder: string, content: Listing) {
  const name = posix.basename(folder)
  if (FOLDERS.has(name) || DISTRIBUTION.test(name) || inToolFolder(`${folder}/`)) return true
  const isBeside = (file: string) => content.has(posix.join(folder, "..", file))
  return (
    FOLDERS_BESIDE.some(([names, files]) => names.test(name) && files.some(isBeside)) ||
    isDependencyFolder(root, folder)
  )
}

export function isRemadeFile(path: string, content: Listing) {
  if (FILES.test(path) || fileKind(posix.basename(path)) === "output") return true
  return COMPILED.test(path) && SOURCES.some((ending) => content.has(path.replace(COMPILED, ending)))
}
