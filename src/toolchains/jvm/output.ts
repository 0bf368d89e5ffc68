import { type ReaderFactory, Run } from "../shared/tally"

/** The line for each class goes on with the time taken; the one for the module ends here. */
const MAVEN =
  /^(?:\[\w+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})(?:, Flakes: \d+)?$/
const MAVEN_START = /^(?:\[INFO\] )? T E S T S$/
const DOTNET = /^(?:Passed|Failed|Skipped)! +- Failed: +(\d{1,9}), Passed: +(\d{1,9}), Skipped: +(\d{1,9}), Total:/

/** Counts from the consoles of Maven and dotnet. Their names come from JUnit XML. */
export const summaries: ReaderFactory = (tally) => {
  let mavenIsOpen = false

  function end() {
    if (mavenIsOpen) tally.add("maven", new Run(tally), false)
    mavenIsOpen = false
  }

  return {
    line(text) {
      if (MAVEN_START.test(text)) {
        end()
        return (mavenIsOpen = true)
      }
      const maven = MAVEN.exec(text)
      if (maven) {
        const [total = 0, failures = 0, errors = 0, skipped = 0] = maven.slice(1).map(Number)
        const failed = failures + errors
        tally.add("maven", new Run(tally), true, { passed: total - failed - skipped, failed, skipped })
        mavenIsOpen = false
        return true
      }
      const dotnet = DOTNET.exec(text)
      if (!dotnet) return false
      const [failed = 0, passed = 0, skipped = 0] = dotnet.slice(1).map(Number)
      tally.add("dotnet", new Run(tally), true, { passed, failed, skipped })
      return true
    },
    end,
  }
}
