import * as z from "zod"

/** A model that OpenCode can call. It holds no API key. */
export const ConnectedModel = z.object({
  /** `provider/model`. */
  id: z.string(),
  name: z.string(),
  provider: z.string(),
  providerName: z.string(),
  /** Who made the model, whichever gateway serves it. Null when its name does not say. */
  vendor: z.string().nullable(),
  variants: z.array(z.string()),
  /** Dollars for a million tokens. Null when unknown. */
  price: z.object({ input: z.number(), output: z.number() }).nullable(),
  /** The provider's own first choice. */
  isDefault: z.boolean(),
})
export type ConnectedModel = z.infer<typeof ConnectedModel>
