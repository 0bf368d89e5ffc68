import { printable } from "../base/words"
import type { Engine } from "../engine/engine"
import { describeInFull } from "../engine/verdicts"
import { isOpenQuestion } from "../protocol/status"
import { askOnTerminal, canAsk } from "./terminal"

/** Puts each open question to a person at the terminal. Resolves with how many they answered. */
export async function askQuestions(engine: Engine) {
  const [change] = (await engine.status()).changes
  const open = change?.findings.filter(isOpenQuestion) ?? []
  if (open.length === 0 || !(await canAsk(engine))) return 0
  let answered = 0
  for (const finding of open) {
    console.log(printable(`\n${describeInFull(finding)}`))
    const isApproved = await askOnTerminal("Is this change right? [y/n, or Enter for later]")
    if (isApproved === null) continue
    await engine.ruleOnFinding(finding.id, isApproved, "")
    answered++
  }
  return answered
}
