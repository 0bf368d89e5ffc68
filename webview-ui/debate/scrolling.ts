import { useEffect, useLayoutEffect, useRef } from "preact/hooks"
import type { DebateView } from "../../src/protocol/debate-view"
import { remember, remembered } from "./extension"

const NEAR_PX = 48
const MARGIN_PX = 14

const atEnd = () => scrollY + innerHeight >= document.documentElement.scrollHeight - NEAR_PX

/** `scrollIntoView` would scroll the editor's own frames too. */
function bringToTop(section: HTMLElement): void {
  const barHeight = document.querySelector(".progress")?.clientHeight ?? 0
  scrollBy(0, section.getBoundingClientRect().top - barHeight - MARGIN_PX)
}

/** Brings a section into view, open and with the keyboard on it. */
export function goTo(id: string): void {
  const section = document.getElementById(id)
  if (section instanceof HTMLDetailsElement) section.open = true
  if (section) bringToTop(section)
  const target = section?.querySelector<HTMLElement>(":scope > summary") ?? section
  target?.focus({ preventScroll: true })
}

/** Restores the place. A reader at the end of the page follows the text as it arrives; any other is left alone. */
export function useScrolling(view: DebateView): void {
  const following = useRef(false)
  // Read before this render changes the page's height.
  const wasAtEnd = following.current && atEnd()
  const concluding = view.synthesising || view.result !== null

  useLayoutEffect(() => {
    if (wasAtEnd && view.status === "running" && !concluding) scrollTo(0, document.documentElement.scrollHeight)
  })
  useLayoutEffect(() => {
    if (wasAtEnd && concluding) scrollTo(0, 0)
  }, [concluding])
  useEffect(() => {
    scrollTo(0, remembered()?.scroll ?? 0)
    following.current = true
    const save = () => remember({ scroll: scrollY })
    addEventListener("scroll", save, { passive: true })
    return () => removeEventListener("scroll", save)
  }, [])
  useEffect(() => {
    const question = document.getElementById("question")
    const { top = NEAR_PX, bottom = 0 } = question?.getBoundingClientRect() ?? {}
    if (question && (top < NEAR_PX || bottom > innerHeight)) bringToTop(question)
  }, [view.question?.id])
}
