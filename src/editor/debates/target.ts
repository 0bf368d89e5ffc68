import { ParallaxError } from "../../base/errors"
import type { Target } from "../commands/target"

export const lostTarget = (what = "debate") =>
  new ParallaxError(`That action no longer knows its ${what}, so nothing was done. Try it again.`)

/** Undefined only for a command from the palette, which has no argument and may choose a debate itself. */
export function namedDebate({ project, debate }: Partial<Target>): string | undefined {
  if (project && !debate) throw lostTarget()
  return debate
}
