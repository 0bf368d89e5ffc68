import { ParallaxError } from "../../base/errors"
import { lastPerKey } from "../../base/lists"
import type { Member, Occupant } from "../../protocol/debate"
import type { DebateRequest } from "../../protocol/debate-requests"
import type { MemberSets } from "../../protocol/member-sets"
import type { ConnectedModel } from "../../protocol/models"
import { shuffled } from "./formats/format"
import { criticsFor } from "./formats/hyperplan"
import { AUTHOR, REVIEWER } from "./formats/review-findings"
import { areOtherVendors, vendorOf } from "./vendors"

export const BUILT_SET_SIZE = 3
const BACKUPS_KEPT = 12

export function occupantOf(models: ConnectedModel[], model: string, variant?: string, name?: string): Occupant {
  const connected = models.find(({ id }) => id === model)
  return {
    name: name ?? connected?.name ?? model,
    model,
    variant: variant ?? null,
    vendor: connected?.vendor ?? vendorOf(model),
    priced: Boolean(connected?.price),
  }
}

/** One model of each vendor comes first: the session's, then a provider's own first choice, then the newest. */
function rankedModels(models: ConnectedModel[], session: Occupant): Occupant[] {
  const inOrder = [...models.filter(({ isDefault }) => isDefault), ...models.filter(({ isDefault }) => !isDefault)]
  const all = [session, ...inOrder.filter(({ id }) => id !== session.model).map(({ id }) => occupantOf(models, id))]
  const firsts = all.filter((one, index) => all.findIndex(({ vendor }) => vendor === one.vendor) === index)
  const known = firsts.filter((one) => one.vendor !== null || one === session)
  return [...known, ...all.filter((one) => !known.includes(one))]
}

const participantsOf = ({ participants }: MemberSets, models: ConnectedModel[]) =>
  participants.map(({ id, model, variant }) => occupantOf(models, model, variant, id))

/** Connected models that could take a seat. Those that the user has declared come first. */
export function backupsOf(file: MemberSets, models: ConnectedModel[], session: Occupant): Occupant[] {
  const all = [...participantsOf(file, models), ...rankedModels(models, session)]
  const connected = all.filter(({ model }) => models.some(({ id }) => id === model))
  return lastPerKey(connected.reverse(), ({ model }) => model)
    .sort((a, b) => all.indexOf(a) - all.indexOf(b))
    .slice(0, BACKUPS_KEPT)
}

export function setFor({ sets }: MemberSets, name: string | undefined) {
  if (name === undefined) return sets.find(({ isDefault }) => isDefault) ?? sets[0]
  const set = sets.find((one) => one.name === name)
  if (set) return set
  throw new ParallaxError(
    `There is no set named "${name}". Sets: ${sets.map((one) => one.name).join(", ") || "none is configured"}.`,
    "INVALID_INPUT",
  )
}

interface Seating {
  id: string
  request: DebateRequest
  complexity: number
  file: MemberSets
  models: ConnectedModel[]
  session: Occupant
}

/** Labels are given in shuffled order, so that a number says nothing about a model. */
export function seatMembers({ id, request, complexity, file, models, session }: Seating): Member[] {
  const set = setFor(file, request.set)
  const declared = participantsOf(file, models)
  const ranked = rankedModels(models, session)
  const pool = set
    ? set.participants.flatMap((name) => declared.filter((one) => one.name === name))
    : ranked.slice(0, BUILT_SET_SIZE)

  if (request.kind === "panel") {
    const two = pool.length > 1 ? pool : [session, session]
    return shuffled(two, id).map((one, index) => ({ ...one, id: `p${index + 1}`, label: `Participant ${index + 1}` }))
  }
  if (request.kind === "hyperplan") {
    const critics = criticsFor(complexity, request.force).map((angle, index) => ({
      ...(pool[index % pool.length] ?? session),
      id: angle,
      name: angle,
    }))
    return shuffled(critics, id).map((critic, index) => ({ ...critic, label: `Critic ${index + 1}` }))
  }
  const others = (set ? pool : ranked).filter((one) => areOtherVendors(one, session))
  const reviewer = others.find(({ vendor }) => vendor !== null) ?? others[0] ?? session
  return [
    { ...reviewer, id: REVIEWER, label: "Reviewer" },
    { ...session, id: AUTHOR, label: "Author" },
  ]
}
