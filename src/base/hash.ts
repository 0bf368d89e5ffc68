import { createHash } from "node:crypto"

export const sha256 = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex")

/** A short, stable name for any JSON value. */
export const digest = (value: unknown, length = 16) => sha256(JSON.stringify(value)).slice(0, length)
