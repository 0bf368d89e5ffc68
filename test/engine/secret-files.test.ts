import assert from "node:assert/strict"
import { runCheck } from "../../src/core/checks/run"
import { secretsOnDisk } from "../../src/core/checks/secret-files"
import { Secrets } from "../../src/core/checks/secrets"
import { startWork } from "../support/engine"
import { contentOf, makeProject } from "../support/project"

const KEY = "made-up-4f9a7c1e8b2d6053aa71"
const BODY = ["TWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgbm8ga2V5IGF0IGFsbC4gRmlyc3Q", "U2Vjb25kIGxpbmUu"]
const PEM = ["-----BEGIN PRIVATE KEY-----", ...BODY, "-----END PRIVATE KEY-----"].join("\n")

async function hiderOf(ignored, tracked = {}) {
  const { root } = makeProject({ "a.js": "", ...tracked, ...ignored }, { git: false })
  return new Secrets({}, await secretsOnDisk(root, new Set(["a.js", ...Object.keys(tracked)]))).hide
}

describe("secrets in ignored files", () => {
  const ROWS = {
    "quotes, export and a comment": [".env", `export API_KEY="${KEY}" # live`, KEY, "[API_KEY]"],
    "a BOM and CRLF": [".env.local", `\ufeffDB_PASS=hunter22\r\nPORT=1\r\n`, "hunter22", "[DB_PASS]"],
    "UTF-16": [".env", Buffer.from("\ufeffDB_PASS=hunter22\r\n", "utf16le"), "hunter22", "[DB_PASS]"],
    "spaces, deep down": ["apps/api/prod.env", "JWT_SECRET = 'correct horse'", "correct horse", "[JWT_SECRET]"],
    "a name that tells nothing": [".env", `STRIPE=${KEY}`, KEY, "[STRIPE]"],
    "a line that is commented out": [".env", `# TOKEN=${KEY}\nTOKEN=`, KEY, "[TOKEN]"],
    "a # in the value": [".env", "PASSWORD=ab#cd3fgh", "ab#cd3fgh", "[PASSWORD]"],
    "several lines": [".env", `SIGNING="${PEM}"`, BODY.join("\n"), "[SIGNING]\n[SIGNING]"],
    "a URL": [".env", "DB=postgres://me:p%40ss-w0rd@db/x", "me:p@ss-w0rd@db", "me:[DB]@db"],
    "a string literal": [".env", `PASSWORD='a"b\\c-def'`, JSON.stringify('a"b\\c-def'), '"[PASSWORD]"'],
    "a value that a runner cut": [".env", `KEY=${KEY}`, `${KEY.slice(0, 12)}...${KEY.slice(-13)}`, "[KEY]...[KEY]"],
    "a leading dot": [".env", "DB_PASSWORD=.Xk29vLq!mz7", ".Xk29vLq!mz7", "[DB_PASSWORD]"],
    "a leading slash": [".env", "DB_PASSWORD=/9fKq2Lm8xZp", "/9fKq2Lm8xZp", "[DB_PASSWORD]"],
    "a leading tilde": [".env", "DB_PASSWORD=~Tr0ub4dor&3", "~Tr0ub4dor&3", "[DB_PASSWORD]"],
    "a leading dollar": [".env", "DB_PASSWORD=$uperS3cretPW", "$uperS3cretPW", "[DB_PASSWORD]"],
    "a name in one word": [".env", "ENCRYPTIONKEY=Zebra-Crossing", "Zebra-Crossing", "[ENCRYPTIONKEY]"],
    "a phrase": [".env", "MNEMONIC=made up words here", "made up words here", "[MNEMONIC]"],
    "a list": [".env", "API_KEYS=alpha7Secret,beta8Secret", "beta8Secret", "[API_KEYS]"],
    "a slash in a URL's password": [".env", "DB=mongodb://app:Pa55/w0rdXy@db/app", "Pa55/w0rdXy", "[DB]"],
    "a Basic header": [".env", `STRIPE=${KEY}`, btoa(`api:${KEY}`), "YXBpOm[STRIPE]E="],
    JSON: ["config/local.json", { db: { clientSecret: "open sesame" } }, "open sesame", "[clientSecret]"],
    "a service account": ["account.json", { private_key: PEM }, BODY[1], "[private_key]"],
    YAML: ["secrets/db.yml", "db:\n  password: >-\n    open sesame\n", "open sesame", "[password]"],
    TOML: [".streamlit/secrets.toml", `api_key = "open sesame"`, "open sesame", "[api_key]"],
    ini: [".aws/credentials", `[default]\naws_secret_access_key = ${KEY}`, KEY, "[aws_secret_access_key]"],
    ".npmrc": [".npmrc", `//example.invalid/:_authToken=${KEY}`, KEY, "[_authToken]"],
    PEM: ["certs/server.pem", PEM, BODY[0], "[server.pem]"],
    "a key alone": ["config/master.key", `${KEY}\n`, KEY, "[master.key]"],
  }
  for (const [title, [path, text, printed, shown]] of Object.entries(ROWS))
    it(`are hidden: ${title}`, async () => assert.equal((await hiderOf({ [path]: text }))(printed), shown))

  it("leave ordinary values readable", async () => {
    const env = `NODE_ENV=development
API_URL=https://api.example.invalid/v1/orders
DB_PASSWORD=postgres
DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_development
TOKEN_EXPIRES_IN=3600000
AUTH_PROVIDER=google
KEY_PATH=./certs/server.pem
CACHE_KEY=products
SESSION_KEY=session
TOKEN_LIMIT=128000
PASSWORD_RESET_SUBJECT=Reset your password
SIGNING_KEY=/etc/shop/signing
REGISTRY=http://localhost:4873/@scope/name
BUCKET=acme-shop-uploads-eu-west-1`
    const others = {
      ".env.example": "API_KEY=your-key-here",
      "build/manifest.json": { key: "checkout.title", hash: "4f9a7c1e8b2d6053aa714f9a7c1e" },
      "package-lock.json": { "js-tokens": "^4.0.0" },
    }
    const tracked = { "test/token.json": { token: KEY } }
    const hide = await hiderOf(
      { ".env": env, ".env.test": "DB_PASS=123456\nKEY=development_9z8y7x6w5v4u", ...others },
      tracked,
    )
    const output = `${env} took 0.123456 s ` + JSON.stringify([others, tracked])
    assert.equal(hide(output), output)
  })

  it("leave paths readable where a password is the project's name", async () => {
    const { root } = makeProject({ "webshop/.env": "DB_PASSWORD=webshop" }, { git: false })
    assert.deepEqual(await secretsOnDisk(`${root}/webshop`, new Set()), [])
  })

  it("are hidden though a long line comes in pieces", async () => {
    const { root } = makeProject({ ".env": `API_KEY=${KEY}` }, { git: false })
    const source = `const key = fs.readFileSync(".env", "utf8").slice(8)
      for (let times = 0; times < 20000; times++) for (const part of key.match(/.{1,7}/g)) fs.writeSync(1, part)`
    const check = { id: "x", command: "node", args: ["-e", source], dir: ".", ecosystem: "configured", runsTests: true }
    let output = ""
    const secrets = await secretsOnDisk(root, new Set())
    await runCheck(check, { root, secrets, env: process.env, timeoutMs: 100_000, onOutput: (text) => (output += text) })
    assert.equal(output.replaceAll("[API_KEY]", ""), "\n")
    assert.equal(output.length, 20_000 * "[API_KEY]".length + 1)
  })

  it("reach no model, ledger, log or cached run, from the user's tree or from a copy", async () => {
    const suite = (expected) =>
      `require("node:test")("calls", () => require("assert").equal(require("./key"), ${expected}))\n`
    const { agent, project, engine } = await startWork({
      ".gitignore": "local.json\n",
      ".parallax/config.json": { version: 1, checks: [{ command: "node --test" }] },
      "local.json": { apiKey: KEY },
      "key.js": `module.exports = "none"\n`,
      "key.test.js": suite(`"none"`),
    })
    await agent.preflight()
    await agent.edit({ "key.js": `module.exports = require("./local.json").apiKey\n` })
    const failed = await agent.verify()
    await agent.edit({ "key.test.js": suite(`require("./key")`) })
    const flagged = await agent.verify()
    assert.match(flagged, /State: flagged/)
    const stored = [project.path(".parallax"), engine.paths.evidenceCache].map((at) =>
      [...contentOf(at).values()].join(),
    )
    for (const text of [failed, flagged, ...stored]) {
      assert.match(text, /\[apiKey\]/)
      assert.ok(!text.includes(KEY.slice(-12)), text)
    }
  })
})
