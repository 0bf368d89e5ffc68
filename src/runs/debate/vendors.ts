const MAKERS: Record<string, RegExp> = {
  anthropic: /claude|anthropic|\b(opus|sonnet|haiku)\b/,
  // Other makers' models often carry a base model's name too, so they come before it.
  deepseek: /deepseek/,
  nvidia: /nemotron/,
  openai: /gpt|openai|codex|\bo[1-9]\b/,
  google: /gemini|gemma/,
  xai: /grok/,
  moonshot: /kimi|moonshot/,
  zhipu: /\bglm|zhipu|\bz-?ai\b/,
  alibaba: /qwen|\bqwq/,
  minimax: /minimax/,
  mistral: /(mi[sx]|code|dev|magi|mini|pix)s?tral/,
  meta: /llama/,
  cohere: /cohere|\bcommand-[ar]/,
  amazon: /\bnova-|titan/,
  microsoft: /\bphi-?\d/,
  xiaomi: /\bmimo/,
}

/** Providers that serve only what they made. */
const OWN_MODELS_ONLY = ["anthropic", "openai", "google", "xai", "deepseek", "mistral", "cohere", "minimax"]

export const providerOf = (model: string) => model.split("/", 1)[0] ?? ""

/** Who made `provider/model`, whichever gateway serves it. `hints` are other names that OpenCode has for it. */
export function vendorOf(model: string, ...hints: string[]): string | null {
  const provider = providerOf(model)
  for (const name of [model.split("/").at(-1) ?? "", model.slice(provider.length + 1), ...hints]) {
    const maker = Object.keys(MAKERS).find((one) => MAKERS[one]?.test(name.toLowerCase()))
    if (maker) return maker
  }
  return OWN_MODELS_ONLY.includes(provider) ? provider : null
}

/** Two models of unknown make may well be the same. */
export const areOtherVendors = (a: { vendor: string | null }, b: { vendor: string | null }) => a.vendor !== b.vendor
