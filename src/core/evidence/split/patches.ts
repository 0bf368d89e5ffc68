/** Recognises test code that changes something which it does not own, and leaves it so. Pure. */

const STRING_OR_COMMENT =
  /"""[^]*?"""|'''[^]*?'''|`(?:\\.|[^`\\])*`|(["'])(?:\\.|(?!\1).)*\1|\/\*[^]*?\*\/|(?<!\S)(?:\/\/|#).*/g
/** `t.mock`, `monkeypatch` and `with patch` are left out, since they undo themselves. */
const STUBS =
  /(?<!\bt\.)\bmock\.(method|module|getter|timers)\b|\b(jest|vi)\.(mock|doMock|spyOn|stub\w+)\(|\b(sinon|sandbox|td)\.(stub|replace|mock)\(|\b(Object|Reflect)\.(assign|defineProperty|defineProperties|set)\(\s*[\w$]|(?<![.\w])setattr\(|\bpatch\b.*\.start\(/
const ASSIGNMENT =
  /(?<![\w$.])(?<root>[A-Za-z_$][\w$]*)(?<path>(?:\([^()\n]*\))?(?:\.[\w$]+|\[[^\]\n]*\])*)\s*(?:[-+*|&?]{0,2})=(?![=>])/g

/** Titles and comments can hold any word. */
export const bareCode = (text: string) => text.replace(STRING_OR_COMMENT, (found) => (/^[/#]/.test(found) ? "" : '""'))

const escaped = (name: string) => name.replaceAll("$", "\\$")

/** Whether the text gives the name a value that it made itself, rather than an import or another name. */
function makesOwn(code: string, name: string) {
  const made = String.raw`(?:[[{]|new |&|(?:await )?(?!require\b|import|__import__)[\w$.]+[({])`
  return (
    /^(self|this)$/.test(name) ||
    new RegExp(String.raw`(?<![\w$.])${escaped(name)}(?:: [^=\n]+|, \w+)?\s*:?=\s*${made}`).test(code)
  )
}

function declares(code: string, name: string) {
  const word = String.raw`(?<![\w$.])${escaped(name)}(?![\w$])`
  return new RegExp(
    String.raw`\b(?:const|let|var)\b[^=\n]*${word}|${word}[\w, ]*:=|[(,:]\s*${word}\s*=|${word}=[{"]`,
  ).test(code)
}

export function patchesShared(text: string, path: string) {
  const code = bareCode(text)
  // Elsewhere, an assignment to a bare name is local, or cannot replace an import.
  const canRebind = /\.([cm]?[jt]sx?|go)$/.test(path)
  return (
    STUBS.test(code) ||
    [...code.matchAll(ASSIGNMENT)].some(({ groups: { root = "", path: member } = {} }) => {
      if (/^(const|let|var|_)$/.test(root)) return false
      return member && member !== "[]" ? !makesOwn(code, root) : canRebind && !declares(code, root)
    })
  )
}
