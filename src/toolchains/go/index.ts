import { randomUUID } from "node:crypto"
import type { Toolchain } from "../toolchain"
import { ci } from "./ci"
import { discover } from "./discover"
import { grading } from "./grading"
import { narrow, pick } from "./narrow"
import { goTest } from "./output"
import { suppressions, syntax } from "./test-syntax"

const NOT_FETCHED = /@v\S+: Get "\S+\/@v\/\S+": (dial|proxyconnect) tcp/

export const go: Toolchain = {
  name: "go",
  ecosystems: ["go"],
  files: {
    languages: { go: ["go"] },
    checkedBy: [[/\bgo (test|vet|build)\b/, ["go"]]],
    lockfiles: ["go.sum", "go.work.sum"],
    dependencyNames: /^go\.mod$/,
    checkNames: [/^go\.(mod|work)$|^\.golangci\.\w+$/],
    testNames: /_test\.go$/,
  },
  discover,
  ci,
  manifests: [{ name: /^go\.mod$/, startsPackage: () => true }],
  run: {
    narrow,
    pick,
    isTypedAs: (command) => /^go test( -v| -count=1)* \.\/\.\.\.( -v| -count=1)*$/.test(command),
    argumentsFor: ({ args }) => Promise.resolve(args[0] === "test" ? args.toSpliced(1, 0, "-count=1") : args),
    // A stored result is keyed on GODEBUG, which reaches `go test` under any script. GOFLAGS would displace a Makefile's.
    prepare(_check, _cwd, env) {
      env.GODEBUG = [env.GODEBUG, `parallaxrun=${randomUUID()}`].filter(Boolean).join()
      return Promise.resolve(undefined)
    },
    replays: [{ line: /^ok\s+\S+\s+\(cached\)/m, remedy: "Give go test -count=1" }],
    explainMissing: (output) =>
      NOT_FETCHED.test(output) ? "Go could not fetch a module. Run go mod download with the network." : undefined,
  },
  output: {
    readers: [{ read: goTest, looseness: 1 }],
    errorLines: [/^(?:vet: )?(\S+\.go):(\d{1,9}):\d{1,9}: (.*)$/s],
    failure: /^[ \t]*(--- FAIL|panic: )/,
    noise: [/^go: downloading |^\s*(--- PASS: |=== (RUN|PAUSE|CONT) )/],
  },
  tests: {
    syntax,
    suppressions,
    holds: /\bfunc Test/,
    skipCall: /t\.Skip/,
    opensFiles: /"(os|io\/(fs|ioutil)|os\/exec|embed|path\/filepath)"/,
    rebindsIn: /\.go$/,
    tripwire: { files: /\.go$/, assertion: /(?<=^\s*)(?:if |assert\.|require\.)/, wire: "t.Fail(); " },
    exit: /\bos\.Exit\(\s*(?:0\s*)?\)/,
  },
  grading,
  copy: {
    buildsAfresh: true,
    cacheVariables: ["GOCACHE", "GOPATH"],
    optionVariables: ["GOFLAGS"],
    // Go does not start without a cache that it can write to.
    async afterFiles(copy) {
      if (!copy.isConfined || (await copy.canWriteCache("GOCACHE"))) return {}
      return { GOCACHE: copy.has(/(^|\/)go\.(mod|work)$/) ? await copy.sharedFolder("go-build") : copy.temp }
    },
  },
}
