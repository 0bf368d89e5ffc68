// Edits as an adapter meets them: waiting for a person, or shown in a diff.
export { matchesAny } from "../core/gate/patterns"
export { editsBetween, rangeAfter, readable } from "../core/hunks/lines"
export { splitLines } from "../core/hunks/merge"
export { LAST_PASS } from "../core/review/checkpoints"
export { type NewComment, reviewMessage } from "../core/review/comments"
export { describeTesting, lacksTest, leastTestedFirst, lowestGrade } from "../core/review/grades"
export { Typing, type TypingWaits } from "../core/review/typing"
export { POLL_MS, WaitingEdit } from "../core/review/waiting"
