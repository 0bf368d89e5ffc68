import { posix } from "node:path"
import { uniq } from "es-toolkit"
import { foldersAbove } from "../../../core/snapshots/paths"

const FORMS = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"]

/** Finds the project's file that an import in Python names. Nothing says what `sys.path` is, so layouts decide. */
export class PythonImports {
  /** The folders that hold a top-level package, by its name. */
  private readonly homes = new Map<string, string[]>()

  constructor(private readonly files: Set<string>) {
    for (const file of files) {
      if (!file.endsWith("/__init__.py")) continue
      const folder = posix.dirname(file)
      if (foldersAbove(folder).some((above) => this.isPackage(above))) continue
      const name = posix.basename(folder)
      this.homes.set(name, [...(this.homes.get(name) ?? []), posix.dirname(folder)])
    }
  }

  resolve(importer: string, module: string): string | undefined {
    const name = module.replace(/^\.+/, "")
    const dots = module.length - name.length
    const parts = name.split(".")
    const roots = dots > 0 ? [posix.join(importer, "../".repeat(dots))] : this.rootsFor(importer, parts[0] ?? "")
    const forms = name ? FORMS : FORMS.filter((form) => form.startsWith("/"))
    const candidates = roots.flatMap((root) => forms.map((form) => posix.normalize(posix.join(root, ...parts) + form)))
    return candidates.find((file) => this.files.has(file))
  }

  /** Inside a package, `import json` never means the file beside it. */
  private rootsFor(importer: string, top: string) {
    const above = foldersAbove(importer)
    const outermost = above.findIndex((folder) => this.isPackage(folder))
    const outside = [".", ...(outermost < 0 ? above : above.slice(0, outermost))].reverse()
    const elsewhere = this.homes.get(top) ?? []
    return uniq([
      ...outside.flatMap((folder) => [folder, `${folder}/src`]),
      ...(elsewhere.length === 1 ? elsewhere : []),
    ])
  }

  private isPackage(folder: string) {
    return this.files.has(`${folder}/__init__.py`)
  }
}
