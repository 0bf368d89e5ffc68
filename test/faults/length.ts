/** `npm test` runs the quick form of each fault, and `npm run stress` the long one. */
export const times = (quick, long) => (process.env.PARALLAX_STRESS ? long : quick)

export const SEED = Number(process.env.PARALLAX_SEED ?? 1)
