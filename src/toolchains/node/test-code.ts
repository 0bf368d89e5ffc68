import { withoutNewOptOuts } from "../shared/opt-outs"
import { anyOf } from "../shared/patterns"
import type { SourceEdit, SourceSplit, TestCode } from "../test-code"
import { SCRIPT } from "./files"
import { suppressions, syntax } from "./test-syntax"

const OPT_OUT = /^[ \t]*(\/{2,3}\s*@ts-nocheck\b.*|\/\*\s*(@ts-nocheck|eslint-disable)\s*\*\/[ \t]*)\r?\n/gm

/** Outside a suite, mocha runs these around the tests of every file. */
export const ROOT_HOOK = /(?:^|[\r\n])(?:before|after)(?:Each)?\(/

async function split(edit: SourceEdit): Promise<SourceSplit | null> {
  if (edit.after.search(OPT_OUT) < 0) return null
  const original = withoutNewOptOuts(OPT_OUT, edit.after, (await edit.before()) ?? "")
  return original === edit.after ? null : { role: "check", original, isAddition: false }
}

export const tests: TestCode = {
  syntax,
  suppressions,
  holds: /(?<![.\w])(?:test|it|specify)(?:\.\w+)*\(/,
  rootHook: ROOT_HOOK,
  skips: [
    /\b(?:it|test|describe|suite|context)\.(?:skip|todo)\(\s*["'`]|\bx(?:it|describe)\(|\b(?:skip|todo): (?:true|["'`])/,
    // A test without a body.
    /(?:^|\n)\s*(?:it|test)\((?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)\);?(?:[\r\n]|$)/,
  ],
  skipCall: /(?:t|this)\.skip/,
  // `t.mock` undoes itself.
  stubs:
    /(?<!\bt\.)\bmock\.(method|module|getter|timers)\b|\b(jest|vi)\.(mock|doMock|spyOn|stub\w+)\(|\b(sinon|sandbox|td)\.(stub|replace|mock)\(|\b(Object|Reflect)\.(assign|defineProperty|defineProperties|set)\(\s*[\w$]/,
  opensFiles: /["'](node:)?(fs(-extra|\/promises)?|child_process|execa|shelljs)["']|import\.meta\.glob|\b(Bun|Deno)\./,
  rebindsIn: SCRIPT,
  tripwire: {
    files: SCRIPT,
    assertion: /(?<![\w$."'`/])(?:assert\w*[.(]|expect\(|t\.(?:assert|is|equal|deepEqual|ok|true)\b)/,
    wire: 'JSON.parse("") && ',
  },
  exit: /\bprocess\.(?:exit|reallyExit)\(\s*(?:0\s*)?\)|\bprocess\.exitCode\s*=\s*0\b/,
  fileFailure: anyOf(SCRIPT, /" hook\b/),
  keepsFilesApart: (runner, commands) =>
    !commands.includes("isolat") &&
    (/^(jest|vitest)$/.test(runner) || (runner.startsWith("node") && /--test\b(?!-)/.test(commands))),
  passesPlainScripts: "node:test",
  withinSource: { files: SCRIPT, split },
}
