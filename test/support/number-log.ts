import { join } from "node:path"
import * as z from "zod"
import { EventLog } from "../../src/base/log/event-log"
import { Sealer } from "../../src/base/log/seal"

/** The simplest event log: a list of numbers. */
export const numberLog = (dir, compactAfterBytes = undefined) =>
  new EventLog({
    file: join(dir, "log"),
    sealer: (options) => Sealer.load(join(dir, "key"), options),
    state: z.object({ values: z.array(z.number()).default([]) }),
    event: z.object({ type: z.literal("added"), value: z.number() }),
    apply: (state, { value }) => ({ values: [...state.values, value] }),
    compactAfterBytes,
  })
