import { constants, cp, lstat, realpath, rm } from "node:fs/promises"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { describePath, firstExecutable, isReachable, onPath, type SearchPlace } from "../../base/process/programs"
import { upFrom } from "../shared/packages"
import { wordsOf } from "../shared/text"
import type { ReadyCopy } from "../surroundings"
import type { Toolchain } from "../toolchain"
import { ci } from "./ci"
import { discover } from "./discover"
import { handles, NOT_INSTALLED, plan, vendorFolders } from "./launch"
import { composerJson, readScripts } from "./manifest"
import { output } from "./output"
import { suppressions, syntax } from "./test-syntax"

/** The one beside the files under test, since it loads the classes of the project that it is installed in. */
async function findPhpunit(dir: string, place: SearchPlace) {
  const installed = vendorFolders(dir, place.cwd).map((vendor) => join(vendor, "bin", "phpunit"))
  const found = await firstExecutable([...installed, ...onPath("phpunit", place)], place.env)
  if (found) return found
  throw new ParallaxError(
    `phpunit was not found in vendor/bin or on ${describePath(place.env)}. Run "composer install".`,
    "UNAVAILABLE",
  )
}

/** Composer's autoloader finds the project from its own real path. Through a link, it would load the user's files. */
async function copyVendorFolders(copy: ReadyCopy) {
  for (const dir of upFrom(copy.check.dir)) {
    const vendor = join(copy.path, dir, "vendor")
    const isLink = (await lstat(vendor).catch(() => null))?.isSymbolicLink()
    if (!isLink || !(await isReachable(join(vendor, "autoload.php")))) continue
    const installed = await realpath(vendor)
    await rm(vendor)
    await cp(installed, vendor, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE })
  }
  return {}
}

export const php: Toolchain = {
  name: "php",
  ecosystems: ["php"],
  files: {
    languages: { php: ["php"] },
    checkedBy: [[/\b(phpunit|pest)\b/, ["php"]]],
    lockfiles: ["composer.lock"],
    checkNames: [/^composer\.json$|^(phpunit|psalm|\.?phpcs)(\.dist)?\.xml(\.dist)?$|^phpstan.*\.neon(\.dist)?$/],
    runsAsTest: (_path, name) => /(Tests?\d*|IT|Spec)\.php$/.test(name),
    toolFolders: /(^|\/)\.phpunit\.cache\//,
    outputNames: /^\.phpunit\.result\.cache$/,
  },
  discover,
  ci,
  manifests: [composerJson],
  run: {
    runners: ["phpunit"],
    variables: { COMPOSER_NO_INTERACTION: "1" },
    programs: { phpunit: findPhpunit },
    launch: { handles, plan },
    explainMissing: (text) =>
      /(Cannot open|Failed opening required|Failed to open stream).*vendor\/autoload\.php/.test(text)
        ? NOT_INSTALLED
        : undefined,
  },
  installed: {
    audit: {
      // Composer rewrites its loader, and the proxies of programs, in folders that stay.
      open: (folder, content) =>
        folder.endsWith("vendor") && [...content].some((path) => path.endsWith("composer.json"))
          ? ({ path, isInNewFolder }) =>
              Promise.resolve(isInNewFolder || /^(autoload\w*\.php$|(composer|bin)\/[^/]+$)/.test(path))
          : undefined,
    },
  },
  output,
  tests: {
    syntax,
    suppressions,
    holds: /\bfunction test|#\[Test\]/,
    skipCall: /(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)/,
    tripwire: { files: /\.php$/, assertion: /(?<=^\s*)(?:\$this->|self::|static::)assert/, wire: "self::fail(); " },
  },
  definition: {
    interpreters: /^php$/,
    loadingOptions: /^--(bootstrap|configuration)$/,
    taskRunners: /\bcomposer\b/,
    configNames: /^phpunit(\.dist)?\.xml(\.dist)?$/,
    scripts: {
      manifest: "composer.json",
      read: readScripts,
      calledIn: (command) => wordsOf(command).flatMap((word) => /^@(.+)/.exec(word)?.[1] ?? []),
      isCalled: (script, words) => words.has(script),
      runsAfter: /^post-/,
    },
  },
  copy: { afterFiles: copyVendorFolders },
}
