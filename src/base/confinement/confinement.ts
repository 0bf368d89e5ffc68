export type Environment = Record<string, string | undefined>

export interface Command {
  program: string
  args: string[]
}

/** What a confined program may touch. Paths are absolute, and all but `readable` have their links resolved. */
export interface Bounds {
  /** The only folders in which a write lasts. */
  writable: string[]
  /** Folders that take writes and forget them when the program ends. Each must have passed `canOverlay`. */
  overlaid: string[]
  /** What it must be able to read, even in a folder that is otherwise hidden, such as `/tmp`. */
  readable: string[]
  /** A writable path for `noConnectionFailed` to read afterwards. Not every system can fill it. */
  connectionReport?: string
}

/** One system's way to keep a program from writing outside its bounds, and from the machine's services. */
export interface Confinement {
  name: string
  /** Its ports are not the machine's, so it cannot meet a program that runs beside it. */
  hasOwnLoopback?: boolean
  canOverlay(folder: string): Promise<boolean>
  /** The command that runs `command` within `bounds`. It holds for the machine as it is now, so start it at once. */
  wrap(command: Command, bounds: Bounds): Promise<Command>
  /** Matches the output of a wrapped command that never got as far as the program. */
  ownFault: RegExp
}

/** Starts a program some other way than directly. */
export interface Launcher {
  wrap(command: Command): Promise<Command>
  /** Matches the output when the launcher itself failed, which says nothing of the program. */
  ownFault?: RegExp
}
