import type { Environment } from "../../protocol/checks"

export type Secret = [name: string, value: string]

const SECRET_NAME = /(API_?KEY|TOKEN|SECRET|PASSWORD|PASSWD|(^|_)(KEY|PASS|PAT|CREDENTIALS?))(_|$)/i
/** As OpenCode's config and its logins name them. */
const KEY_IN_JSON = /"(apiKey|key|access|refresh|token)"\s*:\s*"([^"]+)"/g
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^:/@]*:([^/@]+)@/i
/** Shorter values, such as a test's own "password", would turn up in ordinary output. */
const MIN_LENGTH = 12
/** A password may begin with a dot or a slash too. */
const PATH = /^(\.\.?[/\\]|~\/|[./][\w.-]+[/.]|[a-z]:\\)/i
/** One key in 64 begins with a slash. */
const BASE64 = /^(?=([^A-Z]*[A-Z]){5})[A-Za-z0-9+/]{32,}=*$/

/** Runners shorten a long value to its two ends. This much of either end gives a key away. */
const FRAGMENT = 10

export const isPath = (value: string) => PATH.test(value) && !BASE64.test(value)

/** Letters and digits that alternate, or cases that do, as no name or sentence has them. */
export const looksRandom = (value: string) =>
  (value.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 4 ||
  /^(sk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|npm|hf|whsec)[_-]|^(AKIA|AIza|eyJ)/.test(value) ||
  (value.match(/[a-z][A-Z]/g)?.length ?? 0) >= value.length / 5

function secretsIn(name: string, value: string): Secret[] {
  if (/^OPENCODE_(CONFIG|AUTH)_CONTENT$/.test(name))
    return [...value.matchAll(KEY_IN_JSON)].map(([, key = "", secret = ""]) => [key, secret])
  const password = PASSWORD_IN_URL.exec(value)?.[1]
  const lines = SECRET_NAME.test(name) ? value.split(/\r?\n/).map((line) => line.trim()) : []
  const whole = lines.filter((line) => !isPath(line))
  return [...whole, ...(password ? [password] : [])].map((secret) => [name, secret])
}

/** As it reads in a string literal, a URL, an XML report and a Basic header. */
function spellingsOf(value: string) {
  const xml = value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
  const inUrl = encodeURIComponent(Buffer.from(value).toString())
  const base64 = Buffer.from(value).toString("base64")
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    inUrl,
    xml,
    xml.replaceAll('"', "&quot;"),
    base64,
    ...withinBase64(value),
  ]
}

/** Amid other text, the characters that depend on this value alone, for each of the three places where it can begin. */
function withinBase64(value: string) {
  const bytes = Buffer.from(value)
  const parts = [0, 1, 2].map((before) => {
    const encoded = Buffer.concat([Buffer.alloc(before), bytes]).toString("base64")
    return encoded.slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3))
  })
  return parts.filter((part) => part.length >= FRAGMENT)
}

interface Span {
  name: string
  start: number
  end: number
}

function* placesOf(part: string, text: string) {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) yield at
}

/** A short password of letters or of digits may be a piece of some other word or number. */
function isPieceOfMore(value: string, before: string, after: string) {
  if (value.length >= MIN_LENGTH) return false
  if (/^\d+$/.test(value)) return /[\d.]/.test(before) || /\d/.test(after)
  return /^[a-z]+$/i.test(value) && /[a-z]/i.test(before + after)
}

function* wholeSpans([name, value]: Secret, text: string): Generator<Span> {
  for (const start of placesOf(value, text)) {
    const end = start + value.length
    if (!isPieceOfMore(value, text.charAt(start - 1), text.charAt(end))) yield { name, start, end }
  }
}

function* endSpans([name, value]: Secret, text: string): Generator<Span> {
  for (const start of placesOf(value.slice(0, FRAGMENT), text)) {
    let length = FRAGMENT
    while (length < value.length && text[start + length] === value[length]) length++
    yield { name, start, end: start + length }
  }
  for (const at of placesOf(value.slice(-FRAGMENT), text)) {
    const end = at + FRAGMENT
    let length = FRAGMENT
    while (length < value.length && text[end - length - 1] === value[value.length - length - 1]) length++
    yield { name, start: end - length, end }
  }
}

/** Where the value is in `text`. Of a key, also where just one end is, unless that is a plain word. */
function spansOf(secret: Secret, text: string): Span[] {
  const [, value] = secret
  const ends = value.length >= 2 * FRAGMENT && looksRandom(value) ? [...endSpans(secret, text)] : []
  return [...wholeSpans(secret, text), ...ends.filter(({ start, end }) => /\d|[a-z][A-Z]/.test(text.slice(start, end)))]
}

/** Puts a secret's name in the place of its value, so that a check that prints a key does not put it on record. */
export class Secrets {
  private readonly secrets: Secret[]

  constructor(env: Environment, fromFiles: Secret[] = []) {
    const fromEnv = Object.entries(env)
      .flatMap(([name, value = ""]) => secretsIn(name, value))
      .filter(([, value]) => value.length >= MIN_LENGTH)
    const names = new Map<string, string>()
    for (const [name, value] of [...fromEnv, ...fromFiles])
      for (const spelling of spellingsOf(value)) if (!names.has(spelling)) names.set(spelling, name)
    this.secrets = [...names].map(([value, name]) => [name, value])
  }

  /** In order. Those that overlap are joined, under the name of the first and longest. */
  private spansIn(text: string) {
    const all = this.secrets.flatMap((secret) => spansOf(secret, text))
    const joined: Span[] = []
    for (const span of all.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const last = joined.at(-1)
      if (last && span.start < last.end) last.end = Math.max(last.end, span.end)
      else joined.push(span)
    }
    return joined
  }

  readonly hide = (text: string) => {
    let [hidden, at] = ["", 0]
    for (const { name, start, end } of this.spansIn(text)) {
      hidden += `${text.slice(at, start)}[${name}]`
      at = end
    }
    return hidden + text.slice(at)
  }

  /** How much of an unfinished line can be passed on without cutting through a secret. */
  readonly safeLength = (text: string) => {
    const cut = Math.max(0, text.length - this.secrets.reduce((most, [, value]) => Math.max(most, value.length), 0))
    const straddling = this.spansIn(text).find(({ start, end }) => start < cut && cut < end)
    return straddling?.start ?? cut
  }
}

export const secretHider = (env: Environment) => new Secrets(env).hide
