import type { Cancellable } from "../../base/cancellable"
import type { AgentApi } from "../../protocol/requests"
import { advance, endDebate, endTurn, holdOn, noteReply, restOf } from "./conduct"
import type { Sources } from "./facts"
import { stageOf } from "./next"
import type { TaskStore } from "./store"

const done = () => null

export const taskApi = (tasks: TaskStore, sources: Sources, cancellable: Cancellable) =>
  ({
    nextTaskStep: (params, signal) => cancellable(signal, (either) => advance(tasks, sources, params, either)),
    pollTask: async ({ run }) => restOf(tasks, await tasks.ofRun(run)),
    endTaskTurn: (params) => endTurn(tasks, params).then(done),
    endTaskDebate: (params) => endDebate(tasks, sources.debates, params).then(done),
    stopTask: ({ run, stop }) =>
      tasks
        .change(({ runner, pause, endedAt }) => runner?.run === run && !pause && !endedAt && { pause: stop })
        .then(done),
    releaseTask: ({ run, session }) =>
      tasks
        .change((task) => task.runner?.run === run && { runner: null, ...(stageOf(task) === "plan" && { session }) })
        .then(done),
    noteReplyToUser: (params) => noteReply(tasks, params).then(done),
    taskHold: async ({ session }) => ({ text: await holdOn(tasks, session) }),
  }) satisfies Partial<AgentApi>
