import * as vscode from "vscode"
import { messageOf } from "../../base/errors"
import { inertPage, plain } from "../../engine/debates"
import { closeTabs } from "../tabs"
import { oneLine } from "../text"
import { serveLiveText } from "./providers"

/** Unlike `markdown.showPreview`, this gives each page a tab of its own, which never turns to another file. */
const PREVIEW = "vscode.markdown.preview.editor"
const TITLE_LENGTH = 48

/** `title` is what the tab says. `query` holds all that the page needs, so that it comes back after a reload. */
export function pageUri(scheme: string, title: string, query: object): vscode.Uri {
  const name = oneLine(title, TITLE_LENGTH)
    .replace(/\s+\S*…$/, "")
    .replace(/[/\\]/g, "∕")
  return vscode.Uri.from({ scheme, path: `/${name}.md`, query: JSON.stringify(query) })
}

/** Serves Markdown that follows its source while it is open. Whatever a model wrote in it stays text. */
export const servePages = (scheme: string, pages: Parameters<typeof serveLiveText>[1]): vscode.Disposable =>
  serveLiveText(scheme, {
    ...pages,
    async read(uri) {
      try {
        return inertPage(await pages.read(uri))
      } catch (error) {
        return `This page cannot be shown. ${plain(messageOf(error))}`
      }
    },
  })

const OPENED = /,"opened":\d+\}$/

const isTabOf =
  (page: vscode.Uri) =>
  ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputCustom &&
    input.uri.with({ query: input.uri.query.replace(OPENED, "}") }).toString() === page.toString()

/** The preview remembers what it made of a URI after its tab has closed, so a page that opens again gets a new one. */
export async function showPage(page: vscode.Uri, viewColumn = vscode.ViewColumn.Active): Promise<void> {
  const open = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).find(isTabOf(page))?.input
  const uri =
    open instanceof vscode.TabInputCustom
      ? open.uri
      : page.with({ query: page.query.replace(/\}$/, `,"opened":${Date.now()}}`) })
  await vscode.commands.executeCommand("vscode.openWith", uri, PREVIEW, { viewColumn })
}

export const closePage = (page: vscode.Uri) => closeTabs(isTabOf(page))
