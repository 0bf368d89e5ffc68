import type { DebateView, LiveTurn, MemberView, Spend } from "../../src/protocol/debate-view"
import { spendWords } from "../../src/protocol/debate-words"
import { BUSY, Icon } from "../elements"
import type { Shown } from "./debate"

const STATUSES: Record<MemberView["status"], { icon: string; words: string }> = {
  waiting: { icon: "ellipsis", words: "Waiting" },
  thinking: { icon: BUSY, words: "Thinking" },
  done: { icon: "check", words: "Done" },
  failed: { icon: "error", words: "Failed" },
  dropped: { icon: "circle-slash", words: "Dropped" },
}

const HELD_UP = { icon: "watch", words: "Retrying" }

export const withLiveSpend = (settled: Spend, live: LiveTurn[]): Spend =>
  live.reduce(
    (sum, { spend }) => ({
      tokens: sum.tokens + spend.tokens,
      cost: sum.cost + spend.cost,
      unpricedTokens: sum.unpricedTokens + spend.unpricedTokens,
    }),
    settled,
  )

/** The class that gives a member the same colour all through the page. */
export const colourOf = (view: DebateView, id: string | null) =>
  `member-${view.members.findIndex((member) => member.id === id) + 1}`

/** A null id is Parallax itself. */
export const nameOf = (view: DebateView, id: string | null) =>
  view.members.find((member) => member.id === id)?.name ?? id ?? "Parallax"

export const Who = ({ view, id }: { view: DebateView; id: string | null }) => (
  <span class={`who ${colourOf(view, id)}`}>{nameOf(view, id)}</span>
)

export function Members({ view, live }: Shown) {
  if (!view.members.length) return null
  return (
    <ul class={`members columns of-${view.members.length}`} aria-label="Members">
      {view.members.map((member) => {
        const arriving = live.filter((turn) => turn.member === member.id)
        const isHeldUp = member.status === "thinking" && arriving.some(({ refusal }) => refusal)
        const { icon, words } = isHeldUp ? HELD_UP : STATUSES[member.status]
        return (
          <li key={member.id} class={`member ${colourOf(view, member.id)} ${member.status}`}>
            <span class="avatar" aria-hidden="true">
              {[...member.name][0]?.toUpperCase()}
            </span>
            <strong>{member.name}</strong>
            <span class="status">
              <Icon name={icon} /> <span>{words}</span>
            </span>
            <span class="detail model">
              {member.model}
              {member.variant && ` (${member.variant})`}
              {member.replaced && `, in place of ${member.replaced}`}
            </span>
            <span class="detail">{spendWords(withLiveSpend(member.spend, arriving))}</span>
          </li>
        )
      })}
    </ul>
  )
}
