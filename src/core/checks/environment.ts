import type { Environment } from "../../protocol/checks"
import { fromToolchains, variablesOf } from "../../toolchains"

const REMOVED = [
  ...fromToolchains(({ run }) => run?.removedVariables),
  // Set inside a git hook. A test that makes a repository of its own would write to the user's.
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)$/,
  /^(FORCE_COLOR|CLICOLOR_FORCE)$/,
  // Runners that notice an agent stop naming the tests that pass.
  /^(AGENT|AI_AGENT|OPENCODE|CLAUDECODE|CLAUDE_CODE|CURSOR_AGENT|GEMINI_CLI)$/,
]

// Not CI: tests that skip themselves there would not be those of the user's own run.
const ADDED = { NO_COLOR: "1", ...variablesOf(({ run }) => run?.variables) }

/** The caller's environment, made fit for an unattended run. */
export function checkEnvironment(given: Environment, cwd: string): Environment {
  const kept = Object.entries(given).filter(
    ([name, value]) => value !== undefined && !REMOVED.some((pattern) => pattern.test(name)),
  )
  return { ...Object.fromEntries(kept), ...ADDED, ...(given.PWD && { PWD: cwd }) }
}
