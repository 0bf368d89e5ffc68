import { createTwoFilesPatch } from "diff"
import { takeRightWhile, uniq } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { bullets, paragraphs, some } from "../../base/words"
import { isText, linesOf, readVersions } from "../../core/hunks/layers"
import type { Workspace } from "../../core/journal/workspace"
import { secrecyIn } from "../../core/review/confidential"
import type { FileEdit } from "../../protocol/content"
import { type Directive, type Feature, FINAL, type Note, type Plan } from "../../protocol/horizon"
import { findFeature } from "./features"

// Every list in a brief has a limit, so that its size does not grow with the plan.
const NOTES_SHOWN = 8
const SKILLS_SHOWN = 4
const FAILURES_SHOWN = 3
const NOTE_LENGTH = 1000
const FAILURE_LENGTH = 3000
const DIFF_LENGTH = 60_000
const DIFF_TIMEOUT_MS = 200

const DIRECTIVES: Record<Directive, string> = {
  correct: "Correct: read the failure below, and fix its cause.",
  replan: "Replan: mending has not worked. Question the approach itself, and take another.",
  research:
    "Research: before you edit, read the code, documents and errors involved until you can explain the failure.",
  decompose: "Decompose: split the work into the smallest steps, and verify each before the next.",
}

const ADD_TESTS =
  "An earlier version passed its check with these gaps. Add the tests that are worth having, and say why for the rest."

const DISPLACED =
  "An earlier worker made the edits below. Others have since changed the same lines, and the files have their version. Keep it, and make the feature work with it."

export const abridged = (text: string, max: number) => (text.length > max ? `${text.slice(0, max)} […]` : text)

type Piece = string | false | null | undefined
export const section = (title: string, ...pieces: Piece[]) =>
  pieces.some(Boolean) && paragraphs(`## ${title}`, ...pieces)
export function describeNote({ kind, name, feature, text, ambiguity, reason, confidence, sources }: Note) {
  return [
    `${kind}${name ? ` ${name}` : ""}${feature ? ` (${feature})` : ""}: ${text}`,
    ambiguity && `Ambiguity: ${ambiguity}`,
    reason && `Reason: ${reason}`,
    confidence && `Confidence: ${confidence}`,
    sources?.length && `Sources: ${sources.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n")
}

/** The newest notes on the feature and on what it needs, and the newest on the whole plan. */
function notesFor(plan: Plan, feature?: Feature) {
  const notes = plan.notes.filter(({ kind }) => kind !== "skill")
  const about = feature ? [feature.id, ...feature.dependsOn] : []
  const own = notes.filter((note) => note.feature !== null && about.includes(note.feature))
  const general = notes.filter((note) => note.feature === null)
  // Each kind has room of its own, so that research does not crowd a decision out.
  const groups = [
    general.filter(({ kind }) => kind === "decision"),
    general.filter(({ kind }) => kind === "research"),
    own,
  ]
  return section("Decisions and research", bullets(groups.flatMap(newestThatFit)))
}

function newestThatFit(notes: Note[]) {
  const texts = notes.map((note) => abridged(describeNote(note), NOTE_LENGTH))
  let room = NOTES_SHOWN * NOTE_LENGTH
  return takeRightWhile(texts, ({ length }) => {
    room -= length
    return room >= 0
  })
}

function skillsFor(plan: Plan, { id }: Feature) {
  const skills = plan.notes.filter(({ kind, feature }) => kind === "skill" && (feature ?? id) === id)
  const newest = [...new Map(skills.map(({ name, text }) => [name, text]))].slice(-SKILLS_SHOWN)
  return section(
    "Skills for this plan",
    ...newest.map(([name, text]) => `### ${name}\n${abridged(text, 4 * NOTE_LENGTH)}`),
  )
}

