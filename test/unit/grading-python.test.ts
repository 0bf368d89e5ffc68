import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { instrument } from "../../src/core/grades/instrument"
import { read } from "../../src/toolchains/python/grading/read"

/** A line that is to be graded ends in `#`, and one that has to run but cannot be broken in `# inert`. */
const SOURCE = `"""Größen."""
from __future__ import annotations
import logging
__all__ = ["f"]
log = logging.getLogger(__name__)
Names = Optional[List[str]]
if TYPE_CHECKING:
    Hidden = 1
class Row(NamedTuple):
    name: str
    size: int = 0x1f.real  #
@overload
def f(a: int) -> int: ...
@decorated(1)
def f(a, b=2):
    global seen
    log.debug("%s", a)
    assert a
    time.sleep(1)
    if(a):return(b)  #
    elif a is not b:raise ValueError("no")  #
    else: a += 1  #
    for i in *a, *b: i.x = 1; i.y = 2  #
    while (m := a.get()): a.b -= 1  #
    while True:  #
        break  #
    with (a as b): pass  #
    with a if b else c as d: d()  #
    type(a).y = *a.b(), "a"if b else"c"  #
    try:
        a.close()  # inert
    except (A, B) as error:  #
        message = f"no {a}"  # inert
        raise Failure(  #
            message,  #
            "more text",
        ) from error
    match a, b:  #
        case [1], 2 if a:  #
            yield from a  #
        case {"a": 1} | 3:  #
            pass  # inert
        case _:
            del a[0]  #
    rows = (a  #
        .where(  #
            "x"  #
            f"{b!r}",  #
            key={  #
                1: lambda: b,  #
            },
            timeout=3,
        ).first()  #
        + b)  #
    if (a  #
        and not b):  #
        print(i for i in a if i)  #
    return  # inert
`
const COMPILES = "import json, sys\nfor text in json.load(sys.stdin): compile(text, 'f.py', 'exec')"
const compile = (texts: string[]) => execFileSync("python3", ["-c", COMPILES], { input: JSON.stringify(texts) })
const lineAt = (text: string, index: number) => text.slice(0, index).split("\n").length
const linesEndingIn = (mark: string) => SOURCE.split("\n").flatMap((line, at) => (line.endsWith(mark) ? at + 1 : []))
const sorted = (lines: number[]) => [...new Set(lines)].sort((a, b) => a - b)

describe("Python's statements and breaks", () => {
  it("gives every line of code a break, and nothing else a grade", async () => {
    const { statements } = await read("f.py", SOURCE)
    const live = statements.filter(({ isInert }) => !isInert)
    const broken = live.flatMap(({ breaks }) => breaks.map(({ start }) => lineAt(SOURCE, start)))
    assert.deepEqual(sorted(broken), linesEndingIn("#"))
    assert.deepEqual(
      sorted(statements.flatMap(({ lines }) => lines)),
      sorted([...linesEndingIn("#"), ...linesEndingIn("# inert")]),
    )
  })

  it("compiles with each break written in, and with every probe and switch at once", async () => {
    const { statements, additions } = await read("f.py", SOURCE)
    const breaks = statements.flatMap((statement) => statement.breaks)
    const targets = [
      {
        probes: statements.map(({ probe }) => ({ id: 1, wrap: probe })),
        switches: breaks.map((one) => ({ id: 2, wrap: one.switch })),
      },
    ]
    const harness = { folder: "/tmp", hits: "/tmp/ü'\\", chosen: "/tmp/chosen", mostFirings: 1 }
    compile([
      instrument({ text: SOURCE, targets, additions }, harness).text,
      ...breaks.map(({ start, end, replacement }) => SOURCE.slice(0, start) + replacement + SOURCE.slice(end)),
    ])
  })

  it("breaks each line of a query in triple quotes", async () => {
    const text = 'QUERY = """select a\n  from b\n  where c"""\n'
    const [{ lines, breaks }] = (await read("f.py", text)).statements
    assert.deepEqual(lines, [1, 2, 3])
    assert.deepEqual(
      breaks.slice(1).map(({ start, end }) => text.slice(start, end)),
      ["  from b", "  where c"],
    )
  })

  it("does not leave out a `return None` that ends a function, which would change nothing", async () => {
    const { statements } = await read("f.py", "def f(a):\n    if a:\n        return None\n    return None\n")
    const replacements = statements.slice(1).map(({ breaks }) => breaks.map(({ replacement }) => replacement))
    assert.deepEqual(replacements, [["pass", "True"], ["True"]])
  })

  it("puts no probe into a function that is compiled to something else", async () => {
    const { statements } = await read("f.py", "@numba.njit\ndef f(a):\n    return a + 1\n")
    assert.deepEqual(statements, [{ probe: null, isInert: false, lines: [3], breaks: [], ungradedArguments: [] }])
  })
})
