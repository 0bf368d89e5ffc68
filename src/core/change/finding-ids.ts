import { digest } from "../../base/hash"
import type { Entry } from "../../protocol/content"
import type { FindingDraft } from "../../protocol/findings"

/** The same while the files concerned stay as they are. A finding that names none is about the whole content. */
export function findingId(draft: FindingDraft, entries: Map<string, Entry>, tree: string) {
  const { kind, file, line, files, question } = draft
  if (question) return question.id
  const content = files.length > 0 ? files.toSorted().map((path) => [path, entries.get(path)?.blob ?? null]) : tree
  return digest([kind, file ?? null, line ?? null, content])
}
