/** The lines that give a transcript its shape. They are opencode-debate's, so each product reads the other's panels. */
export const TITLE = /^# Debate: (.+)$/
export const FIELD = /^\*\*([^*]+):\*\*\s*(.*)$/
export const TOPIC_BEGINS = /^(?:\*\*Topic:\*\*\s*)?<!-- BEGIN TOPIC (\S+) -->$/
export const topicEnd = (token: string) => `<!-- END TOPIC ${token} -->`
export const RULE = "---"
export const ROUND = /^Round \d+$/
export const PARTICIPANT = /^### (Participant \d+) \(([^)]+)\)$/
export const FLAG = /^- \*\*(consensus_reached|recommend_stopping|verdict):\*\* (\w+)$/
export const SYNTHESIS = "Final Synthesis"

export const VERSION_FIELD = "Transcript version"
export const VERSION = "1"

const HEADING_OR_FLAG =
  /^\\*(## (Round \d|Final Synthesis|Extension Decisions|JSON Parsing)|### Participant \d|- \*\*(consensus_reached|recommend_stopping|verdict):)/

const eachLine = (text: string, change: (line: string) => string) => text.split("\n").map(change).join("\n")

/** Keeps a member's text from opening a section, a turn or a flag. An indented rule is still a rule to a viewer. */
export const shield = (text: string) =>
  eachLine(text, (line) => (/^ *---$/.test(line) ? ` ${line}` : HEADING_OR_FLAG.test(line) ? `\\${line}` : line))

export const unshield = (text: string) =>
  eachLine(text, (line) =>
    /^ +---$/.test(line) || (line.startsWith("\\") && HEADING_OR_FLAG.test(line)) ? line.slice(1) : line,
  )
