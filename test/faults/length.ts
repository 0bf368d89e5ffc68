const SHARE = Number(process.env.PARALLAX_STRESS ?? 0)

/** `npm test` runs the quick form of each fault, and `npm run stress` the long one. */
export const inLongForm = SHARE > 0

/** How often to try. PARALLAX_STRESS=0.1 gives a tenth of the long form. */
export const times = (quick, long) => Math.max(quick, Math.round(long * SHARE))

export const TIMEOUT_MS = inLongForm ? 7_200_000 : 300_000

export const SEED = Number(process.env.PARALLAX_SEED ?? 1)
