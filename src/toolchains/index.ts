import { posix } from "node:path"
import type { Check, Environment } from "../protocol/checks"
import { bun } from "./bun"
import { cmake } from "./cmake"
import { deno } from "./deno"
import { dotnet } from "./dotnet"
import { go } from "./go"
import { jvm } from "./jvm"
import { make } from "./make"
import { node } from "./node"
import { php } from "./php"
import { python } from "./python"
import { ruby } from "./ruby"
import { rust } from "./rust"
import { anyOf } from "./shared/patterns"
import type { Toolchain } from "./toolchain"

/** Checks in one folder run in this order. */
export const TOOLCHAINS: Toolchain[] = [node, python, rust, go, jvm, dotnet, cmake, ruby, php, bun, deno, make]

/** What all toolchains say on one point, as one list. */
export const fromToolchains = <T>(pick: (toolchain: Toolchain) => T | T[] | undefined) =>
  TOOLCHAINS.flatMap((toolchain): T | T[] => pick(toolchain) ?? [])

/** Matches what any toolchain's pattern matches, or one of the `general` ones. */
export const patternOf = (pick: (toolchain: Toolchain) => RegExp | RegExp[] | undefined, ...general: RegExp[]) =>
  anyOf(...general, ...fromToolchains(pick))

export const variablesOf = (pick: (toolchain: Toolchain) => Environment | undefined): Environment =>
  Object.fromEntries(TOOLCHAINS.flatMap((toolchain) => Object.entries(pick(toolchain) ?? {})))

/** Undefined for a check that the user configured. */
export const toolchainOf = (check: Check) => TOOLCHAINS.find(({ ecosystems }) => ecosystems.includes(check.ecosystem))

const MANIFESTS = fromToolchains(({ manifests }) => manifests)

export const manifestOf = (path: string) => MANIFESTS.find(({ name }) => name.test(posix.basename(path)))
