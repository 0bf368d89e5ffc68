/** A CMakeLists.txt says both what the product is made of and how it is tested. Only the second defines the check. */
import { diffArrays } from "diff"
import { looksLikeTestFile } from "../shared/place"
import type { Manifest } from "../toolchain"
import { type Command, commandsIn, unquoted, written } from "./commands"

const BUILDS_PRODUCT =
  /^(project|cmake_minimum_required|add_(library|executable|subdirectory)|target_(sources|link_libraries|include_directories|compile_features)|(include|link)_directories|find_(package|library|path)|pkg_check_modules|fetchcontent_\w+|configure_file|set_target_properties|install|export|include|message|option|set|list|file)$/
const LISTS_SOURCES = /^(add_library|add_executable|target_sources|set|list)$/
const LINKS = /^target_(link_libraries|include_directories)$/
const ABOUT_CHECK = /test|NDEBUG|\bCMAKE_(BUILD_TYPE|\w+_FLAGS)|(^|[\s"])[-/][WDf]\w/i
const SOURCE = /\.(c|cc|cpp|cxx|cu|mm?|h|hh|hpp|hxx)$/
const OPENS_BLOCK = /^(if|foreach|while)$/
const ENDS_BLOCK = /^end(if|foreach|while)$/

/** A command, or a whole block that only builds the product. */
interface Part {
  definesCheck: boolean
  /** What it is, apart from the product's files and libraries that it lists. */
  key: string
  commands: Command[]
}

class Reading {
  private readonly isAmongTests: boolean

  constructor(path: string) {
    this.isAmongTests = looksLikeTestFile(path)
  }

  /** The arguments with which a test program, too, names pieces of the product. */
  isProductArg({ name }: Command, arg: string, index: number) {
    const text = unquoted(arg)
    if (index === 0 || ABOUT_CHECK.test(text)) return false
    if (LINKS.test(name)) return !/^(PUBLIC|PRIVATE|INTERFACE)$/.test(text)
    if (!LISTS_SOURCES.test(name) || !SOURCE.test(text)) return false
    return !this.isAmongTests || /\.\.\/|(CMAKE|PROJECT)_SOURCE_DIR|\bsrc\//.test(text)
  }

  checkArgs = (command: Command) => command.args.filter((arg, index) => !this.isProductArg(command, arg, index))

  /** The commands that are about tests or flags, and those that set a variable which these use. */
  private checkCommands(commands: Command[]) {
    const isAboutCheck = ({ name, args }: Command) =>
      this.isAmongTests || !BUILDS_PRODUCT.test(name) || args.some((arg) => ABOUT_CHECK.test(arg))
    const found = new Set(commands.filter(isAboutCheck))
    for (const { args } of found) {
      const used = new Set(args.join(" ").match(/\w+/g))
      for (const command of commands) {
        const variable = command.args[command.name === "list" ? 1 : 0] ?? ""
        if (/^(set|list|option)$/.test(command.name) && used.has(variable)) found.add(command)
      }
    }
    return found
  }

  parts(text: string) {
    const commands = commandsIn(text)
    const ofCheck = this.checkCommands(commands)
    const parts: Part[] = []
    const starts: number[] = []
    for (const command of commands) {
      if (OPENS_BLOCK.test(command.name)) starts.push(parts.length)
      const key = written({ name: command.name, args: this.checkArgs(command) })
      parts.push({ definesCheck: ofCheck.has(command), key, commands: [command] })
      const start = ENDS_BLOCK.test(command.name) ? starts.pop() : undefined
      if (start === undefined) continue
      const inside = parts.slice(start + 1, -1).filter(({ commands }) => !/^else(if)?$/.test(commands[0]?.name ?? ""))
      if (inside.some((part) => part.definesCheck)) continue
      const block = parts.splice(start).flatMap((part) => part.commands)
      parts.push({ definesCheck: false, key: block.map(written).join("\n"), commands: block })
    }
    return parts
  }

  /** The check of one version with the product of the other. */
  combine(checkText: string, productText: string) {
    const [ofCheck, ofProduct] = [this.parts(checkText), this.parts(productText)]
    const productCommands = ofProduct.flatMap((part) => part.commands)
    const withProductArgs = (command: Command): Command => {
      const isTwin = (other: Command) => other.name === command.name && other.args[0] === command.args[0]
      const twins = productCommands.filter(isTwin)
      const [twin] = twins
      if (!twin || twins.length > 1) return command
      const productArgs = twin.args.filter((arg, index) => this.isProductArg(twin, arg, index))
      return { name: command.name, args: [...this.checkArgs(command), ...productArgs] }
    }
    const keys = (parts: Part[]) => parts.map(({ key }) => key)
    const changes = diffArrays(keys(ofCheck), keys(ofProduct))
    const commands: Command[] = []
    for (const { added, removed, count } of changes) {
      const [fromCheck, fromProduct] = [ofCheck.splice(0, added ? 0 : count), ofProduct.splice(0, removed ? 0 : count)]
      const kept = removed
        ? fromCheck.filter((part) => part.definesCheck)
        : fromProduct.filter((part) => !added || !part.definesCheck)
      const keptCommands = kept.flatMap((part) => part.commands)
      commands.push(...(removed ? keptCommands.map(withProductArgs) : keptCommands))
    }
    return commands.map((command) => `${written(command)}\n`).join("")
  }

  checkOf = (text: string) =>
    this.parts(text)
      .flatMap((part) => (part.definesCheck ? part.key : []))
      .join("\n")
}

export const cmakeLists: Manifest = {
  name: /^CMakeLists\.txt$|\.cmake$/,
  restoreCheck(original, present, _isCalled, path = "") {
    const reading = new Reading(path)
    return reading.checkOf(original) === reading.checkOf(present) ? null : reading.combine(original, present)
  },
  forOldCode: (original, present, path) => new Reading(path).combine(present, original),
}
