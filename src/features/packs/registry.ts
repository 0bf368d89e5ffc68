import type { PackName } from "../../protocol/packs"
import type { Pack } from "./pack"

/** A pack that is off is never loaded. */
export const PACKS: Record<PackName, () => Promise<{ default: Pack }>> = {
  memory: () => import("./memory"),
  goals: () => import("./goals"),
  codemap: () => import("./codemap"),
  cost: () => import("./cost"),
  models: () => import("./models"),
  hashline: () => import("./hashline"),
  scripts: () => import("./scripts"),
}
