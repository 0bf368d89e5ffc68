import { getNodeValue } from "jsonc-parser"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { readJsonc } from "../../base/jsonc/read"
import { repeatedKey } from "../../core/config/parse"
import type { Plan } from "../../protocol/horizon"
import { Outline } from "../../protocol/horizon-tools"
import { findFeature } from "./features"

const Milestone = Outline.shape.milestones.element
/** A misspelt key would otherwise vanish, and with it a dependency. */
const Typed = Outline.extend({
  milestones: z
    .array(Milestone.extend({ features: z.array(Milestone.shape.features.element.strict()).min(1) }).strict())
    .min(1),
}).strict()

const invalid = (problem: string) => new ParallaxError(problem, "INVALID_INPUT")

/** Reads a plan that a person has edited, and refuses any edit that would have no effect. */
export function parseOutline(plan: Plan, source: string): Outline {
  const text = source.replace(/^\uFEFF/, "")
  const lineAt = (offset: number) => `Line ${text.slice(0, offset).split(/\r\n|\r|\n/).length}`
  const { tree, fault } = readJsonc(text)
  if (fault || !tree)
    throw invalid(`${lineAt(fault?.offset ?? 0)} is not valid JSON (${fault?.why ?? "it is empty"}). Correct it.`)
  const repeated = repeatedKey(tree)
  if (repeated) throw invalid(`${lineAt(repeated.offset)} sets "${repeated.value}" a second time. Remove one.`)

  const { data, error } = Typed.safeParse(getNodeValue(tree))
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0]
  if (!data) throw invalid(`${issue?.path.join(".") || "The plan"}: ${issue?.message}. Correct it.`)

  const features = data.milestones.flatMap((milestone) => milestone.features)
  for (const { id = "", name, criteria } of features) {
    const old = findFeature(plan, id)
    if (old?.status === "completed" && (old.name !== name || old.criteria !== criteria))
      throw invalid(`${id} is completed, so it cannot be changed. Add a new feature, or revert it first.`)
  }
  for (const { id } of data.dropped ?? []) {
    if (!findFeature(plan, id)) throw invalid(`"dropped" names "${id}", which is no feature's id. Correct it.`)
    if (features.some((one) => one.id === id)) throw invalid(`${id} is both kept and dropped. Remove one of the two.`)
  }
  return data
}
