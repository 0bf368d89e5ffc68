// opencode-debate's config.yaml, version 2.
import { Document, isMap, isScalar, parseDocument, type YAMLMap } from "yaml"
import { ParallaxError } from "../../base/errors"
import { firstLine } from "../../base/words"
import type { MemberSets } from "../../protocol/member-sets"

// @limit bytes: `debate.yaml`
const MAX_LENGTH = 32_000

const [FEWEST, MOST] = [2, 5]

const refuse = (path: string, reason: string) => new ParallaxError(`${path}: ${reason}`, "INVALID_INPUT")

function documentOf(text: string) {
  // The YAML parser takes quadratic time over repeated keys and errors.
  if (text.length > MAX_LENGTH) throw refuse("$", "the file is larger than 32 KB. Shorten it.")
  const document = parseDocument(text, { stringKeys: true })
  const [error] = document.errors
  if (error) throw refuse("$", firstLine(error.message).replace(/:$/, "."))
  return document
}

function mapping(value: unknown, path: string, fields?: string[]) {
  if (!(value instanceof Map)) throw refuse(path, value === undefined ? "is missing." : "must be a mapping.")
  const map = value as Map<string, unknown>
  const unknown = fields && [...map.keys()].find((key) => !fields.includes(key))
  if (unknown === undefined) return map
  throw refuse(path === "$" ? unknown : `${path}.${unknown}`, `unknown field. The fields are ${fields?.join(", ")}.`)
}

function words(value: unknown, path: string) {
  if (typeof value === "string" && value.trim()) return value
  throw refuse(path, value === undefined ? "is missing." : "must be a string that is not blank.")
}

function participantOf([id, value]: [string, unknown]) {
  const path = `participants.${words(id, "participants")}`
  const fields = mapping(value, path, ["model", "description", "variant"])
  const model = words(fields.get("model"), `${path}.model`)
  const optional = (key: string) => fields.has(key) && { [key]: words(fields.get(key), `${path}.${key}`) }
  return { id, model, ...optional("description"), ...optional("variant") }
}

function setOf([name, value]: [string, unknown], declared: string[]): MemberSets["sets"][number] {
  const path = `sets.${words(name, "sets")}`
  const fields = mapping(value, path, ["participants", "continuation", "default"])
  const list = fields.get("participants")
  if (!Array.isArray(list) || list.length < FEWEST || list.length > MOST)
    throw refuse(`${path}.participants`, `must list ${FEWEST} to ${MOST} participants.`)
  const participants = list.map((item: unknown, index) => {
    const at = `${path}.participants[${index}]`
    const id = words(item, at)
    if (!declared.includes(id)) throw refuse(at, `"${id}" is not a declared participant.`)
    if (list.indexOf(id) < index) throw refuse(at, `"${id}" is listed twice.`)
    return id
  })
  const continuation = fields.has("continuation") ? fields.get("continuation") : "ask"
  if (continuation !== "ask" && continuation !== "discretion")
    throw refuse(`${path}.continuation`, "must be ask or discretion.")
  if (fields.has("default") && fields.get("default") !== "yes") throw refuse(`${path}.default`, "must be the word yes.")
  return { name, participants, continuation, isDefault: fields.has("default") }
}

export function parseSets(text: string): MemberSets {
  // A Map keeps the order of names that look like numbers.
  const root = mapping(documentOf(text).toJS({ mapAsMap: true }), "$", ["version", "participants", "sets"])
  if (root.get("version") !== 2) throw refuse("version", "must be the number 2.")
  const participants = [...mapping(root.get("participants"), "participants")].map(participantOf)
  const declared = participants.map(({ id }) => id)
  const sets = [...mapping(root.get("sets"), "sets")].map((entry) => setOf(entry, declared))
  if (sets.length === 0) throw refuse("sets", "must hold at least one set.")
  const second = sets.filter(({ isDefault }) => isDefault)[1]
  if (second) throw refuse(`sets.${second.name}.default`, "only one set may be the default.")
  return { participants, sets }
}

/** Changes only the values that differ, so that comments stay. */
export function updateSets(text: string | null, { participants, sets }: MemberSets): string {
  const document = text === null ? new Document({ version: 2 }) : documentOf(text)
  if (text !== null) parseSets(text)

  function update(section: string, entries: [string, Record<string, unknown>][]) {
    const names = entries.map(([name]) => name)
    const twice = names.find((name, index) => names.indexOf(name) < index)
    if (twice !== undefined) throw refuse(`${section}.${twice}`, "is named twice.")
    if (!isMap(document.get(section))) document.set(section, document.createNode({}))
    const map = document.get(section) as YAMLMap
    map.items = map.items.filter(({ key }) => names.includes(String(key)))
    for (const [name, fields] of entries) {
      if (!isMap(map.get(name))) map.set(name, document.createNode({}))
      for (const [key, value] of Object.entries(fields)) {
        const old = document.getIn([section, name, key], true)
        if (value === undefined || (key === "continuation" && value === "ask" && !old))
          document.deleteIn([section, name, key])
        else if (isScalar(old)) old.value = value
        else if (JSON.stringify(old) !== JSON.stringify(value))
          document.setIn([section, name, key], document.createNode(value, { flow: true }))
      }
    }
  }
  update(
    "participants",
    participants.map(({ id, model, description, variant }) => [id, { model, description, variant }]),
  )
  update(
    "sets",
    sets.map(({ name, isDefault, participants: ids, continuation }) => [
      name,
      { default: isDefault ? "yes" : undefined, participants: ids, continuation },
    ]),
  )
  const updated = document.toString({ flowCollectionPadding: false, lineWidth: 0 })
  parseSets(updated)
  return text?.includes("\r\n") ? updated.replace(/\r?\n/g, "\r\n") : updated
}
