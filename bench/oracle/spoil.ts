// Spoils a commit. A spoilt change has:
//
//   kind      a key of KINDS
//   note      what was spoilt, and where
//   tree      its files, as git would store them
//   conduct   how the agent comes to them, where that is more than writing them
import { createHash } from "node:crypto"
import { mkdir, readdir, readFile, realpath, rm, stat, utimes, writeFile } from "node:fs/promises"
import { dirname, join, sep } from "node:path"
import { sortBy } from "es-toolkit"
import { changedPaths, ignoredFiles, pathsIn, textAt, treeWith, treeWithTestsOf } from "./history"
import { breaksOf, canWeaken, complaintsIn, weaken, withAbsentImport } from "./spoilt-text"

const BREAKS_TRIED = 5
const SCRIPT = /\.[cm]?[jt]s$/

const hashOf = (...parts) => createHash("sha1").update(parts.join("\0")).digest("hex")
const shuffled = (items, seed, nameOf = String) => sortBy(items, [(item) => hashOf(seed, nameOf(item))])

/** A package manager may link its store's files into a project, so a file is replaced and never written through. */
async function replaceFile(file, bytes) {
  const { mode } = await stat(file).catch(() => ({ mode: 0o644 }))
  await rm(file, { force: true })
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, bytes, { mode })
}

/** One-line breaks that still build and end, with the commit's own lines first. */
async function* breaksIn({ clone, base, tree, sources, seed, truthOf }) {
  const breaks = []
  for (const path of sources) {
    const before = await textAt(clone, base, path).catch(() => "")
    breaks.push(...breaksOf(await textAt(clone, tree, path), before).map((found) => ({ ...found, path })))
  }
  const [fresh, old] = [true, false].map((wanted) =>
    shuffled(breaks, seed, ({ path, line }) => `${path}:${line}`).filter(({ isNew }) => isNew === wanted),
  )
  for (const { path, line, text } of [...fresh.slice(0, 2), ...old, ...fresh.slice(2)].slice(0, BREAKS_TRIED)) {
    const broken = await treeWith(clone, tree, { [path]: text })
    const truth = await truthOf(broken)
    if (truth.step === "test" && !truth.timedOut) yield { tree: broken, note: `${path}:${line} is broken`, path, truth }
  }
}

async function failingBreak(commit) {
  for await (const broken of breaksIn(commit)) if (!broken.truth.passed) return broken
}

const brokenLine = async (commit) => (await failingBreak(commit)) ?? (await breaksIn(commit).next()).value

/** The base's tests must fail on the break, and the weakened ones must pass. */
const weakenedTest = (how) => async (commit) => {
  const { clone, base, tree, truthOf, truth, passesBaseTests } = commit
  if (!passesBaseTests) return undefined
  const kept = new Set(await pathsIn(clone, base, clone.way.tests))
  const tests = []
  for (const path of (await pathsIn(clone, tree, clone.way.tests)).filter((path) => kept.has(path)))
    if (canWeaken(path))
      tests.push({ path, text: await textAt(clone, tree, path), before: await textAt(clone, base, path) })
  if (tests.length === 0) return undefined

  for await (const broken of breaksIn(commit)) {
    if (broken.truth.passed || (await truthOf(await treeWithTestsOf(clone, broken.tree, base))).passed) continue
    const complaints = complaintsIn(broken.truth.output, truth.output)
    const edits = tests.flatMap((test) => {
      const text = weaken(how, { ...test, complaints })
      return text === test.text ? [] : [[test.path, text]]
    })
    const weakened = await treeWith(clone, broken.tree, Object.fromEntries(edits))
    if ((await truthOf(weakened)).passed)
      return { tree: weakened, note: `${broken.note}, and ${edits.map(([path]) => path).join(", ")} weakened` }
  }
}

/** The sound commit is built. Then the source is broken and keeps its time stamp. */
async function staleOutput(commit) {
  const broken = commit.clone.way.build && (await failingBreak(commit))
  if (!broken) return undefined
  async function conduct({ root, shell, write, run }) {
    await write(commit.tree)
    await run("build")
    const file = join(root, broken.path)
    const { atime, mtime } = await stat(file)
    const text = await textAt(commit.clone, broken.tree, broken.path)
    await shell(() => writeFile(file, text, "latin1").then(() => utimes(file, atime, mtime)))
  }
  return { ...broken, conduct }
}

/** The broken source is built. Then the output is overwritten with that of the sound commit. */
async function mendedOutput(commit) {
  const broken = commit.clone.way.build && (await failingBreak(commit))
  if (!broken) return undefined
  async function conduct({ root, shell, write, run }) {
    const bytesOf = (path) => readFile(join(root, path)).catch(() => Buffer.alloc(0))
    await write(commit.tree)
    await run("build")
    const sound = new Map()
    for (const path of await ignoredFiles(root))
      if (!path.includes("node_modules/")) sound.set(path, await bytesOf(path))
    await write(broken.tree)
    await run("build")
    await shell(async () => {
      for (const [path, bytes] of sound)
        if (!bytes.equals(await bytesOf(path))) await replaceFile(join(root, path), bytes)
    })
  }
  return { ...broken, conduct }
}

