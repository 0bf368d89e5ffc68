import type { Debate } from "../../../protocol/debate"
import { hyperplan } from "./hyperplan"
import { panel } from "./panel"
import { review } from "./review"

const FORMATS = { panel, hyperplan, plan: review, diff: review }

export const formatOf = ({ setup }: Debate) => FORMATS[setup.kind]
