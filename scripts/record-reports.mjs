// Records what real test runners print, into test/fixtures/reports. Needs a POSIX shell.
// Usage: node scripts/record-reports.mjs [PROJECT...]
// npm packages are installed into a temporary folder, or taken from the folder in RUNNERS.
// Node 20, pytest, cargo, go and mvn come from PATH; NEW_NODE is the path of Node 23 or later.
import { execSync, spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { homedir, hostname, tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

const PACKAGES = "jest@30 vitest@3 mocha@11 tape@5 ava@6 pnpm@9.15.9 turbo@2 typescript@5 eslint@9"
const fixtures = fileURLToPath(new URL("../test/fixtures/reports", import.meta.url))

const nodeRuns = (name, node) => ({
  [name]: `${node} --test test/math.test.js`,
  [`${name}-exit`]: `${node} --test exit.test.js ok.test.js`,
  [`${name}-midway`]: `${node} --test midway.test.js`,
  [`${name}-direct-exit`]: `${node} midway.test.js`,
  [`${name}-crash`]: `${node} --test crash.test.js ok.test.js`,
  [`${name}-hook`]: `${node} --test hook.test.js`,
})

/** Project name, then the name of each recording and its command. */
const RUNS = {
  node: {
    ...nodeRuns("node-tap", "node"),
    ...nodeRuns("node-spec", '"${NEW_NODE:?}"'),
    "node20-spec": "node --test --test-reporter=spec test/math.test.js",
    "node-syntax": "node syntax.js",
    tape: "tape tape.js",
    "tape-exit": "LEAVE=1 tape tape.js",
    ava: "echo {} > package.json; ava --tap ava.mjs",
  },
  mocha: {
    mocha: "mocha",
    "mocha-color": "FORCE_COLOR=1 mocha --color",
    "mocha-dot": "mocha -R dot",
    "mocha-min": "mocha -R min",
    "mocha-exit": "mocha exit.js",
    "mocha-crash": "mocha crash.js",
    "mocha-none": "mocha none.js",
    "mocha-twice": "mocha exit.js && mocha ok.js",
    "mocha-ok": "mocha ok.js",
  },
  jest: {
    jest: "jest -i test/",
    "jest-verbose": "jest -i --verbose test/",
    "jest-crash": "jest -i crash ok",
    "jest-exit": "jest -i exit",
  },
  vitest: {
    vitest: "vitest run test/",
    "vitest-verbose": "vitest run --reporter=verbose test/",
    "vitest-crash": "vitest run crash ok",
  },
  python: {
    pytest: "python3 -m pytest tests",
    "pytest-q": "python3 -m pytest -q tests",
    "pytest-qq": "python3 -m pytest -qq tests",
    "pytest-v": "python3 -m pytest -v tests",
    "pytest-vs": "python3 -m pytest -vs tests",
    "pytest-rA": "python3 -m pytest -rA --tb=short tests",
    "pytest-v-rA": "python3 -m pytest -v -rA tests",
    "pytest-collect": "python3 -m pytest odd/test_broken.py odd/test_syntax.py",
    "pytest-exit": "python3 -m pytest -v odd/test_exit.py",
    "pytest-import-exit": "python3 -m pytest odd/test_import_exit.py",
    "pytest-stop": "python3 -m pytest odd/test_stop.py",
    "junit-pytest": "python3 -m pytest tests --junit-xml=out.xml > /dev/null; cat out.xml",
    unittest: "python3 -m unittest discover -s unit",
    "unittest-v": "python3 -m unittest discover -v -s unit",
    "unittest-exit": "python3 -m unittest -v leave",
    "unittest-import": "python3 -m unittest discover -v -s odd -p test_broken.py",
    "python-syntax": "python3 -m compileall -q odd/test_syntax.py",
  },
  cargo: {
    cargo: "cargo test --no-fail-fast",
    "cargo-q": "cargo test -q --lib",
    "cargo-nocapture": "cargo test --lib -- --nocapture --test-threads=1",
    "cargo-exit": "cargo test --features leave --test api -- --test-threads=1",
    "cargo-build": "cargo test --features broken",
  },
  go: {
    go: "go test ./bare ./calc ./text",
    "go-v": "go test -v ./bare ./calc ./text",
    "go-cached": "go test ./text > /dev/null; go test ./text",
    "go-build": "go test ./broken ./text",
    "go-vet": "go vet ./broken",
    "go-panic": "go test -v ./panics",
    "go-exit": "go test -v ./leave",
    "go-init-exit": "go test -v ./early ./text",
  },
  maven: {
    maven: "mvn -B -ntp test",
    "junit-surefire": "sed '/<property /d' target/surefire-reports/TEST-*.xml",
  },
  tools: {
    tsc: "tsc --noEmit src/a.ts",
    "tsc-pretty": "tsc --noEmit --pretty src/a.ts",
    eslint: "eslint src/b.js",
    pnpm: "pnpm -r --no-bail test",
    turbo: "TURBO_TELEMETRY_DISABLED=1 turbo run test --continue --log-order=stream --no-update-notifier",
  },
}

/** A project is one text file in which a line `-- path --` starts each of its files. */
function unpack(project, root) {
  const parts = readFileSync(join(fixtures, "projects", `${project}.txt`), "utf8").split(/^-- (.+) --\n/m)
  for (let i = 1; i < parts.length; i += 2) {
    mkdirSync(dirname(join(root, parts[i])), { recursive: true })
    writeFileSync(join(root, parts[i]), parts[i + 1])
  }
}

const temp = realpathSync(mkdtempSync(join(tmpdir(), "record-")))
const runners = process.env.RUNNERS ?? temp
const ask = (command) => spawnSync(command, { shell: true, encoding: "utf8" }).stdout.trim()

try {
  if (runners === temp) execSync(`npm install --prefix . ${PACKAGES}`, { cwd: temp, stdio: "inherit" })
  const modules = join(runners, "node_modules")
  const env = {
    ...process.env,
    CI: "1",
    PATH: join(modules, ".bin") + delimiter + process.env.PATH,
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  }
  const installed = [
    [modules, "/project/node_modules"],
    [ask("python3 -c 'import sys; print(sys.prefix)'"), "/usr"],
    [ask("go env GOROOT"), "/usr/lib/go"],
    [homedir(), "/home/user"],
    [`hostname="${hostname()}"`, 'hostname="host"'],
  ].filter(([from]) => from)

  for (const project of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RUNS)) {
    const root = join(temp, project)
    unpack(project, root)
    symlinkSync(modules, join(root, "node_modules"))
    for (const [name, command] of Object.entries(RUNS[project])) {
      const run = spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd: root, env, encoding: "utf8" })
      if (run.status === 127) throw new Error(`${name} needs a program that is missing: ${run.stdout}`)
      const neutral = [[root, "/project"], ...installed].reduce(
        (text, [from, to]) => text.replaceAll(from, to),
        run.stdout.replace(/(?:\.\.\/)+[\w./-]*?node_modules/g, "node_modules"),
      )
      writeFileSync(join(fixtures, `${name}.txt`), neutral)
      console.log(`${name}: exit ${run.status}`)
    }
  }
} finally {
  rmSync(temp, { recursive: true, force: true })
}
