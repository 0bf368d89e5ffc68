import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js"

/** Windows PowerShell writes UTF-16. The byte order mark stays in the text, so that an edit or an undo keeps it. */
export const decode = (bytes: Buffer) =>
  new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { ignoreBOM: true }).decode(bytes)
