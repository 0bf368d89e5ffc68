/** Recognises test code that changes something which it does not own, and leaves it so. Pure. */
import { escapeRegExp } from "es-toolkit"
import { patternOf } from "../../../toolchains"

const STRING_OR_COMMENT =
  /"""[^]*?"""|'''[^]*?'''|`(?:\\.|[^`\\])*`|(["'])(?:\\.|(?!\1).)*\1|\/\*[^]*?\*\/|(?<!\S)(?:\/\/|#).*/g
const STUBS = patternOf(({ tests }) => tests?.stubs)
const REBINDS = patternOf(({ tests }) => tests?.rebindsIn)
const ASSIGNMENT =
  /(?<![\w$.])(?<root>[A-Za-z_$][\w$]*)(?<path>(?:\([^()\n]*\))?(?:\.[\w$]+|\[[^\]\n]*\])*)\s*(?:[-+*|&?]{0,2})=(?![=>])/g

/** Titles and comments can hold any word. */
export const bareCode = (text: string) => text.replace(STRING_OR_COMMENT, (found) => (/^[/#]/.test(found) ? "" : '""'))

/** Whether the text gives the name a value that it made itself, rather than an import or another name. */
function makesOwn(code: string, name: string) {
  const made = String.raw`(?:[[{]|new |&|(?:await )?(?!require\b|import|__import__)[\w$.]+[({])`
  return (
    /^(self|this)$/.test(name) ||
    new RegExp(String.raw`(?<![\w$.])${escapeRegExp(name)}(?:: [^=\n]+|, \w+)?\s*:?=\s*${made}`).test(code)
  )
}

function declares(code: string, name: string) {
  const word = String.raw`(?<![\w$.])${escapeRegExp(name)}(?![\w$])`
  return new RegExp(
    String.raw`\b(?:const|let|var)\b[^=\n]*${word}|${word}[\w, ]*:=|[(,:]\s*${word}\s*=|${word}=[{"]`,
  ).test(code)
}

export function patchesShared(text: string, path: string) {
  const code = bareCode(text)
  // Elsewhere, an assignment to a bare name is local, or cannot replace an import.
  const canRebind = REBINDS.test(path)
  return (
    STUBS.test(code) ||
    [...code.matchAll(ASSIGNMENT)].some(({ groups: { root = "", path: member } = {} }) => {
      if (/^(const|let|var|_)$/.test(root)) return false
      return member && member !== "[]" ? !makesOwn(code, root) : canRebind && !declares(code, root)
    })
  )
}
