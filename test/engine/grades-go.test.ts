import assert from "node:assert/strict"
import { assertGrades, proveEdit } from "../support/grades"

const GO_MOD = "module example.com/shop\n\ngo 1.12\n"

const priceTest = (rows) => `package shop_test

import (
	"testing"

	"example.com/shop"
)

func TestPrice(t *testing.T) {
	for name, row := range map[string][2]int{${rows}} {
		t.Run(name, func(t *testing.T) {
			if got := shop.Price(row[0]); got != row[1] {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestLabel(t *testing.T) { shop.Label(1) }
`

describe("line grades of Go", () => {
  it("tells a fix that new rows of a table hold from a line that only runs, and from a stub", async () => {
    const before = {
      "go.mod": GO_MOD,
      "shop.go": `package shop

func Price(count int) int {
	return count * 10
}

func Label(count int) string {
	return "item"
}
`,
      "shop_test.go": priceTest(`"one": {1, 10}`),
    }
    const edit = {
      "shop.go": `package shop

import "log"

func Price(count int) int {
	if count >= 5 { // => tested
		log.Printf("discount for %d", count)
		each := bulkPrice() // => tested
		return count * each // => tested
	}
	return count * 10
}

func bulkPrice() int {
	return 9 // => tested
}

func Label(count int) string {
	return "items" // => weak
}

func Refund(count int) int {
	panic("TODO") // => untested
}
`,
      "shop_test.go": priceTest(`"one": {1, 10}, "four": {4, 40}, "five": {5, 45}, "six": {6, 54}`),
    }
    const { lines } = await proveEdit(before, edit)
    assertGrades(lines, edit)
    assert.match(lines[0].tests[0], /^TestPrice/)
    assert.deepEqual(lines.find(({ grade }) => grade === "weak").tests, ["TestLabel"])
  })

  it("says of a line whose error was only reworded whether it runs, and grades a new one like it", async () => {
    const shop = (body) => `package shop\n\nimport "errors"\n\nfunc Check(n int) error {\n${body}\treturn nil\n}\n`
    const refusing = (n, text, mark = "") => `\tif n == ${n} {\n\t\treturn errors.New("${text}")${mark}\n\t}\n`
    const tests = `package shop\n\nimport "testing"\n\nfunc TestCheck(t *testing.T) { Check(1); Check(3) }\n`
    const before = {
      "go.mod": GO_MOD,
      "shop.go": shop(refusing(1, "One") + refusing(2, "Two", " // => untested")),
      "shop_test.go": tests,
    }
    const added = '\tif n == 3 { // => weak\n\t\treturn errors.New("three") // => weak\n\t}\n'
    const edit = { "shop.go": shop(refusing(1, "one") + refusing(2, "two", " // => untested") + added) }
    assertGrades((await proveEdit(before, edit)).lines, edit)
  })
})
