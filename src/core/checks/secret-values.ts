/** Picks the secrets out of a settings file, and leaves the ordinary values, which a failure may need to show. Pure. */
import { parse as parseDotenv } from "dotenv"
import { parse as parseIni } from "ini"
import { parse as parseJsonc } from "jsonc-parser"
import { parse as parseToml } from "smol-toml"
import { parseAllDocuments } from "yaml"
import { isPath, looksRandom, type Secret } from "./secrets"

export const ENV_FILE = /^\.env(rc)?([._-]|$)|\.env$|^\.(dev\.vars|flaskenv|secrets?)$/i

const SECRET_WORD =
  /(secrets?|token|pass(word|wd|phrase)|(api|access|encryption|private|secret|signing)_?keys?|mnemonic|basic_auth|(db|mail|smtp)pass)(_|$)|(^|_)(pass|pwd|pw|pat|salt|pepper|credentials?)(_|$)|_key(_|$)/
/** These name secrets too, but as often a cache key or a way to log in. */
const WEAK_WORD = /(^|_)(keys?|auth|authorization|bearer|cookie|dsn|signature|webhook)(_|$)/
const ABOUT_A_SECRET =
  /(^|_)(public|publishable|cache|primary|foreign|sort|partition)_key|_(url|uri|path|file|dir|name|type|header|prefix|length|ttl|expiry|expires(_in)?|expiration|lifetime|timeout|algorithm|issuer|audience|endpoint|provider|enabled|rounds|limit|size|count|subject|symbol|backend|mode)$/
/** Everybody's password on a developer's machine, and words that any output has. */
const PLACEHOLDER =
  /^(password|secret|postgres(ql)?|mariadb|mongodb|example|testing|default|changeme|development|localhost|required|disabled|not ok|pass(ed|ing)|fail(ed|ing)|skipped|pending|undefined|\$[A-Z_][A-Z\d_]*|\$[{(].*[})]|<.*>)$/
/** A plain word under a name that only ends in "key" is what something is stored under. */
const LOOKUP_KEY = /^(session|storage|cookie|theme|locale)_key=[a-z]{1,11}$/
const SHORTEST = 6
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)-----END/g
const PASSWORD_IN_URL = /\b[a-z][\w+.-]{0,30}:\/\/[^:/@\s]*:([^\s/]+|(?!\d+\/)[^\s@"']{1,200})@/gi
const LARGEST_YAML = 32 * 1024

type Setting = [name: string, value: string]

function flatten(value: unknown, name: string, depth = 0): Setting[] {
  if (typeof value === "string" || typeof value === "number") return [[name, `${value}`]]
  if (typeof value !== "object" || value === null || depth > 20) return []
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, Array.isArray(value) ? name : key, depth + 1))
}

/** Also what a later line overrides, a comment holds, or another loader would read past a `#`. */
function lineByLine(text: string): Setting[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const setting = line.replace(/^[\s#;]+/, "")
    const [, name, unquoted] = /([\w.-]{1,100})\s*=\s*([^\s"'`]+#\S*)/.exec(setting) ?? []
    return [...Object.entries(parseDotenv(setting)), ...(name && unquoted ? [[name, unquoted] as Setting] : [])]
  })
}

function parsed(file: string, text: string): unknown {
  if (ENV_FILE.test(file)) return parseDotenv(text)
  if (/\.jsonc?$/i.test(file)) return parseJsonc(text)
  if (/\.toml$/i.test(file)) return parseToml(text)
  // The YAML parser takes quadratic time over many keys.
  if (/\.ya?ml$/i.test(file))
    return text.length > LARGEST_YAML
      ? null
      : parseAllDocuments(text, { logLevel: "silent" }).map((one) => one.toJS() as unknown)
  if (file === ".netrc") return { password: [...text.matchAll(/\bpassword\s+(\S+)/g)].map(([, value]) => value) }
  if (file === ".pgpass") return { password: text.split(/\r?\n/).map((line) => line.split(":").slice(4).join(":")) }
  return /\.(ini|cfg|cnf|conf)$|rc$|^credentials$/i.test(file) ? parseIni(text) : null
}

function settingsIn(file: string, text: string) {
  const loose = lineByLine(text)
  try {
    return [...flatten(parsed(file, text), file), ...loose]
  } catch {
    return loose
  }
}

const randomPartsOf = (value: string) => (value.match(/[\w+=-]{20,}/g) ?? []).filter(looksRandom)

function decoded(text: string) {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** In a `.env`, anything that looks like a key is one, whatever its name. Other files are full of hashes. */
function secretParts([name, value]: Setting, isEnv: boolean): string[] {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W+/g, "_")
    .toLowerCase()
  const passwords = [...value.matchAll(PASSWORD_IN_URL)].flatMap(([, password = ""]) => [password, decoded(password)])
  const inPairs = [...value.matchAll(/\b(?:password|pwd|token|secret|key|sig)=([^;&\s]+)/gi)].map(
    ([, part = ""]) => part,
  )
  const inside = [...passwords, ...inPairs, ...privateKeyLines(value)]
  if (isPath(value)) return inside
  if (/^\s*\{/.test(value)) return flatten(parseJsonc(value), name).flatMap((inner) => secretParts(inner, false))
  if (SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words) && !LOOKUP_KEY.test(`${words}=${value}`)) {
    const lines = value.split(/\r?\n|\\n/).map((line) => line.trim())
    const listed = /^\S+$/.test(value) ? value.split(/[,:]/).filter((part) => /\d/.test(part)) : []
    return [value, ...lines.filter((line) => !line.startsWith("-----")), ...listed, ...randomPartsOf(value), ...inside]
  }
  return isEnv || WEAK_WORD.test(words) ? [...randomPartsOf(value), ...inside] : inside
}

function privateKeyLines(text: string) {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(([, body = ""]) => body.split(/\s+|\\[rn]/))
}

export function secretsInFile(file: string, text: string): Secret[] {
  const isEnv = ENV_FILE.test(file)
  const named = settingsIn(file, text).flatMap((setting) =>
    // A registry's token has the registry's address before its name.
    secretParts(setting, isEnv).map((value): Secret => [setting[0].replace(/^.*:/, ""), value]),
  )
  const isBareKey = /^\S+$/.test(text.trim()) && named.length === 0 && !isEnv && !/^[[{]/.test(text)
  const passwords = [...text.matchAll(PASSWORD_IN_URL)].map(([, password = ""]) => password)
  const unnamed = [...privateKeyLines(text), ...passwords, ...(isBareKey ? [text.trim()] : [])]
  return [...named, ...unnamed.map((value): Secret => [file, value])].filter(
    ([, value]) => value.length >= SHORTEST && !PLACEHOLDER.test(value),
  )
}
