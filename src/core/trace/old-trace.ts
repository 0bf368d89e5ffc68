import { shortId, titled, unbroken } from "../../base/words"
import { NO_EVIDENCE, type OldTrace } from "../../protocol/imported"
import { gradeOf } from "./score"

export function describeOldTrace({ version, session, at, steps, files, receipts, decision, summary, score }: OldTrace) {
  return [
    unbroken(`parallax-opencode ${version} recorded session ${session} at ${at}. ${NO_EVIDENCE}`),
    ...titled("Steps", steps),
    ...titled("Files", files),
    ...titled(
      "Receipts",
      receipts.map(({ id, verdict }) => `${shortId(id)} ${verdict ?? "no longer in the ledger"}`),
    ),
    ...(decision ? [unbroken(`Decision: ${decision}. ${summary ?? ""}`).trim()] : []),
    ...(score === null ? [] : [`Score: ${score} (${gradeOf(score)}), by the old formula`]),
  ].join("\n")
}
