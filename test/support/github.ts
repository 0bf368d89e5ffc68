// A pull request on a mock of GitHub, and a runner that carries out the action's own last step on a fresh clone.
import { readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { once } from "node:events"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { execa } from "execa"
import { parse } from "yaml"
import { makeProject, tempDir } from "./project"

const ROOT = fileURLToPath(new URL("../..", import.meta.url))
export const TOKEN = "token-of-the-job"
const ACCESS = { author: "admin", writer: "write", reader: "read" }
const userOf = (login) => ({ login, id: [...Object.keys(ACCESS), "stranger"].indexOf(login) })

export async function openPullRequest(project) {
  const origin = makeProject({}, { git: false })
  origin.git("init", "-q", "--bare", "-b", "main")
  // As on GitHub, a commit can be fetched after a forced push has left it behind.
  origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
  const [reviews, events] = [[], []]
  const lists = { "/repos/acme/shop/pulls/7/reviews": reviews, "/repos/acme/shop/issues/7/events": events }
  const now = () => new Date(1000 * (reviews.length + events.length)).toISOString()
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://mock")
    const [size, page] = ["per_page", "page"].map((name) => Number(searchParams.get(name)))
    const permission = ACCESS[/^\/repos\/acme\/shop\/collaborators\/(\w+)\/permission$/.exec(pathname)?.[1]]
    const body = lists[pathname]?.slice((page - 1) * size, page * size) ?? (permission && { permission })
    const status = request.headers.authorization !== `Bearer ${TOKEN}` ? 401 : body ? 200 : 404
    response.writeHead(status).end(JSON.stringify(body ?? {}))
  })
  await once(server.listen(0, "127.0.0.1").unref(), "listening")
  const head = () => project.git("rev-parse", "feature")

  async function run({ event = "pull_request", token = TOKEN } = {}) {
    project.git("push", "-q", "--force", origin.root, "main", "feature")
    const clone = makeProject({}, { git: false })
    clone.git("clone", "-q", pathToFileURL(origin.root).href, ".")
    clone.git("checkout", "-q", head())
    const [eventFile, summary] = ["event.json", "summary.md"].map((name) => join(tempDir(), name))
    const base = { ref: "main", sha: project.git("rev-parse", "main") }
    const pull = { number: 7, user: userOf("author"), base, head: { sha: head() } }
    writeFileSync(eventFile, JSON.stringify({ pull_request: pull }))
    writeFileSync(summary, "")
    const env = {
      CI: "true",
      PARALLAX_HOME: tempDir(),
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: eventFile,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_TOKEN: token,
    }
    const step = parse(readFileSync(join(ROOT, "action.yml"), "utf8")).runs.steps.at(-1)
    const { exitCode, all } = await execa("bash", ["-ec", step.run], { cwd: clone.root, env, reject: false, all: true })
    return { code: exitCode, log: all, summary: readFileSync(summary, "utf8") }
  }
  return {
    run,
    review: (login, state) => reviews.push({ user: userOf(login), state, commit_id: head(), submitted_at: now() }),
    changeBase: () => events.push({ event: "base_ref_changed", created_at: now() }),
  }
}
