/** Something that a pull request must pass. */
export interface Step {
  /** The workflow, and the files through which it reaches this step. */
  files: string[]
  /** Steps of one job run in turn on one machine. */
  job: string
  /** A shell's text, or for what cannot be read, its name. */
  run: string
  dir: string
  env: Record<string, string>
  /** Why it cannot run here. */
  obstacle?: string
  /** Why its tests cannot. A linter does not need its job's database. */
  testObstacle?: string
  /** What it runs is defined outside the project. */
  isUnread?: boolean
  /** CI runs it only when a changed file passes this. */
  runsFor?(path: string): boolean
}

export const NEEDS_SECRETS = "it needs secrets"
export const NEEDS_SERVICES = "it needs its job's services"

export const unread = (files: string[], run: string, obstacle: string): Step => ({
  files,
  job: "",
  run,
  dir: ".",
  env: {},
  obstacle,
  isUnread: true,
})
