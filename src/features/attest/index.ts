/** Evidence that travels with commits. docs/ci.md says how it is used. */
import type { Cancellable } from "../../base/cancellable"
import type { Workspace } from "../../core/journal/workspace"
import { repositoryOf } from "../../core/snapshots/commits"
import type { DebateStore } from "../../runs/debate/store"
import { attest, type AttestRequest } from "./attest"
import { type BranchRequest, judgeBranch } from "./branch"
import { gateCommits, type GateRequest } from "./gate"
import { fetchNotes, pushNotes } from "./notes"
import { pushWarnings } from "./pre-push"

export class Attestations {
  constructor(
    private readonly workspace: Workspace,
    private readonly debates: DebateStore,
    private readonly cancellable: Cancellable,
  ) {}

  attest(asked: AttestRequest) {
    return this.cancellable(asked.signal, (signal) => attest(this.workspace, this.debates, { ...asked, signal }))
  }

  gate(asked: GateRequest) {
    return this.cancellable(asked.signal, (signal) => gateCommits(this.workspace, { ...asked, signal }))
  }

  branch(asked: BranchRequest) {
    return this.cancellable(asked.signal, (signal) => judgeBranch(this.workspace, { ...asked, signal }))
  }

  pushWarnings(input: string) {
    return pushWarnings(this.workspace.root, input)
  }

  async fetch(remote: string) {
    return fetchNotes(await repositoryOf(this.workspace.root), remote)
  }

  async push(remote: string) {
    await pushNotes(await repositoryOf(this.workspace.root), remote)
  }
}
