import * as z from "zod"

/** One kind of event in a log, tagged by `type`. */
export const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape })
