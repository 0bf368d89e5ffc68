import * as z from "zod"

/** The agent's shell permission. The last rule whose wildcard pattern matches a command decides. */
export const ShellRule = z.object({ pattern: z.string(), action: z.enum(["allow", "ask", "deny"]) })
export type ShellRule = z.infer<typeof ShellRule>

export const Env = z.record(z.string(), z.string().optional())

/** The fields of every request that may run a check. */
export const CHECK_RIGHTS = { env: Env, rules: z.array(ShellRule) }
