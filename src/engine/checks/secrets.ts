import type { Environment } from "../../protocol/checks"

const SECRET_NAME = /(API_?KEY|TOKEN|SECRET|PASSWORD|PASSWD|(^|_)(KEY|PASS|PAT|CREDENTIALS?))(_|$)/i
/** As OpenCode's config and its logins name them. */
const KEY_IN_JSON = /"(apiKey|key|access|refresh|token)"\s*:\s*"([^"]+)"/g
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^:/@]*:([^/@]+)@/i
/** Shorter values, such as a test's own "password", would turn up in ordinary output. */
const MIN_LENGTH = 12
const PATH = /^([/~.]|[a-z]:\\)/i
/** One key in 64 begins with a slash. */
const BASE64 = /^(?=([^A-Z]*[A-Z]){5})[A-Za-z0-9+/]{32,}=*$/

function secretsIn(name: string, value: string): [name: string, secret: string][] {
  if (/^OPENCODE_(CONFIG|AUTH)_CONTENT$/.test(name))
    return [...value.matchAll(KEY_IN_JSON)].map(([, key = "", secret = ""]) => [key, secret])
  const password = PASSWORD_IN_URL.exec(value)?.[1]
  const lines = SECRET_NAME.test(name) ? value.split(/\r?\n/).map((line) => line.trim()) : []
  const whole = lines.filter((line) => !PATH.test(line) || BASE64.test(line))
  return [...whole, ...(password ? [password] : [])].map((secret) => [name, secret])
}

/** Puts a variable's name in the place of its value, so that a check that prints a key does not put it on record. */
export function secretHider(env: Environment): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => secretsIn(name, value))
    .filter(([, secret]) => secret.length >= MIN_LENGTH)
    .sort((a, b) => b[1].length - a[1].length)
  return (text) => secrets.reduce((hidden, [name, secret]) => hidden.replaceAll(secret, () => `[${name}]`), text)
}
