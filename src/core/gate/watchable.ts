import { ParallaxError } from "../../base/errors"

interface Call {
  tool: string
  gated: boolean
  inBackground?: boolean
  editsFromScript?: boolean
}

/** Refuses the ways of calling a tool by which a gated agent's writes would escape the gate or the turn. */
export function requireWatchable({ tool, gated, inBackground, editsFromScript }: Call) {
  if (!gated) return
  // What it wrote after the turn would pass for the user's, a weakened test included.
  if (inBackground)
    throw new ParallaxError(
      "Refused: Parallax cannot tell what a background command writes. Run it without `background`.",
    )
  // A script is watched as a whole, as a shell command is, so the gate would never see this edit.
  if (editsFromScript) throw new ParallaxError(`Refused: call ${tool} directly, not from a script.`)
}
