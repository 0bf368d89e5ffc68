/** The package that probes and switches call. Each module of the copy gets one. */
import { posix } from "node:path"
import type { Harness } from "../../grading"
import { readText, upFrom } from "../../shared/packages"
import type { ProjectFiles } from "../../toolchain"

/** `./...` leaves out a folder that begins with an underscore. */
export const RUNTIME_FOLDER = "_parallax"
export const RUNTIME_NAME = "parallaxGrading"
/** Holds the process id of a test binary, a space, and the folder of its package. */
export const BINARY_VARIABLE = "PARALLAX_TEST_BINARY"

export const on = (id: number) => `${RUNTIME_NAME}.On(${id})`

/** A key is a test's name, `@` and its package's folder. Without a name, it stands for all of the package's tests. */
export function partsOfKey(key: string) {
  const at = key.indexOf("@")
  return { test: key.slice(0, at), folder: key.slice(at + 1) }
}

export async function moduleOf(path: string, project: ProjectFiles) {
  for (const dir of upFrom(posix.dirname(path))) {
    const name = /^\s*module[\s("]+([^\s")]+)/m.exec(await readText(project, dir, "go.mod"))?.[1]
    if (name) return { dir, name }
  }
  throw new Error("no go.mod lies above it")
}

/**
 * It must compile as Go 1.12, and allocate nothing once a test has come by, since tests count allocations.
 * The stack tells which test runs, so tests need no hooks, and parallel ones are told apart.
 */
export const runtimeSource = ({ hits, chosen, mostFirings }: Harness) => `package grading

import (
	"io/ioutil"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Reading the stack is slow, so a line that runs this often is put down to the whole package.
const mostLookups = 20000

// Stands for a frame of sync.Once. What runs there serves later tests too.
const once = "once"

type hit struct {
	id   int
	test string
}

var (
	hits     *os.File
	chosen   int
	folder   string
	isBinary bool
	firings  int32
	lookups  [1 << 22]int32
	lock     sync.Mutex
	stack    [200]uintptr
	frames   = map[uintptr]string{}
	written  = map[hit]bool{}
	testName = regexp.MustCompile(\`^[^.]*\\.((?:Test|Example|Fuzz)[^.]*)\`)
)

func init() {
	number, err := ioutil.ReadFile(${JSON.stringify(chosen)})
	check(err)
	chosen, err = strconv.Atoi(string(number))
	check(err)
	hits, err = os.OpenFile(${JSON.stringify(hits)}, os.O_WRONLY|os.O_APPEND, 0)
	check(err)
	if words := strings.SplitN(os.Getenv("${BINARY_VARIABLE}"), " ", 2); len(words) == 2 {
		isBinary, folder = words[0] == strconv.Itoa(os.Getpid()), words[1]
	}
}

// A panic could be recovered from.
func check(err error) {
	if err != nil {
		os.Stderr.WriteString("Parallax cannot record which lines run: " + err.Error() + "\\n")
		os.Exit(70)
	}
}

func write(line string) {
	_, err := hits.WriteString(line + "\\n")
	check(err)
}

func testAt(pc uintptr) string {
	name, isKnown := frames[pc]
	if !isKnown {
		frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		function := frame.Function[strings.LastIndex(frame.Function, "/")+1:]
		if match := testName.FindStringSubmatch(function); match != nil && strings.HasSuffix(frame.File, "_test.go") {
			name = match[1]
		} else if strings.HasPrefix(frame.Function, "sync.(*Once)") {
			name = once
		}
		frames[pc] = name
	}
	return name
}

func runningTest() (outermost string) {
	depth := runtime.Callers(0, stack[:])
	for _, pc := range stack[:depth] {
		name := testAt(pc)
		if name == once || name == "TestMain" || depth == len(stack) {
			return ""
		} else if name != "" {
			outermost = name
		}
	}
	return outermost
}

func record(id int) {
	lock.Lock()
	defer lock.Unlock()
	now := hit{id: id}
	if atomic.AddInt32(&lookups[id], 1) < mostLookups && isBinary {
		now.test = runningTest()
	}
	if written[now] {
		return
	}
	written[now] = true
	if folder == "" {
		write(strconv.Itoa(id) + "\\t")
	} else {
		write(strconv.Itoa(id) + "\\t" + now.test + "@" + folder)
	}
}

func On(id int) bool {
	if atomic.LoadInt32(&lookups[id]) < mostLookups {
		record(id)
	}
	if id == chosen && atomic.AddInt32(&firings, 1) > ${mostFirings} {
		write("endless")
		os.Exit(70)
	}
	return id == chosen
}
`
