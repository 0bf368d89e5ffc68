import assert from "node:assert/strict"
import { mock } from "node:test"
import { setImmediate } from "node:timers"
import { within } from "../../../src/base/files/paths"
import { kindOfFile, QuietFiles } from "../../../src/editor/workspace/file-events"
import { GRACE_MS, Refresher } from "../../../src/editor/workspace/refresher"

describe("the refresher", () => {
  let loads, refresher
  const finish = (index) => (loads[index](), new Promise((resolve) => setImmediate(resolve)))
  beforeEach(() => {
    mock.timers.enable({ apis: ["setTimeout", "Date"] })
    loads = []
    const load = () => new Promise((resolve) => loads.push(resolve))
    refresher = new Refresher(load, () => {})
  })
  afterEach(() => mock.timers.reset())

  it("runs one load, queues one more, and then rests", async () => {
    for (let i = 0; i < 5; i++) void refresher.now()
    assert.equal(loads.length, 1)
    await finish(0)
    await finish(1)
    mock.timers.tick(3_600_000)
    assert.equal(loads.length, 2)
  })

  it("is not put off by a stream of events", () => {
    for (let i = 0; i < 3; i++) {
      refresher.within(300)
      mock.timers.tick(100)
    }
    assert.equal(loads.length, 1)
  })

  it("raises no doubt when the answer is quick", async () => {
    refresher.doubt()
    void refresher.now()
    await finish(0)
    mock.timers.tick(GRACE_MS)
    assert.equal(refresher.inDoubt, false)
  })

  it("stays in doubt until a load that began after the last event has ended", async () => {
    void refresher.now()
    refresher.doubt()
    mock.timers.tick(GRACE_MS)
    await finish(0)
    assert.equal(refresher.inDoubt, true)
    void refresher.now()
    refresher.doubt()
    await finish(1)
    assert.equal(refresher.inDoubt, true)
    void refresher.now()
    await finish(2)
    assert.equal(refresher.inDoubt, false)
  })
})

describe("file events", () => {
  it("tells content from git's files and our own", () => {
    const kinds = {
      content: ["src/a.js", ".gitignore", ".github/ci.yml", ".parallax.md", "a.git/b"],
      config: [".parallax/config.json"],
      ledger: [".parallax/receipts.jsonl"],
      records: [".parallax", ".parallax/logs/1.log"],
      history: [".git/HEAD", ".git/logs/HEAD"],
      noise: [".git", ".git/index.lock", "vendor/x/.git/index"],
    }
    for (const [kind, paths] of Object.entries(kinds))
      for (const path of paths) assert.equal(kindOfFile(path), kind, path)
  })

  it("knows what lies in a folder", () => {
    const paths = ["/p/a/b.js", "/p/..a", "/p2/a", "/"].map((path) => within("/p", path))
    assert.deepEqual(paths, ["a/b.js", "..a", null, null])
  })

  it("calls a file quiet only while its events keep coming to nothing", () => {
    const quiet = new QuietFiles()
    const event = (content) => [quiet.saw("server.log"), quiet.look()(content)][0]
    assert.deepEqual(["a", "a", "a", "a", "a", "b", "b"].map(event), [false, false, false, false, true, true, false])
  })
})
