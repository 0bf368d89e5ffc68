/** Runs `work` with a signal that aborts when the given one does, or when whoever provides this shuts down. */
export type Cancellable = <T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>) => Promise<T>
