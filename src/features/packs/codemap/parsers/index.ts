// The plugin's build makes this folder a bundle of its own, which is not read until a file has to be parsed.
import { messageOf } from "../../../../base/errors"
import { emptyOutline, isPython, type Outline } from "../outline"
import { outlineScript } from "./javascript"
import { outlinePython } from "./python"

export async function outlineOf(path: string, source: string): Promise<Outline> {
  try {
    return isPython(path) ? await outlinePython(source) : outlineScript(path, source)
  } catch (error) {
    return emptyOutline(`cannot be parsed: ${messageOf(error)}`)
  }
}
