import { posix } from "node:path"
import { uniq } from "es-toolkit"
import type { Check } from "../../protocol/checks"
import { readText } from "../shared/packages"
import type { PickedTests } from "../running"
import type { ProjectFiles } from "../toolchain"

const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\(/gmu
/** More would not fit on a command line everywhere. Their packages then run whole. */
const MOST_NAMED = 100

function argumentsFor(check: Check, paths: string[], functions: string[]) {
  if (!paths.every((path) => /_test\.go$/.test(path)) || check.args.some((arg) => /^-(run|args)\b/.test(arg)))
    return null
  const packages = uniq(paths.map((path) => (path.includes("/") ? `./${posix.dirname(path)}` : ".")))
  const filter = functions.length > 0 && functions.length <= MOST_NAMED ? [`-run=^(${functions.join("|")})$`] : []
  return [...check.args.filter((arg) => arg !== "./..."), ...filter, ...packages]
}

export async function narrow(check: Check, paths: string[], files: ProjectFiles) {
  const texts = await Promise.all(paths.map((path) => readText(files, check.dir, path)))
  const functions = [...texts.join("\n").matchAll(TEST_FUNCTION)].map(([, name = ""]) => name)
  return argumentsFor(check, paths, uniq(functions))
}

export const pick = (check: Check, { paths, names }: PickedTests) =>
  argumentsFor(check, paths, uniq(names.map(([name = ""]) => name)))
