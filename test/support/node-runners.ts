// Jest and Vitest for the tests that run them. They are large, so they are installed on first use.
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { execa } from "execa"
import { lock } from "proper-lockfile"

const PACKAGES = [
  "jest@29.7.0",
  "jest-environment-jsdom@29.7.0",
  "@types/jest@29.5.14",
  "ts-jest@29.4.1",
  "typescript@5.9.2",
  "vite@6.3.6",
  "vitest@3.2.4",
]
const FOLDER = fileURLToPath(new URL("../../.cache/node-runners", import.meta.url))

/** Gives a project these as its installed packages. */
export async function linkRunners(project) {
  const done = join(FOLDER, PACKAGES.join(" ").replaceAll("/", "+"))
  mkdirSync(FOLDER, { recursive: true })
  const release = await lock(FOLDER, { stale: 60_000, retries: { retries: 900, maxTimeout: 1000 } })
  try {
    if (!existsSync(done)) {
      writeFileSync(join(FOLDER, "package.json"), "{}")
      await execa("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...PACKAGES], { cwd: FOLDER })
      writeFileSync(done, "")
    }
  } finally {
    await release()
  }
  symlinkSync(join(FOLDER, "node_modules"), project.path("node_modules"))
}

/** Mocha and esbuild are among these. */
export const linkOwnPackages = (project) =>
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), project.path("node_modules"))
