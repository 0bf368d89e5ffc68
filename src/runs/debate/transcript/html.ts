import { createHash } from "node:crypto"
import { once } from "es-toolkit"
import { safeMarkdown, withoutControls } from "../../../protocol/safe-markdown"
import { SYNTHESIS } from "./layout"
import type { Transcript, Turn } from "./parse"

const STYLE = `
:root { color-scheme: light dark; --line: #8885; --soft: #8881; --muted: light-dark(#59636e, #9ea7b3) }
body { font: 15px/1.55 system-ui, sans-serif; max-width: 1280px; margin: 0 auto; padding: 24px; overflow-wrap: anywhere }
h1 { font-size: 1.7em; line-height: 1.25 }
h2 { font-size: 1.15em; margin: 2em 0 0.4em }
h3, h4, h5, h6 { font-size: 1em; margin: 1em 0 0.3em }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 16px; font-size: 0.9em }
dt, small { color: var(--muted); font-weight: normal }
dd { margin: 0 }
.topic { white-space: pre-wrap }
.topic, .synthesis, article { border: 1px solid var(--line); border-radius: 8px; padding: 12px 16px }
.topic, .synthesis, pre, code { background: var(--soft) }
.turns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)); gap: 12px }
article { min-width: 0 }
article > h3 { margin-top: 0 }
.flag { display: inline-block; border: 1px solid var(--line); border-radius: 1em; padding: 0 8px; font-size: 0.8em }
.degraded { border: 2px solid #c80; border-radius: 8px; padding: 8px 16px }
pre { padding: 8px; overflow-x: auto }
pre code { background: none }
blockquote { margin: 1em 0; padding-left: 12px; border-left: 3px solid var(--line) }
table { border-collapse: collapse }
th, td { border: 1px solid var(--line); padding: 2px 8px }
`
const POLICY = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`

const FLAG_WORDS: Record<string, string> = {
  "consensus_reached true": "Consensus",
  "consensus_reached false": "No consensus",
  "recommend_stopping true": "Would stop",
  "recommend_stopping false": "Would go on",
}

const markdown = once(safeMarkdown)
const escape = (text: string) => markdown().utils.escapeHtml(withoutControls(text))
const line = (text: string) => escape(markdown().utils.unescapeAll(text))

/** One page with no script, which loads nothing. */
export function transcriptHtml({ title, topic, fields, sections }: Transcript): string {
  const degraded = fields.find(([name]) => name === "DEGRADED")
  const facts = fields.filter((field) => field !== degraded)
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${line(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${line(title)}</h1>
${degraded ? `<p class="degraded"><strong>DEGRADED:</strong> ${line(degraded[1])}</p>` : ""}
<div class="topic">${escape(topic)}</div>
<dl>${facts.map(([name, value]) => `<dt>${escape(name)}</dt><dd>${line(value)}</dd>`).join("\n")}</dl>
${sections.map(sectionHtml).join("\n")}
</body>
</html>
`
}

const sectionHtml = ({ heading, text, turns }: Transcript["sections"][number]) => `<section>
<h2>${line(heading)}</h2>
<div${heading === SYNTHESIS ? ' class="synthesis"' : ""}>${markdown().render(text)}</div>
${turns.length ? `<div class="turns">${turns.map(turnHtml).join("\n")}</div>` : ""}
</section>`

const turnHtml = ({ label, name, flags, text }: Turn) => `<article>
<h3>${line(name)} <small>${escape(label)}</small></h3>
${flags.map(([flag, value]) => `<span class="flag">${escape(FLAG_WORDS[`${flag} ${value}`] ?? value)}</span>`).join(" ")}
${markdown().render(text)}</article>`
