import * as z from "zod"
import { digest } from "../../../base/hash"
import type { Turn } from "../../../protocol/debate"

export const prose = z.string().refine((text) => text.trim() !== "", "must not be blank")

/** A list in which each of `required` is answered once, and nothing outside `allowed` is. */
export const onFindings = <Item extends z.ZodType<{ finding: string }>>(
  item: Item,
  allowed: string[],
  required = allowed,
) =>
  z.array(item).superRefine((items, context) => {
    const named = items.map(({ finding }) => finding)
    const complain = (message: string) => context.addIssue({ code: "custom", message })
    for (const [index, id] of named.entries()) {
      if (!allowed.includes(id)) complain(`${id} is not yours to answer (${allowed.join(", ") || "none is"})`)
      else if (named.indexOf(id) < index) complain(`${id} is answered twice`)
    }
    const missing = required.filter((id) => !named.includes(id))
    if (missing.length > 0) complain(`no answer to ${missing.join(", ")}`)
  })

const marksOn = (turn: Turn, texts: string[]) =>
  texts.flatMap((text) => turn.marks.find(({ of }) => of === digest(text)) ?? [])

export const citationsIn = (turn: Turn, ...texts: string[]) =>
  marksOn(turn, texts).flatMap(({ citations }) => citations)

/** One text of a turn as other models may read it. */
export const unstruck = (turn: Turn, text: string) =>
  marksOn(turn, [text])
    .flatMap(({ struck }) => struck)
    .reduce((rest, { claim }) => rest.replace(claim, () => "[struck: false citation]"), text)

/** Why these texts prove nothing, or null. One sound citation is enough. */
export function lackOfEvidence(turn: Turn, texts: string[], { mustCite }: { mustCite: boolean }) {
  const citations = citationsIn(turn, ...texts)
  if (citations.some(({ problem }) => problem === null)) return null
  return citations[0]?.problem ?? (mustCite ? "It cites nothing." : null)
}
