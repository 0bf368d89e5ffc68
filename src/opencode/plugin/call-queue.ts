export const CANCELLED = "Cancelled by the user before it ran."

export interface Ticket {
  session: string
  /** Calls that change nothing, and subagents, may run side by side. */
  shared: boolean
  cancelled: AbortSignal
  cancel(): void
  /** Settles when the calls before it are over. */
  turn: Promise<unknown>
  over: Promise<void>
  end(): void
}

/** OpenCode starts all calls of a model step at once. This puts them back in the order given. */
export class CallQueue {
  private readonly tickets = new Map<string, Ticket>()
  /** How many calls there have been. */
  joined = 0

  /** Call it before any `await`: the order of arrival is the only record of the model's order. */
  join(call: string, session: string, shared: boolean): Ticket {
    const earlier = this.of(session).filter((ticket) => !(shared && ticket.shared))
    let end = () => {}
    const over = new Promise<void>((resolve) => (end = resolve))
    const stop = new AbortController()
    const turn = Promise.all(earlier.map((one) => one.over))
    const ticket = { session, shared, cancelled: stop.signal, cancel: () => stop.abort(), turn, over, end }
    this.tickets.set(call, ticket)
    this.joined++
    return ticket
  }

  leave(call: string) {
    this.tickets.get(call)?.end()
    this.tickets.delete(call)
  }

  has(call: string) {
    return this.tickets.has(call)
  }

  isBusy(session: string) {
    return this.of(session).length > 0
  }

  /** OpenCode's abort does not reach a call that waits in a hook, so the call has to notice by itself. */
  cancel(session: string) {
    for (const ticket of this.of(session)) ticket.cancel()
  }

  /** Nothing of a finished turn may hold up the next. */
  clear(session: string) {
    this.cancel(session)
    for (const [call, ticket] of this.tickets) if (ticket.session === session) this.leave(call)
  }

  private of(session: string) {
    return [...this.tickets.values()].filter((ticket) => ticket.session === session)
  }
}
