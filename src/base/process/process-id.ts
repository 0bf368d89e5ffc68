/** A process. `started` tells it from a later one with the same id, and only `isAlive` reads it. */
export interface ProcessId {
  pid: number
  started: string | null
}