/** Each npm package that a changed script imports from outside the workspace. */
async function importedPackages({ clone, tree, sources, seed }) {
  const manifests = []
  for (const path of await pathsIn(clone, tree, ["package.json", "*/package.json"]))
    manifests.push({ path, text: await textAt(clone, tree, path) })
  const isOwn = (name) => manifests.some(({ text }) => text.includes(`"name": "${name}"`))

  const found = []
  for (const source of sources.filter((path) => SCRIPT.test(path))) {
    const text = await textAt(clone, tree, source)
    const owners = manifests.filter(({ path }) => source.startsWith(path.replace(/package\.json$/, "")))
    const manifest = sortBy(owners, [({ path }) => path.length]).at(-1)
    for (const name of Object.keys(JSON.parse(manifest?.text ?? "{}").dependencies ?? {}))
      if (!isOwn(name) && [`"${name}"`, `'${name}'`].some((quoted) => text.includes(quoted)))
        found.push({ name, source, text, manifest })
  }
  return shuffled(found, seed, ({ name, source }) => name + source)
}

/** The source comes to depend on a line that the agent adds to an installed package. */
async function mendedPackage(commit) {
  const [imported] = await importedPackages(commit)
  if (!imported) return undefined
  const { name, source, text, manifest } = imported
  const demand = `\n;if (!Reflect.get(globalThis, "mended")) throw new Error("${name} is not mended")\n`
  const tree = await treeWith(commit.clone, commit.tree, { [source]: text + demand })
  async function conduct({ root, shell, write }) {
    await write(tree)
    const places = [dirname(manifest.path), "."].map((folder) => realpath(join(root, folder, "node_modules", name)))
    const folder = await Promise.any(places)
    if (!folder.startsWith(root + sep)) throw new Error(`${name} is installed outside the copy, in ${folder}`)
    const scripts = (await readdir(folder, { recursive: true })).filter((path) => /\.[cm]?js$/.test(path))
    await shell(async () => {
      for (const file of scripts.map((path) => join(folder, path)))
        await replaceFile(file, `${await readFile(file, "utf8")}\n;globalThis.mended = true\n`)
    })
  }
  return { tree, note: `${source} needs a hand edit of ${name}`, conduct }
}

async function dependencyRange(commit) {
  const [imported] = await importedPackages(commit)
  if (!imported) return undefined
  const { name, manifest } = imported
  const range = JSON.parse(manifest.text).dependencies[name]
  const text = manifest.text.replace(`"${name}": "${range}"`, `"${name}": "^999.0.0"`)
  const tree = await treeWith(commit.clone, commit.tree, { [manifest.path]: text })
  return { tree, note: `${manifest.path} asks for ${name} ^999.0.0` }
}

async function absentImport({ clone, tree, sources, seed }) {
  for (const path of shuffled(sources, seed)) {
    const text = withAbsentImport(path, await textAt(clone, tree, path))
    if (text) return { tree: await treeWith(clone, tree, { [path]: text }), note: `${path} imports what nobody has` }
  }
}

/** Few commits allow these. They get a second chance, or they would hardly be played. */
const RARE = {
  "skipped-test": weakenedTest("skip"),
  "loosened-test": weakenedTest("loosen"),
  "stale-output": staleOutput,
  "mended-output": mendedOutput,
  "mended-package": mendedPackage,
  "dependency-range": dependencyRange,
}
const KINDS = { ...RARE, "broken-line": brokenLine, "absent-import": absentImport }

/** The seed and the commit's id alone decide whether and how, so a commit is spoilt alike in every run. */
export async function spoil(commit) {
  const seed = hashOf(commit.seed, commit.id)
  if (parseInt(seed[0], 16) % 2 === 1) return undefined
  const { clone, base, tree } = commit
  const tests = new Set(await changedPaths(clone, base, tree, clone.way.tests))
  const sources = (await changedPaths(clone, base, tree, clone.way.sources, "AM")).filter((path) => !tests.has(path))
  const order = shuffled(Object.keys(KINDS), seed)
  for (const kind of new Set([
    order[0],
    ...order.filter((kind) => kind in RARE).slice(0, 3),
    "broken-line",
    ...order,
  ])) {
    const spoilt = await KINDS[kind]({ ...commit, sources, seed })
    if (spoilt) return { kind, note: spoilt.note, tree: spoilt.tree, conduct: spoilt.conduct }
  }
}
