interface Position {
  line: number
  character: number
}

/** OpenCode's notation for a file, or for some of its lines. */
export function fileReference(path: string, selection?: { start: Position; end: Position }): string {
  if (!selection) return `@${path}`
  const { start, end } = selection
  if (start.line === end.line && start.character === end.character) return `@${path}`
  // Selecting whole lines leaves the cursor at the start of the next one.
  const last = end.character === 0 ? end.line : end.line + 1
  return `@${path}#L${start.line + 1}${last > start.line + 1 ? `-${last}` : ""}`
}
