import * as z from "zod"
import { HorizonConfig } from "./horizon-config"
import { PacksConfig } from "./packs"

// @limit characters: A pattern in `config.json`
const glob = z.string().trim().max(10_000)
const globs = z.array(glob.min(1))
/** parallax-opencode took blank ones, which match nothing. */
const oldGlobs = z.array(glob)

export const ConfiguredCheck = z.strictObject({
  name: z.string().min(1).optional().describe("Shown on receipts. Defaults to the command."),
  command: z
    .union([z.string().trim().min(1), z.array(z.string()).min(1)], 'Give a command, such as "make test"')
    .describe("A command, a shell line, or a list of words that no shell reads."),
  cwd: z.string().optional().describe("Where it runs, relative to the root."),
  files: globs.optional().describe("The files that this check covers. Without it, every file."),
  junit: z.string().optional().describe("A JUnit XML report that the command writes, relative to its cwd."),
})
export type ConfiguredCheck = z.infer<typeof ConfiguredCheck>

export const Config = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).default(1).describe("The version of this file's format."),
  strictness: z
    .enum(["strict", "standard", "relaxed"])
    .default("strict")
    .describe("Which edits need a preflight. strict: all but trivial files. standard: high-risk files. relaxed: none."),
  trivialPatterns: oldGlobs.default([]).describe("Files that need no preflight, by relative path or base name."),
  highRiskPatterns: oldGlobs.default([]).describe("Files that need a preflight even when they match trivialPatterns."),
  confirmPatterns: globs
    .default([])
    .describe("An edit tool's change to these files waits for your approval. Read when OpenCode starts."),
  snapshotLimitMb: z.int().min(1).default(1024).describe("Above this size, the snapshot store drops old checkpoints."),
  timeoutMs: z
    .int()
    .min(1000)
    .max(86_400_000)
    .optional()
    .describe("How long one check may run. Without it, the limit follows the check's history and output."),
  checks: z.array(ConfiguredCheck).optional().describe("The project's checks. They replace discovery."),
  autoVerify: z
    .enum(["turn", "write", "off"])
    .default("turn")
    .describe("When Parallax runs the check by itself: at the end of a turn, after each batch of edits, or never."),
  requireProof: z.boolean().default(false).describe("Block a change whose new tests also pass on the old code."),
  requireTested: z.boolean().default(false).describe("Block a change with lines that no test runs."),
  gradeBudgetMs: z
    .int()
    .min(0)
    .max(3_600_000)
    .default(120_000)
    .describe("How long changed lines are broken to grade them. With 0, only `parallax prove` grades them."),
  designDocRequired: z.boolean().default(false).describe("Edits wait until the preflight names a design document."),
  minScore: z.number().min(0).max(100).default(70).describe("The coherence score that `parallax gate` asks for."),
  debateFolder: z
    .string()
    .regex(/^(?![\\/]|[A-Za-z]:|(.*[\\/])?\.\.([\\/]|$)|\.[\\/]*$).+/, "Name a folder inside the project")
    .default("docs/debates")
    .describe("Where transcripts of debates go, relative to the root."),
  debateMaxCost: z.number().positive().default(5).describe("The dollars that a debate may spend before it asks."),
  debateMaxTokens: z.int().positive().default(2_000_000).describe("The same in tokens, for models without a price."),
  debateTimeoutMs: z
    .int()
    .min(1000)
    .max(3_600_000)
    .default(600_000)
    .describe("How long one turn of a debate may take."),
  debateMaxSteps: z.int().min(1).max(1000).default(30).describe("How many model calls one turn of a debate may take."),
  horizon: HorizonConfig.prefault({}).describe("Defaults for Horizon's plans."),
  packs: PacksConfig.default({}).describe("Which tool packs agents get. Read when OpenCode starts."),
  adaptiveProtocol: z.boolean().optional().describe("Accepted for parallax-opencode 0.7.4 configs. Has no effect."),
})
export type Config = z.infer<typeof Config>

/** What gives completion in the editor. The two extra keywords are VS Code's. */
export const configJsonSchema = () => ({
  ...z.toJSONSchema(Config, { io: "input", target: "draft-7" }),
  title: "Parallax config, format 1",
  allowComments: true,
  allowTrailingCommas: true,
})
