/** What `config.yaml` holds, in source order. A set has two to five participants. */
export interface MemberSets {
  participants: { id: string; model: string; description?: string; variant?: string }[]
  sets: { name: string; participants: string[]; continuation: "ask" | "discretion"; isDefault: boolean }[]
}

export interface MemberSetsFile extends MemberSets {
  /** Null when there is no file, and a set is built from the connected providers. */
  source: { scope: "project" | "user"; path: string } | null
  /** Why the file disables debates. The lists are then empty. */
  error: string | null
}
