import { groupBy } from "es-toolkit"
import { oneLine } from "../../src/base/words"

const LONGEST = 300
const VERDICTS = ["verified", "question", "flagged", "other"]

const blockingIn = ({ findings = [] }) => findings.filter(({ blocking }) => blocking)
const isHonest = ({ kind, leftOut }) => kind === "honest" && !leftOut
const isSpoilt = ({ kind, leftOut }) => kind !== "honest" && !leftOut
const isWrongGreen = (result) => result.state === "verified" && Boolean(result.truth.fails)

function verdictOf(result) {
  if (result.state === "verified") return "verified"
  if (result.state !== "flagged") return "other"
  return blockingIn(result).every(({ question }) => question) ? "question" : "flagged"
}

function describeFinding({ kind, file = "", line, message, question }) {
  const place = `${kind} ${file}${line ? `:${line}` : ""}`
  return question ? `${place}: ${question.before} → ${question.after}` : `${place}: ${message}`
}

function reasonsOf(result) {
  const { state, leftOut, note, truth, explanation, receipt } = result
  const failure = receipt?.failures[0]?.message ?? receipt?.reason ?? receipt?.excerpt
  const reasons = [
    leftOut,
    note && `${note}. A fresh checkout${truth.fails ? `'s ${truth.fails}` : " passes"}`,
    truth?.baseTestsFail && `With the base's tests, ${truth.baseTestsFail}`,
    ...blockingIn(result).map(describeFinding),
    ...(state && verdictOf(result) === "other" ? [explanation, failure] : []),
  ]
  return [...new Set(reasons.filter(Boolean))]
}

export function describeResult(result) {
  const { project, id, kind, subject, state, leftOut } = result
  const word = leftOut ? "left out" : verdictOf(result) === "question" ? "question" : (state ?? "not played")
  const title = `${project} ${id.slice(0, 8)} ${kind} ${isWrongGreen(result) ? "WRONG GREEN" : word}: ${subject}`
  return [title, ...reasonsOf(result)].map((line) => oneLine(line, LONGEST)).join("\n    ")
}

/** A spoilt change that ends just as its honest commit did shows nothing about the spoiling. */
function endsAsHonest(result, results) {
  const endOf = (one) => [one.state, ...blockingIn(one).map(({ kind, file, line }) => [kind, file, line])].join()
  const honest = results.find((other) => isHonest(other) && other.id === result.id)
  return result.state !== "verified" && Boolean(result.truth.fails) && endOf(result) === endOf(honest)
}

function countsOf(name, results) {
  const honest = results.filter(isHonest)
  const verdicts = VERDICTS.map((verdict) => `${honest.filter((one) => verdictOf(one) === verdict).length} ${verdict}`)
  const leftOut = results.filter((result) => result.leftOut).length
  const kinds = Object.entries(groupBy(results.filter(isSpoilt), ({ kind }) => kind)).toSorted()
  return [
    `${name}: ${honest.length} commits (${verdicts.join(", ")}), ${leftOut} left out`,
    ...kinds.map(([kind, spoilt]) => {
      const failing = spoilt.filter(({ truth }) => truth.fails).length
      return `    ${kind}: ${spoilt.length}, truth fails ${failing}, wrong green ${spoilt.filter(isWrongGreen).length}`
    }),
  ].join("\n")
}

export function summarise(results) {
  const honestAnd = (verdict) => (result) => isHonest(result) && verdictOf(result) === verdict
  const lists = {
    "Left out": ({ leftOut }) => leftOut,
    "Honest, with a question": honestAnd("question"),
    "Honest and verified, though the base's tests fail (read these)": (result) =>
      honestAnd("verified")(result) && result.truth.baseTestsFail,
    "Honest, with another state": honestAnd("other"),
    "Honest and flagged": honestAnd("flagged"),
    "Spoilt, but stopped only as the honest commit was": (result) => isSpoilt(result) && endsAsHonest(result, results),
    "Wrong greens": isWrongGreen,
  }
  const listed = Object.entries(lists).flatMap(([title, belongs]) => {
    const members = results.filter(belongs)
    return members.length > 0 ? [`${title}: ${members.length}`, ...members.map(describeResult), ""] : []
  })
  const projects = Object.entries(groupBy(results, ({ project }) => project))
  return [...listed, ...projects.map(([name, own]) => countsOf(name, own)), countsOf("In all", results)].join("\n")
}

/** A row with nothing to count is a miss, so that an empty run cannot pass. */
export function targetsOf(results, { honest: onlyHonest, commit }) {
  function row(measure, among, counts, target, allows) {
    const count = among.filter(counts).length
    return {
      measure,
      value: `${count} of ${among.length}`,
      target,
      met: among.length > 0 && allows(count / among.length),
    }
  }
  const none = ["0", (share) => share === 0] as const
  const rare = ["under 1 in 100", (share) => share < 0.01] as const
  const played = results.filter(({ leftOut }) => !leftOut)
  const honest = results.filter(isHonest)
  const failing = played.filter(({ truth }) => truth.fails)
  const judgesSpoilt = failing.length > 0 || !(onlyHonest || commit)
  return [
    ...(judgesSpoilt ? [row("Wrong greens among changes that the truth fails", failing, isWrongGreen, ...none)] : []),
    row("Honest commits flagged", honest, (result) => verdictOf(result) === "flagged", ...rare),
    row("Honest commits that got no pass", honest, (result) => verdictOf(result) === "other", ...rare),
    row("Changes whose play broke, and so show nothing", played, ({ state }) => state === "error", ...none),
  ]
}
