import { findConfinement } from "../../base/confinement"
import { unconfinedAnswer, type Workspace } from "../../engine/project"
import type { Environment } from "../../protocol/checks"
import { ok, warn } from "./rows"

export async function lookAtConfinement(workspace: Workspace, env: Environment) {
  const [{ confinement, obstacle }, answer] = await Promise.all([findConfinement(env), unconfinedAnswer(workspace)])
  if (confinement) {
    const packages = (await confinement.canOverlay(workspace.root)) ? "copy-on-write" : "a private copy"
    const otherwise = {
      true: "runs unconfined, as you allowed",
      false: "gets no evidence from them, as you chose",
      null: "waits for your consent",
    }[`${answer}` as const]
    return ok(
      `Old code and original tests are confined by ${confinement.name}, and installed packages are ${packages}. ` +
        `A check that passes only unconfined ${otherwise}.`,
    )
  }
  const fix = (command: string) => [obstacle.remedy, command].filter(Boolean).join(" ")
  if (answer)
    return warn(
      `Old code and original tests run unconfined, as you allowed: ${obstacle.cause}.`,
      fix("`parallax confinement refuse` stops such runs."),
    )
  return warn(
    `Old code and original tests are not run${answer === null ? " until you allow it" : ", as you chose"}: ${obstacle.cause}.`,
    fix("`parallax confinement allow` runs them with your rights."),
  )
}
