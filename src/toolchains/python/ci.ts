import { basename, dirname } from "node:path"
import { onPath } from "../../base/process/programs"
import type { KnownChecks, KnownTool } from "../known-checks"
import { setOf } from "../shared/path-index"
import { absentPackage } from "./absent"
import { followNox } from "./nox"
import { followHooks } from "./pre-commit"
import { findPython } from "./run"
import { followTox, toxFile } from "./tox"

const CHECKERS = "mypy|pyright|basedpyright|ruff|flake8|pylint|pyflakes|pycodestyle|pydocstyle|black|isort|bandit"
const PYTHON = String.raw`python[\d.]*(?: -[bBIuE]+| -[WX] ?\S+)*`
const UV_VALUE = "with|with-editable|with-requirements|from|group|only-group|no-group|extra|python|package|resolution"

const formatter = (command: RegExp): KnownTool => ({ command, kind: "lint", rewrites: /^(?!.* (--check|-c\b|--diff))/ })

export const ci: KnownChecks = {
  tools: [
    {
      command: /^(pytest|py\.test)( |$)/,
      kind: "test",
      widens: / --doctest-(modules|glob=\S+)/g,
      stricter: /-W ?error\S*/,
    },
    { command: new RegExp(String.raw`^${PYTHON} (-m (pytest|unittest)|(\./)?manage\.py test)( |$)`), kind: "test" },
    formatter(/^(black|isort|ruff format)( |$)/),
    // Its settings can turn fixes on.
    { command: /^ruff (check|\.)( |$)/, kind: "lint", adds: ["--no-fix"] },
    { command: /^flake8( |$)/, kind: "lint", adds: ["--extend-exclude=.venv,venv"] },
    { command: /^codespell( |$)/, kind: "lint", rewrites: / -w( |$)/ },
    {
      command: /^(mypy|(based)?pyright|(ty|pyrefly) check|pylint|pyflakes|pycodestyle|pydocstyle|bandit)( |$)/,
      kind: "lint",
    },
  ],
  setup: new RegExp(
    String.raw`^(${PYTHON} -m )?(pip3?|pipx install|venv|virtualenv|ensurepip|conda|mamba|coverage (combine|xml|html|erase|json|lcov)|(uv|poetry|pdm|pipenv) (sync|install|pip|venv|python|tool install|config|env|add))( |$)`,
  ),
  // Each of these would install first. The tool itself is found only where it is installed already.
  prefix: new RegExp(
    [
      String.raw`(uv run|uvx|uv tool run|(poetry|pdm|pipenv|pipx) run)( (--(${UV_VALUE})|-p) \S+| -\S+)* (?!-)`,
      String.raw`(${PYTHON} -I?m )?coverage run( --(source|rcfile|include|omit) \S+| --?(?!m )\S+)* -m (?=pytest)`,
      String.raw`${PYTHON} -I?m (?=(${CHECKERS}|pytest|tox|nox|pre_commit)\b)`,
      String.raw`(\./)?\.?venv/bin/`,
    ].join("|"),
  ),
  runsFile: /^python3?$/,
  actions: {
    "astral-sh/ruff-action": ({ args = "check", src = "." }) => `ruff ${args} ${src}`,
    "chartboost/ruff-action": ({ args = "check", src = "." }) => `ruff ${args} ${src}`,
    "psf/black": ({ options = "--check --diff", src = "." }) => `black ${options} ${src}`,
    "jakebailey/pyright-action": ({ "working-directory": dir = ".", project, "extra-args": args = "" }) =>
      `cd ${dir} && pyright ${project ? `-p ${project}` : ""} ${args}`,
    "py-actions/flake8": ({ path = ".", args = "" }) => `flake8 ${args} ${path}`,
    "pre-commit/action": ({ extra_args = "--all-files" }) => `pre-commit run ${extra_args}`,
    "j178/prek-action": () => "pre-commit run --all-files",
  },
  async follow(call, project) {
    const [program = ""] = call.words
    if (program === "tox") return followTox(call, project)
    if (program === "nox") return followNox(call, project)
    return /^(pre[-_]commit|prek)$/.test(program) ? followHooks(call, project) : null
  },
  async usualSteps(project) {
    const tox = await toxFile(project, ".")
    const nox = setOf(project.paths).has("noxfile.py") ? [{ file: "noxfile.py", run: "nox" }] : []
    return [...(tox ? [{ file: tox.file, run: "tox" }] : []), ...nox]
  },
  async toolFolders(dir, place) {
    const python = await findPython(dir, place).catch(() => null)
    // The system's own folder must keep its place on PATH.
    return python && !onPath(basename(python), place).includes(python) ? [dirname(python)] : []
  },
  absentPackage,
  gaveUp: /errors prevented further checking|^(Syntax|Indentation|Tab)Error: /m,
}
