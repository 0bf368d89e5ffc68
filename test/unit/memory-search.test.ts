import assert from "node:assert/strict"
import { SearchIndex } from "../../src/features/packs/memory/search"

const ENTRIES = {
  money: "Money amounts are stored as integer cents, never as floats",
  migrations: "Database migrations run before every deployment",
  auth: "Authentication tokens expire after fifteen minutes",
  cache: "The cache is invalidated by parseUserConfig when MAX_RETRY_COUNT is reached",
  retry: "Retrying a failed webhook needs an idempotency key",
  path: "Rounding lives in src/billing/split-bill.ts and nowhere else",
  tests: "Always run the tests with pnpm when you change a file",
  logo: "The logo on the landing page must be blue",
  http: "HTTPServer listens on port 8080",
  german: "Größere Änderungen an der Datenbankverbindung brauchen Übersetzungen",
  french: "Les données du café sont chiffrées",
  spanish: "Las facturas llevan numeración correlativa",
  russian: "Платежи проверяются перед отправкой",
  chinese: "用户密码必须加密保存",
  japanese: "ログインの処理はセッションを使う",
  korean: "주문은 배송 전에 확인한다",
  hindi: "भुगतान हमेशा रुपये में होता है",
  thai: "ต้องสำรองข้อมูลทุกวัน",
}

const index = new SearchIndex()
for (const [id, text] of Object.entries(ENTRIES))
  index.add({ id, text, kind: "note", source: "user", created: null, files: {} })
const ids = (entries) => entries.map(({ id }) => id)

describe("memory search", () => {
  for (const [what, queries] of Object.entries({
    "word forms": { migrating: "migrations", deploy: "migrations", "retried webhooks": "retry", authenticate: "auth" },
    "typing errors": {
      authentcation: "auth",
      migratoin: "migrations",
      cahce: "cache",
      tokn: "auth",
      databse: "migrations",
      idempotancy: "retry",
    },
    identifiers: {
      parse_user_config: "cache",
      "user config": "cache",
      parseuserconfig: "cache",
      maxRetryCount: "cache",
      splitBill: "path",
      "src\\billing": "path",
      "http server": "http",
      auth: "auth",
    },
    "other languages": {
      grossere: "german",
      ÄNDERUNG: "german",
      uebersetzung: "german",
      verbindung: "german",
      "cafe\u0301": "french",
      donnee: "french",
      numeraciones: "spanish",
      платежей: "russian",
      отправка: "russian",
      密码: "chinese",
      密: "chinese",
      ｾｯｼｮﾝ: "japanese",
      주문을: "korean",
      भुगतान: "hindi",
      ข้อมูล: "thai",
    },
    questions: { "how do we store money?": "money", "what is the port": "http" },
  }))
    it(`copes with ${what}`, () => {
      const best = Object.keys(queries).map((query) => [query, index.search(query)[0]?.id])
      assert.deepEqual(Object.fromEntries(best), queries)
    })

  it("finds nothing for words that no entry has", () => {
    for (const query of ["kubernetes", "the zebra", "8081", ".*", "(", "constructor", "__proto__", "天气"])
      assert.deepEqual(ids(index.search(query)), [], query)
  })

  it("gives a preflight what bears on it, and nothing else", () => {
    const routine = "All existing tests pass. No other file changes, and errors are thrown to the caller."
    for (const [criteria, expected] of [
      ["An invoice's total is exact to the cent", ["money"]],
      ["A webhook that times out is retried three times", ["retry"]],
      ["parseUserConfig accepts comments", ["cache"]],
      ["修改密码时重新加密", ["chinese"]],
      ["add(1, 2) returns 3", []],
      ["The list shows 20 rows on a page", []],
      ["The export button downloads a CSV of the visible rows, sorted by the key that the header names", []],
    ])
      assert.deepEqual(ids(index.relevantTo(`${criteria}\n${routine}`, [])), expected, criteria)
  })
})
