import type { MemberSets } from "../../protocol/member-sets"

export type MemberSet = MemberSets["sets"][number]

/** A participant that the file declares, or a model that it does not yet. */
export type Candidate = { participant: string } | { model: string }

/** Gives the set `name` these members, and declares the new ones. All else stays, unused participants too. */
export function withMembers(file: MemberSets, name: string, members: Candidate[]): MemberSets {
  const participants = [...file.participants]
  const ids = members.map((member) => {
    if ("participant" in member) return member.participant
    const id = freeId(participants, member.model)
    participants.push({ id, model: member.model })
    return id
  })
  if (file.sets.some((set) => set.name === name)) return withSet({ ...file, participants }, name, { participants: ids })
  return { participants, sets: [...file.sets, { name, participants: ids, continuation: "ask", isDefault: false }] }
}

export const withSet = ({ participants, sets }: MemberSets, name: string, change: Partial<MemberSet>): MemberSets => ({
  participants,
  sets: sets.map((set) =>
    set.name === name ? { ...set, ...change } : change.isDefault ? { ...set, isDefault: false } : set,
  ),
})

export const withoutSet = ({ participants, sets }: MemberSets, name: string): MemberSets => ({
  participants,
  sets: sets.filter((set) => set.name !== name),
})

export const defaultSet = ({ sets }: MemberSets) => sets.find(({ isDefault }) => isDefault) ?? sets[0]

function freeId(taken: MemberSets["participants"], model: string): string {
  const stem =
    model
      .split("/")
      .at(-1)
      ?.toLowerCase()
      .match(/[a-z0-9.]+/g)
      ?.join("-") ?? "member"
  for (let copy = 1; ; copy++) {
    const id = copy === 1 ? stem : `${stem}-${copy}`
    if (!taken.some((participant) => participant.id === id)) return id
  }
}
