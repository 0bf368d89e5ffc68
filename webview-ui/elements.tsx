import "@vscode-elements/elements/dist/vscode-button/index.js"
import "@vscode-elements/elements/dist/vscode-progress-bar/index.js"
import type { ComponentChildren, HTMLAttributes } from "preact"

declare module "preact" {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- the only way to add a custom element to JSX
  namespace JSX {
    interface IntrinsicElements {
      "vscode-button": HTMLAttributes<HTMLElement> & { secondary?: boolean }
      "vscode-progress-bar": HTMLAttributes<HTMLElement> & { indeterminate?: boolean }
    }
  }
}

export const BUSY = "loading codicon-modifier-spin"

export const Icon = ({ name }: { name: string }) => <span class={`codicon codicon-${name}`} aria-hidden="true" />

/** Never green: that colour is kept for a verified change. */
export type Tone = "plain" | "info" | "warning" | "error"

export interface Looks {
  icon?: string
  tone?: Tone
}

export const Badge = ({ icon, tone = "plain", children }: Looks & { children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>
    {icon && <Icon name={icon} />}
    <span>{children}</span>
  </span>
)

interface ButtonProps {
  label: string
  /** What a screen reader says, where the label alone is not enough. */
  spoken?: string
  icon?: string
  primary?: boolean
  onPress: () => void
}

/** The second half of a double click may land on a button of the next question. */
const firstClick = (onPress: () => void) => (event: MouseEvent) => event.detail > 1 || onPress()

export const Button = ({ label, spoken, icon, primary, onPress }: ButtonProps) => (
  <vscode-button secondary={!primary} aria-label={spoken ?? label} onClick={firstClick(onPress)}>
    {icon && <span slot="content-before" class={`codicon codicon-${icon}`} aria-hidden="true" />}
    {label}
  </vscode-button>
)

export const IconButton = ({ label, icon, onPress }: ButtonProps & { icon: string }) => (
  <button class="icon-button" title={label} aria-label={label} onClick={onPress}>
    <Icon name={icon} />
  </button>
)

export const Notice = ({ icon = "warning", tone = "warning", children }: Looks & { children: ComponentChildren }) => (
  <div class={`notice ${tone}`}>
    <Icon name={icon} />
    <div>{children}</div>
  </div>
)

export const Meter = ({ label, percent }: { label: string; percent: number }) => (
  <div class="meter" role="meter" aria-label={label} aria-valuenow={Math.round(percent)}>
    <div style={{ width: `${percent}%` }} />
  </div>
)
