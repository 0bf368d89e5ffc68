// Debates in words and files. `Engine.debates` starts and steers them.
export { PLAN } from "../runs/debate/citations"
export { MAX_ROUNDS, parseDebateCommand } from "../runs/debate/options"
export { backupsOf, BUILT_SET_SIZE, occupantOf } from "../runs/debate/seats"
export { readSets } from "../runs/debate/sets"
export { rebuildHtml } from "../runs/debate/transcript"
export { inertMarkdown, inertPage, plain } from "../runs/debate/transcript/inert"
export { transcriptPage } from "../runs/debate/transcript/page"
export { describeQuestion, describeResult } from "../runs/debate/wording"
