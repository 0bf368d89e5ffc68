// Seeded damage to real inputs.
import fc from "fast-check"
import { ParallaxError } from "../../src/base/errors"
import { inLongForm, SEED } from "./length"

const ODD_TEXTS = [..."\0\r\n \t\ud800\uFEFF\"'\\{[(<`#-*", "\x1b[", '\\"', "-1", "1e999", "__proto__"]
const ODD_VALUES = [null, true, 0, -1, 0.5, 2 ** 31, 1e308, "", "\0", "../x", "__proto__", "constructor", [], [[]], {}]

export const place = fc.noBias(fc.nat(999_999)).map((millionths) => millionths / 1e6)
export const pick = (list, at) => list[Math.floor(at * list.length)]

const cut = fc.record({
  at: place,
  length: fc.nat(12),
  insert: fc.option(fc.constantFrom(...ODD_TEXTS), { freq: 2 }),
  copies: fc.oneof({ weight: 5, arbitrary: fc.nat(2) }, fc.constant(inLongForm ? 20_000 : 5000)),
})

function splice(text, { at, length, insert, copies }) {
  const start = Math.floor(at * text.length)
  const piece = insert ?? text.slice(start, start + length)
  return text.slice(0, start) + piece.repeat(copies) + text.slice(start + length)
}

/** A sample with pieces of it cut, replaced or repeated. */
export const mutatedText = (samples) =>
  fc
    .record({ at: place, cuts: fc.array(cut, { minLength: 1, maxLength: 3 }) })
    // A failure then prints the recipe, and not a megabyte of text.
    .map(({ at, cuts }) => ({ at, cuts, make: () => cuts.reduce(splice, pick(samples, at)) }))

const slotsIn = (value) =>
  value && typeof value === "object"
    ? Object.keys(value).flatMap((key) => [{ owner: value, key }, ...slotsIn(value[key])])
    : []

/** Changes one value somewhere in a JSON value: to an odd one, to another of its values, or to none. */
export const reshaping = fc.record({ at: place, to: fc.constantFrom("odd", "odd", "other", "none"), which: place })

export function reshape(json, { at, to, which }) {
  const copy = structuredClone(json)
  const slots = slotsIn(copy)
  if (slots.length === 0) return copy
  const { owner, key } = pick(slots, at)
  const alike = slots.map((slot) => slot.owner[slot.key]).filter((value) => typeof value === typeof owner[key])
  if (to !== "none") owner[key] = structuredClone(pick(to === "odd" ? ODD_VALUES : alike, which))
  else if (Array.isArray(owner)) owner.splice(Number(key), 1)
  else delete owner[key]
  return copy
}

/** A reader may refuse its input with a ParallaxError. Any other error is a crash. */
export async function survive(read) {
  try {
    await read()
  } catch (error) {
    if (!(error instanceof ParallaxError)) throw error
  }
}

export const fuzz = (numRuns, input, test) =>
  fc.assert(fc.asyncProperty(input, test), { seed: SEED, numRuns, endOnFailure: true })
