import assert from "node:assert/strict"
import { grading } from "../../src/toolchains/jvm/grading"
import { java } from "../support/build-tools"
import { requireBubblewrap } from "../support/confinement"
import { assertGrades, proveEdit } from "../support/grades"
import { requireTool } from "../support/tools"

/** What the first break of each graded line puts in, or why it has none. */
async function breaksOf(members, others = {}) {
  const text = `class Shop {\n${members}\n}`
  const files = { "Shop.java": text, ...others }
  const project = { paths: Object.keys(files), read: async (path) => files[path] }
  const { statements } = await grading.read("Shop.java", text, project)
  return statements.map(({ probe, isInert, breaks }) => (isInert ? "inert" : probe ? breaks[0].replacement : "fixed"))
}

describe("statements and breaks of Java", () => {
  it("leaves out logging, assertions, waiting, clean-up and hints", async () => {
    const members = `static final Logger LOG = LoggerFactory.getLogger(Shop.class);
      static final long serialVersionUID = 1L;
      void close() {
        LOG.info("closing {}", size + 1);
        if (LOG.isDebugEnabled()) LOG.debug("now");
        assert size > 0;
        Thread.sleep(10);
        stream.close();
      }`
    assert.deepEqual(await breaksOf(members), [])
  })

  it("changes the value of a final field, and leaves out the assignment of any other", async () => {
    assert.deepEqual(await breaksOf("final int a; int b; Shop(int x) { this.a = x; b = x; }"), ["0", ""])
  })

  it("breaks a constant unless another file needs it to be one", async () => {
    const members = "static final int SMALL = 1;\nstatic final int LARGE = SMALL + 1;\nstatic final int FEE = 5;"
    const user = "class Till { void ring(int size) { switch (size) { case Shop.LARGE: } } }"
    assert.deepEqual(await breaksOf(members, { "Till.java": user }), ["fixed", "fixed", "6"])
  })

  it("has nothing to break in a bare declaration or a last return of null", async () => {
    assert.deepEqual(await breaksOf("Object find() {\nint at;\nreturn null;\n}"), ["inert", "inert"])
  })

  it("refuses a file that does not parse", () => assert.rejects(breaksOf("void f( {"), /does not parse/))
})

describe("grades of Java lines under a configured command", function () {
  this.timeout(200_000)

  it("needs only javac, also in a module", async function () {
    requireBubblewrap(this)
    requireTool(this, "javac")
    const compile = "javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -d out src/*.java src/shop/*.java test/*.java"
    const before = {
      ".gitignore": "out/\n",
      ".parallax/config.json": JSON.stringify({
        checks: [{ command: `${compile} && java -p out -m shop/shop.Check` }],
      }),
      "src/module-info.java": "module shop {}\n",
      "test/Check.java": java("Check", "public static void main(String[] args) { System.exit(Shop.total(2, 3) - 6); }"),
    }
    const edit = {
      "src/shop/Shop.java": java(
        "Shop",
        `static int total(int price, int count) {
          return price * count; // => tested
        }
        static int refund() {
          throw new UnsupportedOperationException(); // => untested
        }`,
      ),
    }
    assertGrades((await proveEdit(before, edit)).lines, edit)
  })
})
