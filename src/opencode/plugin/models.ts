import { vendorOf } from "../../engine/agent-host"
import type { ConnectedModel } from "../../protocol/models"
import type { SessionModel } from "../../protocol/task"
import type { ModelRef } from "./opencode"

export const modelId = ({ providerID, modelID }: ModelRef) => `${providerID}/${modelID}`

export const sessionModel = (model: ModelRef): SessionModel => ({ id: modelId(model), variant: model.variant })

export function modelRef(id: string, variant?: string | null): ModelRef {
  const [providerID = "", ...rest] = id.split("/")
  return { providerID, modelID: rest.join("/"), variant: variant ?? undefined }
}

/** OpenCode's own list holds API keys, so only these fields are copied from it. */
interface Listed extends Omit<ConnectedModel, "vendor" | "price"> {
  /** Other names that may say who made it. */
  aliases: string[]
  cost?: { input: number; output: number }
}

export const connectedModel = ({ aliases, cost, ...model }: Listed): ConnectedModel => ({
  ...model,
  vendor: vendorOf(model.id, ...aliases, model.name),
  price: cost && cost.input + cost.output > 0 ? { input: cost.input, output: cost.output } : null,
})
