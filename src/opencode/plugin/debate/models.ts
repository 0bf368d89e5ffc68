import type { ConnectedModel } from "../../../protocol/models"
import { vendorOf } from "../../../runs/debate/vendors"
import type { Client, ModelRef } from "../opencode"

export const modelId = ({ providerID, modelID }: ModelRef) => `${providerID}/${modelID}`

export function modelRef(id: string, variant?: string | null): ModelRef {
  const [providerID = "", ...rest] = id.split("/")
  return { providerID, modelID: rest.join("/"), variant: variant ?? undefined }
}

/** Newest first within a provider. OpenCode's answer holds API keys, so only named fields are copied from it. */
export async function connectedModels(client: Client): Promise<ConnectedModel[]> {
  const { data } = await client.config.providers()
  if (!data) throw new Error("OpenCode did not list its providers. Try again.")
  return data.providers.flatMap((provider) =>
    Object.entries(provider.models)
      .filter(([, { capabilities }]) => capabilities?.toolcall !== false)
      .sort(([, a], [, b]) => (b.release_date ?? "").localeCompare(a.release_date ?? ""))
      .map(([key, { name = key, family = "", api, cost, variants = {} }]) => {
        const id = `${provider.id}/${key}`
        return {
          id,
          name,
          provider: provider.id,
          providerName: provider.name,
          vendor: vendorOf(id, api?.id ?? "", family, name),
          variants: Object.keys(variants),
          price: cost && cost.input + cost.output > 0 ? { input: cost.input, output: cost.output } : null,
          isDefault: data.default[provider.id] === key,
        }
      }),
  )
}
