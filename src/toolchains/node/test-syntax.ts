import { messageCutter, STRING, type Suppressions, type TestSyntax } from "../shared/test-syntax"
import { underTest } from "./under-test"

const TITLE = String.raw`(?<title>${STRING})?`
const GROUP = "describe|suite|context"
const withoutMessage = messageCutter(String.raw`assert\.(?:equal|(?:not|strict|deep)\w*Equal)`)

export const syntax: TestSyntax = {
  grammars: [
    [/\.[cm]?jsx?$/, "javascript"],
    [/\.[cm]?ts$/, "typescript"],
    [/\.tsx$/, "tsx"],
  ],
  test: new RegExp(
    String.raw`^(?:await )?(?:[xf]?it|x?test|specify|\w+\.test(?=\("))(?!\.(?:${GROUP}|before|after|use|extend|step))(?:\.\w+(?:\(.*\)(?=\()|${STRING})?)*\(${TITLE}.*\{\}`,
  ),
  suite: new RegExp(String.raw`^(await )?(test\.)?(${GROUP})\(`),
  imports: /^import\b(?!\()|^const(\{.*\}| [\w$]+)=(await import|require)\("[^"]*"\)(\.\w+)?$/,
  inSource: "import.meta.vitest",
  inert: /^"use strict"$|^console\.\w+\(|^this\.(timeout|slow)\(|^(type|interface|declare) (?!.*(Expect|Assert))/,
  plain: (code) =>
    withoutMessage(code)
      .replace(/^export (?!default)/, "")
      .replace(/\b(?:var|let)(?=[ {[])/g, "const")
      .replace(/\basync ?(?=function|\(|[\w$]+=>)/g, "")
      .replace(/^function ([\w$]+)\(([^()]*)\)/, "const $1=($2)=>")
      .replace(/\bfunction(?: [\w$]+)?\(([^()]*)\)/g, "($1)=>")
      .replace(/([\w$]+)=>/g, "($1)=>")
      .replace(/"([A-Za-z_$][\w$]*)":/g, "$1:")
      .replace(/^(\w+)\.concurrent\b/, "$1")
      .replace(/^it\b(?=[.(])/, "test")
      // A test's parameters come from the runner, and its time limit asks for nothing.
      .replace(/^(test\(.*,)\([\w${},]*\)=>\{\}(?:,[\d.e*]+)?\)$/, "$1()=>{})"),
  stricter: {
    equal: ["strictEqual"],
    deepEqual: ["deepStrictEqual"],
    toEqual: ["toStrictEqual", "toBe"],
    toMatchObject: ["toEqual", "toStrictEqual"],
    toBeCalled: ["toHaveBeenCalled"],
    toBeCalledWith: ["toHaveBeenCalledWith"],
    toBeCalledTimes: ["toHaveBeenCalledTimes"],
    toThrowError: ["toThrow"],
    toThrow: ["toThrowError"],
    jest: ["vi"],
  },
  underTest,
}

const DIRECTIVE = String.raw`(?:@ts-(?:ignore|expect-error)|(?:es|ox)lint-disable|biome-ignore|deno-lint-ignore|(?:istanbul|[cv]8) ignore|node:coverage (?:ignore|disable))\b`

export const suppressions: Suppressions = {
  files: /\.([cm]?[jt]sx?|vue|svelte|astro)$/,
  pattern: new RegExp(String.raw`//+\s*${DIRECTIVE}.*|/\*+\s*${DIRECTIVE}.*?\*/`, "g"),
}
