import type { CodeType } from "../../../protocol/codemap"

/** The name under which a module as a whole is imported. */
export const WHOLE = "*"

export interface Definition {
  /** With what holds it, such as `Cart.total`. */
  name: string
  type: CodeType
  line: number
  endLine: number
  signature: string
  doc: string
  /** What it extends or implements, as written. */
  bases: string[]
}

export type Renamed = [here: string, there: string]

export interface Import {
  /** As written. */
  from: string
  binds: Renamed[]
  passesOn: Renamed[]
  passesOnAll: boolean
}

/** What one file says, whatever the other files are. A change of this shape or its meaning needs a new INDEX_FORMAT. */
export interface Outline {
  lines: number
  definitions: Definition[]
  imports: Import[]
  exports: [exported: string, local: string][]
  problem: string | null
}

export const emptyOutline = (problem: string | null = null): Outline => ({
  lines: 1,
  definitions: [],
  imports: [],
  exports: [],
  problem,
})

export const importOf = (from: string, rest: Partial<Import> = {}): Import => ({
  from,
  binds: [],
  passesOn: [],
  passesOnAll: false,
  ...rest,
})

export const isPython = (path: string) => /\.pyi?$/.test(path)
export const isTypeScript = (path: string) => /\.([cm]?ts|tsx)$/.test(path)
export const isMapped = (path: string) => isPython(path) || isTypeScript(path) || /\.([cm]?js|jsx)$/.test(path)
