import type { Environment } from "../../protocol/checks"

const REMOVED = [
  // They make a runner take itself for the child of another, or a runtime for another program.
  /^(NODE_TEST_\w+|NODE_CHANNEL_\w+|NODE_UNIQUE_ID|ELECTRON_RUN_AS_NODE|BUN_BE_BUN|JEST_WORKER_ID|MOCHA_WORKER_ID)$/,
  /^(VITEST|VITEST_(WORKER_ID|POOL_ID|MODE)|PYTEST_CURRENT_TEST|PYTEST_XDIST_WORKER\w*|MAKEFLAGS|MFLAGS|MAKELEVEL)$/,
  /^npm_(package_\w+|lifecycle_\w+|config_(local_prefix|workspaces?|if_present))$/i,
  // Set inside a git hook. A test that makes a repository of its own would write to the user's.
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)$/,
  /^(FORCE_COLOR|CLICOLOR_FORCE|PY_COLORS|CARGO_TERM_COLOR)$/,
  // Runners that notice an agent stop naming the tests that pass.
  /^(AGENT|AI_AGENT|OPENCODE|CLAUDECODE|CLAUDE_CODE|CURSOR_AGENT|GEMINI_CLI)$/,
]

const ADDED = { CI: "true", NO_COLOR: "1", PYTHONDONTWRITEBYTECODE: "1" }

/** The caller's environment, made fit for an unattended run. */
export function checkEnvironment(given: Environment, cwd: string): Environment {
  const kept = Object.entries(given).filter(
    ([name, value]) => value !== undefined && !REMOVED.some((pattern) => pattern.test(name)),
  )
  return { ...Object.fromEntries(kept), ...ADDED, ...(given.PWD && { PWD: cwd }) }
}

/** Windows spells names in any case, and a copy of `process.env` no longer hides that. */
export function variable(env: Environment, name: string) {
  if (process.platform !== "win32") return env[name]
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1]
}
