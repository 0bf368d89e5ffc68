// Projects for the build tools that fetch their test frameworks. Here those come from this machine alone.
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { cpSync, existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { createServer } from "node:http"
import { join } from "node:path"
import { makeProject, tempDir } from "./project"

/** Debian's junit5, libsurefire-java and Maven plugins install themselves there. */
const DEBIAN_REPOSITORY = "/usr/share/maven-repo"

export function requireDebianPackages(context) {
  if (process.platform !== "linux") context.skip()
  if (existsSync(join(DEBIAN_REPOSITORY, "org/junit/jupiter"))) return
  if (process.env.CI) throw new Error("Debian's junit5 is not installed, and CI may not skip tests")
  console.log("      skipped: Debian's junit5 is not installed")
  context.skip()
}

export const java = (name, body, imports = "") => `package shop;\n${imports}public class ${name} {\n${body}\n}\n`
export const javaShop = (formula) =>
  java("Shop", `public static int total(int price, int count) { return ${formula}; }`)
export const javaTest = (name, ...members) =>
  java(name, members.join("\n"), "import org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assertions.*;\n")

const pom = (name, rest) =>
  `<project><modelVersion>4.0.0</modelVersion><artifactId>${name}</artifactId>${rest}</project>`
const coordinates = (group, name, version) =>
  `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`
const dependsOn = (...what) => `<dependencies><dependency>${coordinates(...what)}</dependency></dependencies>`
const PARENT = `<parent>${coordinates("shop", "shop", 1)}</parent>`

/** Two modules, of which `app` uses `core`. Debian has its plugins under the versions that Maven 3.8 asks for. */
export const MAVEN_BUILD = {
  ".gitignore": "target/\n",
  ".mvn/maven.config": `--offline\n-Dmaven.repo.local=${DEBIAN_REPOSITORY}\n`,
  ".mvn/jvm.config": "-XX:TieredStopAtLevel=1\n",
  "pom.xml": pom(
    "shop",
    `<groupId>shop</groupId><version>1</version><packaging>pom</packaging>
    <modules><module>core</module><module>app</module></modules>
    <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
    ${dependsOn("org.junit.jupiter", "junit-jupiter", "debian")}`,
  ),
  "core/pom.xml": pom("core", PARENT),
  "app/pom.xml": pom("app", PARENT + dependsOn("shop", "core", 1)),
}

/** Gradle keeps only what it fetched by HTTP in its home, so the repository is served on the loopback. */
export async function startGradleRepository() {
  const server = createServer(async (request, response) => {
    const bytes = await readFile(join(DEBIAN_REPOSITORY, request.url)).catch(() => null)
    response.writeHead(bytes ? 200 : 404).end(bytes)
  })
  await once(server.listen(0, "127.0.0.1").unref(), "listening")
  return {
    ".gitignore": "build/\n.gradle/\n",
    "settings.gradle": "",
    "gradle.properties":
      "org.gradle.caching=true\norg.gradle.daemon=true\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n",
    "build.gradle": `plugins { id 'java' }
repositories { maven { url = 'http://127.0.0.1:${server.address().port}'; allowInsecureProtocol = true } }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:debian', 'org.junit.platform:junit-platform-launcher:debian'
}
test { useJUnitPlatform() }
`,
  }
}

const sources = (feed) =>
  `<configuration><packageSources><clear/><add key="own" value="${feed}"/></packageSources></configuration>`
const csproj = (properties, items = "") => `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>${properties}</PropertyGroup>
  ${items}
</Project>\n`

export const csharpShop = (formula) =>
  `public class Shop { public static int Total(int price, int count) => ${formula}; }\n`
export const csharpTest = (name, ...members) =>
  `using Mini;\nnamespace Store.Tests;\npublic class ${name} {\n${members.join("\n")}\n}\n`

/** Packs test/fixtures/dotnet, and gives a library and a test project that uses the package. */
export function prepareDotnet() {
  const feed = tempDir()
  const env = {
    HOME: tempDir(),
    DOTNET_NOLOGO: "1",
    DOTNET_CLI_TELEMETRY_OPTOUT: "1",
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
    DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
  }
  const { root } = makeProject({ "nuget.config": sources(feed) }, { git: false })
  cpSync("test/fixtures/dotnet", root, { recursive: true })
  execFileSync("dotnet", ["pack", "-o", feed, "--disable-build-servers"], {
    cwd: root,
    env: { ...process.env, ...env },
  })
  const files = {
    ".gitignore": "bin/\nobj/\n",
    "nuget.config": sources(feed),
    "Store/Store.csproj": csproj(""),
    "Store.Tests/Program.cs": "return Mini.Application.Run(args);\n",
    "Store.Tests/Store.Tests.csproj": csproj(
      "<OutputType>Exe</OutputType>",
      `<ItemGroup>
        <PackageReference Include="Mini.TestAdapter" Version="1.0.0" />
        <ProjectReference Include="../Store/Store.csproj" />
      </ItemGroup>`,
    ),
  }
  return { files, env }
}
