import { examine, examineDrift, type Visit } from "../../opencode/doctor"
import { markdownTable } from "../../opencode/doctor/table"
import type { Row } from "../../protocol/doctor"
import type { Command, ProjectCall } from "../app"
import { withCancel } from "../notify"
import { opencodeOf } from "../terminal/settings"

function visiting(title: string, look: (visit: Visit) => Promise<Row[]>): Command {
  const inProject = async ({ app, project }: ProjectCall) => {
    const { result: rows, cancelled } = await withCancel(`Parallax: ${title}`, async (signal, onStep) =>
      look({
        ...(await opencodeOf(project)),
        plugin: app.context.asAbsolutePath("dist/plugin"),
        root: project.engine.root,
        connected: project.peers().map(({ hello }) => hello.version),
        signal,
        onStep,
      }),
    )
    void app.doctor.drift.refresh()
    if (rows && !cancelled) await app.doctor.pages.show(project, title, markdownTable(rows))
  }
  return { inProject }
}

export const DOCTOR_COMMANDS = {
  "parallax.doctor": visiting("Doctor", examine),
  "parallax.doctorLive": visiting("Doctor", (visit) => examine({ ...visit, live: true })),
  "parallax.selfTest": visiting("Self-Test", async (visit) => (await examineDrift(visit)).rows),
}