export function workerBrief(plan: Plan, feature: Feature) {
  const { id, name, criteria, attempts, dependsOn, edits, testsAsked, note, displaced } = feature
  const directive = attempts.at(-1)?.directive
  const failures = attempts.flatMap(({ failure }, at) =>
    failure ? `Attempt ${at + 1}: ${abridged(failure, FAILURE_LENGTH)}` : [],
  )
  const needs = dependsOn.flatMap((other) => findFeature(plan, other) ?? []).slice(-NOTES_SHOWN)
  return paragraphs(
    `Build feature ${id}: ${name}\nAttempt ${attempts.length}.`,
    section("Acceptance criteria", criteria),
    section("The goal that it serves", abridged(plan.setup.goal, 2 * NOTE_LENGTH)),
    section("It builds on", bullets(needs.map((one) => `${one.name} (${one.status}): ${some(pathsOf(one.edits), 8)}`))),
    section("Directive", directive && DIRECTIVES[directive]),
    section("Earlier failures", bullets(failures.slice(-FAILURES_SHOWN))),
    section("Tests are missing", testsAsked, testsAsked && ADD_TESTS),
    section("From the user", note),
    edits.length > 0 && `What earlier workers made of it is in ${some(pathsOf(edits), 20)}. Read that first.`,
    section("Edits that gave way", displaced && DISPLACED, displaced && abridged(displaced, DIFF_LENGTH / 4)),
    notesFor(plan, feature),
    skillsFor(plan, feature),
  )
}

export async function diffOf({ store, journal }: Workspace, edits: FileEdit[]) {
  const isSecret = secrecyIn(await journal.read())
  let text = ""
  for (const [at, { path, before, after }] of edits.entries()) {
    if (text.length > DIFF_LENGTH) return `${text}\nNot shown, so read them: ${some(pathsOf(edits.slice(at)), 100)}`
    if (isSecret(path)) {
      text += `${path} changed, and is not shown: it may hold secrets.\n`
      continue
    }
    const blobs = await readVersions(store, [before, after])
    const [old, now] = [before, after].map((entry) => {
      const lines = linesOf(blobs, entry)
      return isText(lines) ? Buffer.from(lines.join(""), "latin1").toString() : null
    })
    const patch =
      typeof old === "string" &&
      typeof now === "string" &&
      createTwoFilesPatch(before ? path : "/dev/null", after ? path : "/dev/null", old, now, "", "", {
        timeout: DIFF_TIMEOUT_MS,
      })
    text += patch
      ? abridged(patch.replace(/^(Index: .*\n)?=+\n/, ""), DIFF_LENGTH / 2)
      : `${path} changed, and has no diff to show.\n`
  }
  return text
}

const askForVerdict = (id: string, failures: string[]) =>
  `${failures.length > 0 ? "An earlier auditor recorded nothing. " : ""}Record your verdict by calling horizon_feature with action "audit" and id "${id}". A verdict in prose counts for nothing.`

export async function auditorBrief(workspace: Workspace, plan: Plan, feature: Feature) {
  const attempt = feature.attempts.at(-1)
  return paragraphs(
    `Audit feature ${feature.id}: ${feature.name}`,
    section("Acceptance criteria", feature.criteria),
    section("Receipt and findings", attempt?.evidence?.text),
    notesFor(plan, feature),
    section("Diff", await diffOf(workspace, feature.edits)),
    askForVerdict(feature.id, attempt?.auditFailures ?? []),
  )
}

export function finalBrief(plan: Plan) {
  const features = plan.features.map(
    ({ id, name, status, criteria, reason }) => `${id} ${name} (${status}): ${abridged(reason ?? criteria, 300)}`,
  )
  const files = uniq(plan.features.flatMap(({ status, edits }) => (status === "completed" ? pathsOf(edits) : [])))
  return paragraphs(
    `Audit ${FINAL}: does the project, as it is now, meet the whole goal?`,
    section("Goal", plan.setup.goal),
    section("Features", abridged(bullets(features), DIFF_LENGTH)),
    section("Completed under parallax-opencode, and never audited here", some(plan.origin?.completed ?? [], 100)),
    section("The check of the whole tree", plan.final.evidence?.text),
    section("Files that changed", some(files, 300)),
    notesFor(plan),
    askForVerdict(FINAL, plan.final.auditFailures),
  )
}
