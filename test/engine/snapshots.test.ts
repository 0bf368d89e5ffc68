import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import * as fs from "node:fs"
import { join, parse } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { ParallaxError } from "../../src/base/errors"
import { SnapshotStore } from "../../src/core/snapshots/store"
import { NOT_STORED } from "../../src/protocol/content"
import { makeProject, tempDir } from "../support/project"

const isPosix = process.platform !== "win32"
const many = (count, folder = "bulk") =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}/${n % 7}/${n}.txt`, `${folder} ${n}\n`]))

function open(root) {
  const dir = join(tempDir(), "store")
  const store = new SnapshotStore(root, dir)
  const tree = async () => (await store.snapshot()).tree
  const paths = async () => [...(await store.list(await tree())).keys()].filter((path) => !path.startsWith("bulk/"))
  const bytes = async (id, path) => store.read((await store.entries(id, [path])).get(path).blob)
  const text = async (path) => (await bytes(await tree(), path)).toString()
  return { dir, store, tree, paths, bytes, text }
}

async function withEnv(values, work) {
  const saved = { ...process.env }
  Object.assign(process.env, values)
  try {
    return await work()
  } finally {
    for (const name of Object.keys(values)) delete process.env[name]
    Object.assign(process.env, saved)
  }
}

const everythingIn = (dir) =>
  fs.readdirSync(dir, { recursive: true }).map((name) => [name, fs.statSync(join(dir, name)).mtimeMs])

// A small project is stored in process and a larger one through git's index; both must give the same answers.
for (const [size, bulk] of [
  ["small", {}],
  ["indexed", many(120)],
]) {
  async function setup(files, options?) {
    const project = makeProject({ ...bulk, ...files }, options)
    // Files are indexed only once the file system's clock has moved on.
    await sleep(30)
    return { ...project, ...open(project.root) }
  }

  describe(`snapshots of a project that is ${size}`, () => {
    it("keep exact bytes and odd names, as capture and checkout do", async () => {
      const files = {
        ".gitattributes": "* text=auto eol=crlf ident\n",
        "mixed.txt": "a\r\nb\n$Id: x $",
        "latin.txt": Buffer.from([0xef, 0xbb, 0xbf, 0xe9, 0x0d, 0x0a]),
        "dé jà/[日本].txt": "",
        ...(isPosix && { ':(top)*"\n\t\\': "odd", "git~1": "short", "-rf": "dash" }),
      }
      const p = await setup(files, { git: false })
      const tree = await p.tree()
      assert.equal(fs.readdirSync(join(p.dir, "indexes")).length, size === "small" ? 0 : 1)
      const target = tempDir()
      await p.store.checkout(tree, target)
      for (const [path, content] of Object.entries(files)) {
        assert.deepEqual(await p.bytes(tree, path), Buffer.from(content))
        assert.deepEqual(fs.readFileSync(join(target, path)), Buffer.from(content))
        assert.deepEqual(await p.store.capture(path), (await p.store.entries(tree, [path])).get(path))
      }
      await assert.rejects(p.store.checkout(tree, target), /not empty/)
    })

    it("equal git's own tree through edits, links, modes and file/folder swaps", async function () {
      if (!isPosix) this.skip()
      const p = await setup({ a: "1", "a.b": "2", "d/x": "3", "e/x": "4", "run.sh": "5" })
      const first = await p.tree()
      assert.equal(first, p.git("rev-parse", "HEAD^{tree}"))
      p.write({ a: null, d: null })
      p.write({ "a/inner": "6", d: "7" })
      fs.renameSync(p.path("e"), p.path("moved"))
      fs.symlinkSync("moved", p.path("e"))
      fs.chmodSync(p.path("run.sh"), 0o755)
      const second = await p.tree()
      p.commit()
      assert.equal(second, p.git("rev-parse", "HEAD^{tree}"))
      const edits = await p.store.diff(first, second)
      assert.deepEqual(
        edits.map(({ path }) => path),
        ["a", "a/inner", "d", "d/x", "e", "e/x", "moved/x", "run.sh"],
      )
      assert.equal(await p.store.overlay(second, new Map(edits.map(({ path, before }) => [path, before]))), first)
      assert.deepEqual([await p.store.capture("e/x"), await p.store.capture("a")], [null, null])
      const target = tempDir()
      await p.store.checkout(second, target)
      assert.equal(fs.readlinkSync(join(target, "e")), "moved")
      assert.ok(fs.statSync(join(target, "run.sh")).mode & 0o100)
      p.write({ ...many(150, "more"), bulk: null })
      await sleep(30)
      p.commit()
      assert.equal(await p.tree(), p.git("rev-parse", "HEAD^{tree}"))
    })

    it("see same-size edits with the time set back, in an assume-unchanged file", async () => {
      const p = await setup({ "a.txt": "0" })
      p.git("update-index", "--assume-unchanged", "a.txt")
      for (const content of ["1", "2", "3", "4"]) {
        p.write({ "a.txt": content })
        fs.utimesSync(p.path("a.txt"), 1000, 1000)
        await sleep(25)
        assert.equal(await p.text("a.txt"), content)
      }
    })

    it("leave out what is ignored, unless tracked or seen before", async () => {
      const p = await setup({ ".gitignore": "*.log\n", "data/db": "rows" })
      p.write({ "x.log": "", "kept.log": "", "s/.parallax/r": "", ".git/info/exclude": "mine\n", mine: "", new: "" })
      assert.deepEqual(await p.paths(), [".gitignore", "data/db", "new"])
      p.git("add", "-f", "kept.log")
      p.write({ ".gitignore": "*.log\ndata/\nnew\n", "data/later": "", new: "edited" })
      assert.deepEqual(await p.paths(), [".gitignore", "data/db", "kept.log", "new"])
      assert.equal(await p.text("new"), "edited")
      const out = ["x.log", "no.log", "s/.parallax/r", "mine", "data/later", "node_modules/x", ".git/config"]
      fs.mkdirSync(p.path("node_modules"))
      assert.deepEqual(await p.store.ignored([...out, "kept.log", "data/db", "new", ":absent"]), new Set(out))
      p.write({ "kept.log": null })
      await p.tree()
      p.write({ "kept.log": "back" })
      assert.equal(await p.text("kept.log"), "back")
    })

    it("leave out and report dependency folders that git does not track", async () => {
      const p = await setup({ "fixture/node_modules/a.js": "", "src/a.py": "" })
      p.write({ "node_modules/x/i.js": "", "env/pyvenv.cfg": "", "env/lib/x.py": "", "target/CACHEDIR.TAG": "" })
      p.write({ "src/__pycache__/a.pyc": "", "src/CACHEDIR.TAG": "", "src/b.py": "" })
      const skipped = async () => (await p.store.snapshot()).skipped.map(({ path }) => path)
      assert.deepEqual(await skipped(), ["env", "node_modules", "target"])
      assert.deepEqual(await p.paths(), ["fixture/node_modules/a.js", "src/CACHEDIR.TAG", "src/a.py", "src/b.py"])
      p.write({ ".gitignore": "node_modules\n", target: null })
      assert.deepEqual(await skipped(), ["env"])
      p.git("add", "env/lib/x.py")
      assert.ok((await p.paths()).includes("env/lib/x.py"))
    })

    it("include nested repositories and submodules, whenever they appear", async () => {
      const p = await setup({ ".gitignore": "*.log\n", was: "a file" })
      const library = makeProject({ "lib.js": "1", "tracked.log": "" })
      p.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "sub")
      await p.tree()
      p.write({ was: null, "sub/lib.js": "2" })
      for (const folder of ["fresh", "fresh/deep", "was"]) {
        p.write({ [`${folder}/f`]: folder })
        p.git("init", "-q", folder)
      }
      p.write({ "fresh/.git/info/exclude": "secret\n", "fresh/secret": "" })
      const expected = [
        ".gitignore",
        ".gitmodules",
        "fresh/deep/f",
        "fresh/f",
        "sub/lib.js",
        "sub/tracked.log",
        "was/f",
      ]
      assert.deepEqual(await p.paths(), expected)
      assert.equal(await p.text("sub/lib.js"), "2")
      assert.equal(await p.tree(), await open(p.root).tree())
    })

    it("hold a fingerprint in place of a huge file", async () => {
      const p = await setup({ huge: "small at first" })
      await p.tree()
      fs.truncateSync(p.path("huge"), 21 * 2 ** 20)
      const { tree, skipped } = await p.store.snapshot()
      assert.deepEqual(skipped, [{ path: "huge", reason: "larger than 20 MB" }])
      const entry = (await p.store.list(tree)).get("huge")
      assert.equal(entry.mode, NOT_STORED)
      assert.deepEqual(await p.store.capture("huge"), entry)
      assert.ok((await p.store.size()) < 100_000)
      const target = tempDir()
      await p.store.checkout(tree, target)
      assert.ok(!fs.existsSync(join(target, "huge")))
      fs.appendFileSync(p.path("huge"), "x")
      assert.notEqual(await p.tree(), tree)
    })

    it("run nothing of the user's and leave .git alone", async () => {
      const p = await setup({ ".gitattributes": "* filter=spy\n", a: "1" })
      const home = makeProject({ ".config/git/ignore": "unused\n", excludes: "*.mine\n" }, { git: false })
      const spy = `touch ${home.path("ran")}`.replaceAll("\\", "/")
      const config = `[filter "spy"]\nclean = ${spy}\n[core]\nfsmonitor = ${spy}\nexcludesFile = ~/excludes\n`
      home.write({ ".gitconfig": config })
      p.write({ ".git/index.lock": "", a: "2", "b.mine": "" })
      const before = everythingIn(p.path(".git"))
      const env = { HOME: home.root, USERPROFILE: home.root, GIT_DIR: home.path("no"), GIT_INDEX_FILE: home.path("i") }
      assert.deepEqual(await withEnv(env, p.paths), [".gitattributes", "a"])
      assert.deepEqual(everythingIn(p.path(".git")), before)
      assert.deepEqual(fs.readdirSync(home.root).sort(), [".config", ".gitconfig", "excludes"])
    })

    it("outlive the user's .git and recover from damage to the store", async () => {
      const p = await setup({ a: "1" })
      const tree = await p.tree()
      p.write({ ".git": null, a: "2" })
      assert.equal((await p.bytes(tree, "a")).toString(), "1")
      const second = await p.tree()
      for (const name of fs.readdirSync(join(p.dir, "indexes"))) fs.writeFileSync(join(p.dir, "indexes", name), "junk")
      assert.equal(await p.tree(), second)
      fs.writeFileSync(join(p.dir, "state.json"), "{")
      assert.equal(await p.tree(), second)
      fs.rmSync(p.dir, { recursive: true })
      await p.store.capture("a")
      assert.equal(await p.tree(), second)
      await assert.rejects(p.store.list(tree), /no longer holds/)
      fs.rmSync(p.root, { recursive: true })
      await assert.rejects(p.tree(), /does not exist/)
    })

    it("prune what is old and not kept", async () => {
      const p = await setup({ a: "dropped", b: "stays" })
      const dropped = await p.tree()
      const droppedBlob = (await p.store.list(dropped)).get("a").blob
      p.write({ a: "kept", ...many(120, "more") })
      await sleep(30)
      const kept = await p.tree()
      const blob = await p.store.write(Buffer.from("kept blob"))
      p.write({ a: "present", ".git": null })
      await p.tree()
      await p.store.prune({ trees: [], blobs: [] })
      assert.equal((await p.bytes(dropped, "a")).toString(), "dropped")
      const before = await p.store.size()
      await p.store.prune({ trees: [kept], blobs: [blob] }, -1000)
      assert.ok((await p.store.size()) < before)
      await assert.rejects(p.store.read(droppedBlob), ParallaxError)
      assert.equal((await p.store.read(blob)).toString(), "kept blob")
      await p.store.checkout(kept, tempDir())
      assert.deepEqual([await p.text("a"), await p.text("b")], ["present", "stays"])
    })
  })
}

describe("the snapshot store", () => {
  it("obeys ignore files above the root, in a linked worktree too", async () => {
    const p = makeProject({ ".gitignore": "*.log\n/top\n/apps/*/out/\n**/web/tmp\n", "apps/.gitignore": "!keep.log\n" })
    p.write({ ".git/info/exclude": "apps/web/mine\n" })
    const linked = makeProject({}, { git: false })
    p.git("worktree", "add", "-q", linked.root)
    for (const { root } of [p, linked]) {
      const files = { "a.log": "", "keep.log": "", top: "", "out/x": "", "src/out/x": "", tmp: "", mine: "" }
      const web = makeProject(files, { git: false, root: join(root, "apps/web") })
      assert.deepEqual(await open(web.root).paths(), ["keep.log", "src/out/x", "top"])
    }
  })

  it("is not emptied by a repository above that ignores the root", async () => {
    for (const rules of ["*\n!.bashrc\n", "/work/\n", "work/app/*\n"]) {
      const p = makeProject({ ".gitignore": rules, "work/app/a": "" })
      assert.deepEqual(await open(p.path("work/app")).paths(), ["a"])
    }
  })

  it("borrows a large project's blobs, and retains or replaces them", async () => {
    const big = (n) => [`big${n}`, Buffer.alloc(17 * 2 ** 20, n)]
    const p = makeProject({ ...many(120), ...Object.fromEntries([1, 2, 3, 4].map(big)), a: "borrowed", b: "present" })
    p.write({ untracked: "copied" })
    await sleep(30)
    const { store, tree, bytes, text } = open(p.root)
    const before = everythingIn(p.path(".git"))
    const first = await tree()
    assert.deepEqual(everythingIn(p.path(".git")), before)
    assert.ok((await store.size()) < 50_000)
    await store.retain([(await store.list(first)).get("a").blob])
    p.write({ ".git": null, a: null, big1: null, big2: null, big3: null, big4: null })
    assert.equal((await bytes(first, "a")).toString(), "borrowed")
    assert.equal((await bytes(first, "untracked")).toString(), "copied")
    assert.equal(await text("b"), "present")
  })

  it("views each tree as it is, whichever was listed before it", async () => {
    const p = makeProject({ a: "1", "b/c": "1" }, { git: false })
    const { dir, store, tree } = open(p.root)
    const trees = [await tree()]
    for (const files of [{ a: "2" }, { d: "1" }, { "b/c": "2" }, { a: null }])
      trees.push((p.write(files), await tree()))
    for (const id of [...trees, ...trees.toReversed()]) {
      const { paths, entryAt } = await store.view(id)
      const listed = await new SnapshotStore(p.root, dir).list(id)
      assert.deepEqual(
        paths.map((path) => [path, entryAt(path)]),
        [...listed],
      )
    }
  })

  it("serves eight processes at once, past a stale lock", async () => {
    const p = makeProject(many(150))
    const { dir } = open(p.root)
    fs.mkdirSync(join(dir, "state.json.lock"), { recursive: true })
    const script = `import { SnapshotStore } from "./src/core/snapshots/store"
      new SnapshotStore(...process.argv.slice(1)).snapshot().then(({ tree }) => console.log(tree))`
    const run = () =>
      promisify(execFile)(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, p.root, dir])
    const trees = (await Promise.all(Array.from({ length: 8 }, run))).map(({ stdout }) => stdout.trim())
    assert.deepEqual(trees, Array(8).fill(p.git("rev-parse", "HEAD^{tree}")))
  })

  it("needs git for a snapshot, but not to capture a file", async () => {
    const { store } = open(makeProject({ a: "1" }).root)
    await withEnv({ PATH: tempDir() }, async () => {
      await assert.rejects(store.snapshot(), /needs git/)
      assert.equal((await store.read((await store.capture("a")).blob)).toString(), "1")
    })
  })

  it("refuses the home folder, a file system's root and paths outside the workspace", async () => {
    const home = tempDir()
    await withEnv({ HOME: home, USERPROFILE: home }, () => assert.rejects(open(home).tree(), /home folder/))
    await assert.rejects(open(parse(home).root).tree(), /root of a file system/)
    for (const path of ["../a", "/a", "a//b", ""]) await assert.rejects(open(home).store.capture(path), ParallaxError)
    await assert.rejects(open(home).store.read("../state.json"), /not an object id/)
  })
})
