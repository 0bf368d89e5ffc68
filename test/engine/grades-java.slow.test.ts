import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { java, javaTest, MAVEN_BUILD, requireDebianPackages, startGradleRepository } from "../support/build-tools"
import { requireBubblewrap } from "../support/confinement"
import { assertGrades, proveEdit } from "../support/grades"
import { tempDir } from "../support/project"
import { requireTool } from "../support/tools"

const SHOP = "src/main/java/shop/Shop.java"
const TEST = "src/test/java/shop/ShopTest.java"
const config = (settings) => ({ ".parallax/config.json": JSON.stringify({ gradeBudgetMs: 600_000, ...settings }) })

const SHOP_CODE = java(
  "Shop",
  `static final int FEE = 2; // => tested
  static int visits;
  public static int total(int price, int count) {
    visits++; // => weak
    return price * count + FEE; // => tested
  }
  public static int refund(int price) {
    throw new UnsupportedOperationException(); // => untested
  }`,
)
const TOTALS = "@Test void totals() { assertEquals(8, Shop.total(2, 3)); }"

describe("grades of Java lines", function () {
  this.timeout(600_000)
  before(function () {
    requireBubblewrap(this)
    requireDebianPackages(this)
  })

  it("follows tests across Maven's modules, into subclasses and threads, and runs none that the build leaves out", async () => {
    const edit = {
      // Only the test that the build leaves out would hold it.
      [`core/${SHOP}`]: SHOP_CODE.replace("=> weak", "=> unmeasured"),
      "app/src/main/java/shop/Till.java": java(
        "Till",
        `static String receipt(Object item) {
          return String.join( // => tested
            ":", // => tested
            item.getClass().getSimpleName(), // => tested
            "" + Shop.total(1, 1)); // => tested
        }
        static int rounded(int cents) {
          return cents / 10; // => tested
        }
        static int later() {
          return 7; // => tested
        }`,
      ),
    }
    const before = {
      ...MAVEN_BUILD,
      ...config({}),
      ".mvn/maven.config": `${MAVEN_BUILD[".mvn/maven.config"]}-DexcludedGroups=manual\n`,
      [`core/${TEST}`]: javaTest(
        "ShopTest",
        TOTALS,
        '@Test @Tag("manual") void counts() { Shop.total(1, 1); assertTrue(Shop.visits > 0); }',
      ),
      "app/src/test/java/shop/TillTest.java": javaTest(
        "TillTest",
        "int cents() { return 0; }",
        "@Test void rounds() { assertEquals(cents() / 10, Till.rounded(cents())); }",
        '@Test void prints() { assertEquals("String:3", Till.receipt("pen")); }',
        "@Test void waits() { assertEquals(7, java.util.concurrent.CompletableFuture.supplyAsync(Till::later).join()); }",
      ),
      "app/src/test/java/shop/RichTest.java": java("RichTest extends TillTest", "int cents() { return 50; }"),
    }
    const { lines } = await proveEdit(before, edit)
    assertGrades(lines, edit)
    assert.deepEqual(lines.find(({ break: broken }) => broken?.before === "cents / 10").tests, ["RichTest > rounds"])
  })

  it("grades with JUnit 4, also a line that only a subprocess without variables runs", async () => {
    const edit = {
      [SHOP]: SHOP_CODE,
      "src/main/java/shop/Main.java": java(
        "Main",
        `public static void main(String[] args) {
          System.exit(3); // => tested
        }`,
      ),
    }
    const pom = MAVEN_BUILD["pom.xml"]
      .replace(/<packaging>[^]*<\/modules>/, "")
      .replace(/org\.junit\.jupiter(.*)junit-jupiter(.*)debian/, "junit$1junit$24.13.2")
    const starts = `@Test public void exits() throws Exception {
      ProcessBuilder main = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", "classes", "shop.Main");
      main.environment().clear();
      assertEquals(3, main.directory(new java.io.File("target")).start().waitFor());
    }`
    const imports = "import org.junit.Test;\nimport static org.junit.Assert.*;\n"
    const { "core/pom.xml": _core, "app/pom.xml": _app, ...settings } = MAVEN_BUILD
    const test = java("ShopTest", TOTALS.replace("void", "public void") + starts, imports)
    assertGrades((await proveEdit({ ...settings, ...config({}), "pom.xml": pom, [TEST]: test }, edit)).lines, edit)
  })

  it("grades under Gradle, with warnings as errors and a linter that probes would fail", async function () {
    requireTool(this, "gradle")
    const build = await startGradleRepository()
    const strict = `compileJava.options.compilerArgs += ['-Xlint:all', '-Werror']
      tasks.register('checkstyleMain') { doLast { assert file('${SHOP}').text.length() < 1000 } }
      test.dependsOn 'checkstyleMain'`
    const before = {
      ...build,
      ...config({}),
      "build.gradle": build["build.gradle"] + strict,
      [SHOP]: java("Shop", "static int total(int a, int b) { return 8; }"),
      [TEST]: javaTest("ShopTest", TOTALS),
    }
    const env = { ...process.env, GRADLE_USER_HOME: tempDir() }
    // Not synchronous, since this process serves the repository.
    const prepare = ({ root }) => promisify(execFile)("gradle", ["--no-daemon", "test"], { cwd: root, env })
    const edit = { [SHOP]: SHOP_CODE }
    assertGrades((await proveEdit(before, edit, { env, prepare })).lines, edit)
  })
})
