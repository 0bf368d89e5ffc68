import type { Environment } from "../../protocol/checks"

const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|PAT|CREDENTIALS?)(_|$)/i
const KEY_IN_CONFIG = /"(apiKey)"\s*:\s*"([^"]+)"/g
/** Shorter values, such as a test's own "password", would turn up in ordinary output. */
const MIN_LENGTH = 12
const PATH = /^([/~.]|[a-z]:\\)/i

/** Puts a variable's name in the place of its value, so that a check that prints a key does not put it on record. */
export function secretHider(env: Environment): (text: string) => string {
  const named = Object.entries(env).filter(([name]) => SECRET_NAME.test(name))
  const inConfig = [...(env.OPENCODE_CONFIG_CONTENT ?? "").matchAll(KEY_IN_CONFIG)].map(([, name, value]) => [
    name,
    value,
  ])
  const secrets = [...named, ...inConfig]
    .flatMap(([name, value = ""]) => value.split(/\r?\n/).map((line) => ({ name, line: line.trim() })))
    .filter(({ line }) => line.length >= MIN_LENGTH && !PATH.test(line))
    .sort((a, b) => b.line.length - a.line.length)
  return (text) => secrets.reduce((hidden, { name, line }) => hidden.replaceAll(line, () => `[${name}]`), text)
}
