import assert from "node:assert/strict"
import { parse } from "jsonc-parser"
import { ParallaxError } from "../../../src/base/errors"
import { isPure, terminalEnvironment } from "../../../src/editor/terminal/environment"
import { npmOn, terminalCommand } from "../../../src/editor/terminal/program"
import { fileReference } from "../../../src/editor/terminal/reference"
import { interfaceLaunch, withPlugin } from "../../../src/opencode/program/launch"

describe("OpenCode's environment", () => {
  const plugin = ["file:///ext/dist/plugin", { launch: "1" }]

  it("adds the plugin last, and keeps the rest", () => {
    for (const [content, expected] of [
      [undefined, { plugin: [plugin] }],
      [" ", { plugin: [plugin] }],
      ['{"plugin":[]}', { plugin: [plugin] }],
      ['\ufeff// mine\r\n{"model":"a/b",}', { model: "a/b", plugin: [plugin] }],
      ['{"plugin":["x", // why\n]}', { plugin: ["x", plugin] }],
      ['{"plugin":["x"],"plugin":["y"]}', { plugin: ["y", plugin] }],
    ]) {
      const errors = []
      assert.deepEqual({ ...parse(withPlugin(content, plugin), errors, { allowTrailingComma: true }) }, expected)
      assert.deepEqual(errors, [])
    }
  })

  it("leaves OpenCode's placeholders for OpenCode", () => {
    const merged = withPlugin('{"port":{env:PORT},"key":"{file:~/key}","plugin":[]}', "p")
    assert.equal(merged, '{"port":{env:PORT},"key":"{file:~/key}","plugin":["p"]}')
  })

  it("starts each generation in its own way, with the plugin in one list", () => {
    const injection = { content: '{"default_agent":"build"}', url: "file:///p", options: { launch: "1" } }
    const launch = (generation) => interfaceLaunch({ ...injection, generation }, "horizon")
    assert.deepEqual(launch("v1"), {
      args: ["--agent", "horizon"],
      config: '{"default_agent":"build", "plugin":[["file:///p",{"launch":"1"}]]}',
    })
    assert.deepEqual(launch("v2"), {
      args: ["--standalone"],
      config: '{"default_agent":"horizon", "plugins":["-parallax", {"package":"file:///p","options":{"launch":"1"}}]}',
    })
  })

  it("refuses a broken config without quoting it", () => {
    for (const content of ['{"apiKey":"secret"', '["secret"]', '{"plugin":"secret"}'])
      assert.throws(
        () => withPlugin(content, plugin),
        (error) => error instanceof ParallaxError && /^OPENCODE_CONFIG_CONTENT (?!.*secret)/.test(error.message),
      )
  })

  it("applies terminal.integrated.env as VS Code does", () => {
    const setting = { PATH: "${workspaceFolder}\\bin;${env:path}", Gone: null, opencode_pure: "TRUE" }
    const env = terminalEnvironment({ Path: "C:\\a", GONE: "1" }, setting, { folder: "D:\\p", platform: "win32" })
    assert.deepEqual(env, { PATH: "D:\\p\\bin;C:\\a", OPENCODE_PURE: "TRUE" })
    assert.deepEqual([env, { OPENCODE_PURE: "0" }, {}].map(isPure), [true, false, false])
  })
})

describe("the OpenCode program", () => {
  it("goes through cmd.exe only as a Windows script, with nothing left for it to interpret", () => {
    assert.deepEqual(terminalCommand("C:\\a b\\opencode.exe", ["x y"], {}, "win32").shellArgs, ["x y"])
    assert.deepEqual(terminalCommand("C:\\a b\\opencode.CMD", ["--prompt", 'a&"b"\\'], {}, "win32"), {
      shellPath: "cmd.exe",
      shellArgs: '/d /s /c "C:\\a^ b\\opencode.CMD --prompt ^^^"a^^^&\\^^^"b\\^^^"\\\\^^^""',
    })
  })

  it("is installed on Windows by the npm that PowerShell allows", () =>
    assert.deepEqual(["win32", "linux"].map(npmOn), ["npm.cmd", "npm"]))

  it("is sent a selection as the lines that it covers", () => {
    const select = (line, character, endLine, endCharacter) =>
      fileReference("a.js", { start: { line, character }, end: { line: endLine, character: endCharacter } })
    assert.deepEqual(
      [select(2, 4, 2, 4), select(2, 0, 2, 5), select(2, 0, 3, 0), select(2, 3, 4, 1)],
      ["@a.js", "@a.js#L3", "@a.js#L3", "@a.js#L3-5"],
    )
  })
})
