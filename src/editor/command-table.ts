import type { App, Command, ProjectCall } from "./app"
import { attestHead, pushAttestations } from "./attest/command"
import * as causes from "./checks/causes"
import * as checks from "./checks/commands"
import { chooseUnconfined } from "./checks/unconfined"
import { CODE_MAP_COMMANDS } from "./codemap/commands"
import { showMoreCommands } from "./commands/more"
import { showTour } from "./commands/tour"
import { DEBATE_COMMANDS } from "./debates/commands"
import { DOCTOR_COMMANDS } from "./doctor/commands"
import * as documents from "./documents/commands"
import { showCost } from "./documents/cost"
import { HORIZON_COMMANDS } from "./horizon/commands"
import { MEMORY_COMMANDS } from "./memory/commands"
import { chooseModel } from "./models/picker"
import { openFailureLog } from "./problems/testing"
import * as rulings from "./protocol-tree/rulings"
import * as traces from "./protocol-tree/traces"
import { REVIEW_COMMANDS } from "./review/commands"
import { approveScript } from "./scripts/approve"
import { switchMode } from "./status-bar/mode"
import { TASK_COMMANDS } from "./tasks/commands"
import * as terminal from "./terminal/commands"

const inWindow = (handler: (app: App, argument: unknown) => unknown): Command => ({ inWindow: handler })
const inProject = (handler: (call: ProjectCall) => unknown): Command => ({ inProject: handler })

/** Every command of the extension. Titles and menus are in package.json, and a test keeps the two in step. */
export const COMMANDS = {
  "parallax.start": inProject(terminal.start),
  "parallax.resume": inProject(terminal.resume),
  "parallax.restart": inProject(terminal.restart),
  "parallax.explainGate": inProject(terminal.explainGate),
  "parallax.sendSelection": inWindow(terminal.sendSelection),
  "parallax.switchMode": inProject(switchMode),

  "parallax.verify": inProject(checks.verify),
  "parallax.extendTimeout": inProject(checks.extendTimeout),
  "parallax.chooseUnconfined": inProject(chooseUnconfined),
  "parallax.attest": inProject(attestHead),
  "parallax.pushAttestations": inProject(pushAttestations),
  "parallax.showOutput": inWindow((app) => app.output.show()),

  "parallax.showProtocol": inWindow(causes.showProtocol),
  "parallax.showProblems": inProject(causes.showFailure),
  "parallax.showUnchecked": inProject(causes.showUnchecked),
  "parallax.explainVerdict": inProject(causes.explainVerdict),
  "parallax.openFailureLog": inWindow(openFailureLog),

  "parallax.acceptFinding": inProject((call) => rulings.ruleOnFinding(call, true)),
  "parallax.rejectFinding": inProject((call) => rulings.ruleOnFinding(call, false)),
  "parallax.approveQuestion": inProject((call) => rulings.answerQuestion(call, true)),
  "parallax.rejectQuestion": inProject((call) => rulings.answerQuestion(call, false)),
  "parallax.acceptOverride": inProject((call) => rulings.ruleOnOverride(call, true)),
  "parallax.rejectOverride": inProject((call) => rulings.ruleOnOverride(call, false)),
  "parallax.acceptKnownFailures": inProject(rulings.acceptKnownFailures),
  "parallax.resumeEdits": inProject(rulings.resumeEdits),

  ...REVIEW_COMMANDS,
  ...MEMORY_COMMANDS,
  ...CODE_MAP_COMMANDS,

  "parallax.showCost": inProject(showCost),
  "parallax.chooseModel": inProject(chooseModel),
  "parallax.approveScript": inProject(approveScript),

  "parallax.showTrace": inProject(traces.showTrace),
  "parallax.exportTrace": inProject(traces.exportTrace),
  "parallax.copyTrace": inProject(traces.copyTrace),
  "parallax.showScores": inProject(traces.showScores),

  "parallax.openDiff": inProject(documents.openDiff),
  "parallax.openLocation": inProject(documents.openLocation),
  "parallax.openReceipt": inProject(documents.openReceipt),
  "parallax.openConfig": inProject(documents.openConfig),
  "parallax.loadOlderReceipts": inProject(({ project }) => project.loadOlderReceipts()),

  ...DOCTOR_COMMANDS,
  ...DEBATE_COMMANDS,
  ...HORIZON_COMMANDS,
  ...TASK_COMMANDS,

  "parallax.refresh": inWindow((app) => app.refresh()),
  "parallax.showLog": inWindow((app) => app.log.show()),
  "parallax.tour": inWindow(showTour),
  "parallax.more": inWindow(showMoreCommands),
}

export type CommandId = keyof typeof COMMANDS
