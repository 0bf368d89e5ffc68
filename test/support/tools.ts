import which from "which"

/** Skips the test or suite when `program` is missing. CI must have every toolchain, so there it fails. */
export function requireTool(context, program) {
  if (which.sync(program, { nothrow: true })) return
  if (process.env.CI) throw new Error(`${program} is not on PATH, and CI may not skip tests`)
  console.log(`      skipped: ${program} is not on PATH`)
  context.skip()
}
