import * as vscode from "vscode"

interface LivePick<Item> {
  title: string
  placeholder: string
  value?: string
  find(query: string): Promise<Item[]>
}

/** A quick pick whose rows come from the engine, in its order, for whatever is typed. */
export function pickLive<Item extends vscode.QuickPickItem>(options: LivePick<Item>): Promise<Item | undefined> {
  const pick = vscode.window.createQuickPick<Item>()
  // Where `sortByLabel` is unknown, rows whose label matches come first.
  Object.assign(pick, { title: options.title, placeholder: options.placeholder, sortByLabel: false })
  pick.value = options.value ?? ""
  return new Promise<Item | undefined>((resolve, reject) => {
    let latest = Promise.resolve()
    function update(query: string) {
      pick.busy = true
      latest = latest.then(async () => {
        if (query !== pick.value) return
        pick.items = (await options.find(query.trim())).map((item) => ({ ...item, alwaysShow: true }))
        pick.busy = query !== pick.value
      })
      latest.catch(reject)
    }
    pick.onDidChangeValue(update)
    pick.onDidAccept(() => pick.selectedItems[0] && resolve(pick.selectedItems[0]))
    pick.onDidHide(() => resolve(undefined))
    pick.show()
    update(pick.value)
  }).finally(() => pick.dispose())
}
