import { type X2jOptions, XMLParser, XMLValidator } from "fast-xml-parser"

export interface Element {
  [child: string]: Element[] | string | undefined
}

const PARSING: X2jOptions = {
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
}

export const children = (element: Element, name: string) => (Array.isArray(element[name]) ? element[name] : [])
export const textOf = (element: Element, name: string) => (typeof element[name] === "string" ? element[name] : "")

/** Undefined for what is no whole document. */
export function parseXml(text: string): Element | undefined {
  const xml = text.replace(/^\uFEFF/, "")
  try {
    // Reports have no use for entities of their own, which can expand without bound.
    if (/^[^>]*(?:>\s*)?<!DOCTYPE[^>]*\[/.test(xml.slice(0, 1000)) || XMLValidator.validate(xml) !== true)
      return undefined
    return new XMLParser(PARSING).parse(xml) as Element
  } catch {
    return undefined
  }
}

/** Undefined for what is no whole report. */
export function parseJUnit(text: string) {
  const document = parseXml(text)
  return (document?.testsuites ?? document?.testsuite) ? document : undefined
}

/** The test cases of every suite, however deep. */
export const casesIn = (element: Element): Element[] => [
  ...children(element, "testcase"),
  ...[...children(element, "testsuites"), ...children(element, "testsuite")].flatMap(casesIn),
]
