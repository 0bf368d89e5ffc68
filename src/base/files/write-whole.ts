import writeFileAtomic from "write-file-atomic"
import { whenReleased } from "./retry"

/** Gives a file all of its new content or none. It follows a link, and keeps the mode and owner. */
export const writeWhole = (file: string, content: string | Buffer, options?: { mode?: number; fsync?: boolean }) =>
  whenReleased(() => writeFileAtomic(file, content, options))
