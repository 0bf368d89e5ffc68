import type { Running } from "../running"
import { readTrx } from "./trx"

const NO_SDK = /A compatible \.NET SDK was not found|You must install or update \.NET|error NETSDK1045/

export const run: Running = {
  // MSBuild takes variables for properties, so these also reach a build that a script starts.
  variables: {
    // The compiler runs unless its outputs are newer than its inputs. It lists this one, for an IDE to set.
    NonExistentFile: "__NonExistentSubDir__/__NonExistentFile__",
    // A server would work out of our reach, or be ended with the check while it serves the user's IDE.
    MSBUILDDISABLENODEREUSE: "1",
    DOTNET_CLI_USE_MSBUILD_SERVER: "0",
    UseSharedCompilation: "false",
    DOTNET_CLI_UI_LANGUAGE: "en",
    MSBUILDTERMINALLOGGER: "off",
    TestingPlatformShowTestsFailure: "true",
  },
  // Microsoft.Testing.Platform writes a report only with a package that a project may lack.
  launch: {
    handles: ({ ecosystem, args }) => ecosystem === "dotnet" && args.includes("--logger"),
    plan: ({ args }, { reports }) => ({
      args: [...args, "--logger", "trx", "--results-directory", reports],
      read: readTrx,
    }),
  },
  reportsEveryRun: true,
  explainMissing(output) {
    if (NO_SDK.test(output)) return "The version of .NET that the project asks for is not installed. Install it."
    if (/error NU1301/.test(output)) return "NuGet could not fetch a package. Run dotnet restore with the network."
    return undefined
  },
}
