import { ParallaxError } from "../../../base/errors"
import {
  FIELD,
  FLAG,
  PARTICIPANT,
  ROUND,
  RULE,
  SYNTHESIS,
  TITLE,
  TOPIC_BEGINS,
  topicEnd,
  unshield,
  VERSION,
  VERSION_FIELD,
} from "./layout"

export interface Turn {
  label: string
  name: string
  flags: [name: string, value: string][]
  text: string
}

/** All but `topic` is Markdown. Only rounds have turns. */
export interface Transcript {
  title: string
  topic: string
  fields: [name: string, value: string][]
  sections: { heading: string; text: string; turns: Turn[] }[]
}

const notATranscript = (reason: string) =>
  new ParallaxError(`This is not a debate transcript: ${reason}`, "INVALID_INPUT")
const textOf = (lines: string[]) =>
  unshield(lines.join("\n"))
    .replace(/^\s*\n/, "")
    .trimEnd()

/** Reads Parallax's transcripts and opencode-debate's. */
export function parseTranscript(markdown: string): Transcript {
  const lines = markdown.replace(/^\ufeff/, "").split(/\r?\n/)
  const title = TITLE.exec(lines[0] ?? "")?.[1]
  if (!title) throw notATranscript('its first line must be "# Debate: " and a title.')

  const markedTopic = takeTopic(lines)
  const [head, ...parts] = splitAt(lines, (line, index) => line.startsWith("## ") && followsRule(lines, index))
  const fields = head.flatMap((line): Transcript["fields"] => {
    const [, name, value] = FIELD.exec(line) ?? []
    return name && value ? [[name, value]] : []
  })
  const field = (name: string) => fields.find(([candidate]) => candidate === name)?.[1]
  if ((field(VERSION_FIELD) ?? VERSION) !== VERSION)
    throw new ParallaxError("A newer Parallax wrote this transcript. Update Parallax to read it.", "UNSUPPORTED")
  const topic = markedTopic ?? field("Topic")
  if (topic === undefined) throw notATranscript('it has no "**Topic:**" line.')

  const sections = parts.map(([first = "", ...rest], index) => {
    const heading = first.slice(3).trim()
    const content = index < parts.length - 1 ? rest.slice(0, rest.lastIndexOf(RULE)) : rest
    const [text, ...turns] = splitAt(content, (line) => ROUND.test(heading) && PARTICIPANT.test(line))
    return { heading, text: textOf(text), turns: turns.map(parseTurn) }
  })
  if (!sections.some(({ heading }) => heading === SYNTHESIS))
    throw notATranscript(`it has no "## ${SYNTHESIS}" after a "${RULE}" line.`)
  return { title, topic, fields: fields.filter(([name]) => name !== "Topic" && name !== VERSION_FIELD), sections }
}

/** Removes the marked topic from `lines`, since it may hold anything. */
function takeTopic(lines: string[]): string | undefined {
  const begin = lines.findIndex((line) => line === RULE || TOPIC_BEGINS.test(line))
  const token = TOPIC_BEGINS.exec(lines[begin] ?? "")?.[1]
  if (!token) return undefined
  const end = lines.indexOf(topicEnd(token), begin)
  if (end < 0) throw notATranscript(`the topic on line ${begin + 1} has no closing "${topicEnd(token)}".`)
  return lines
    .splice(begin, end - begin + 1)
    .slice(1, -1)
    .join("\n")
}

function followsRule(lines: string[], index: number): boolean {
  let before = index - 1
  while (lines[before]?.trim() === "") before--
  return lines[before] === RULE
}

function splitAt(lines: string[], opens: (line: string, index: number) => boolean): [string[], ...string[][]] {
  const groups: [string[], ...string[][]] = [[]]
  lines.forEach((line, index) => (opens(line, index) ? groups.push([line]) : groups.at(-1)?.push(line)))
  return groups
}

function parseTurn([heading = "", ...lines]: string[]): Turn {
  const [, label = "", name = ""] = PARTICIPANT.exec(heading) ?? []
  const start = lines.findIndex((line) => line.trim() && !FLAG.test(line))
  const flags = lines.splice(0, start < 0 ? lines.length : start).flatMap((line): Turn["flags"] => {
    const [, flag, value] = FLAG.exec(line) ?? []
    return flag && value ? [[flag, value]] : []
  })
  return { label, name, flags, text: textOf(lines) }
}
