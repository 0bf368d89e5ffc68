import { quotedWord, type UnderTest } from "../shared/test-syntax"

const LOOKS_AROUND = /\b(GetAssemblies|GetEntryAssembly|StackTrace|ProcessName|FriendlyName)\b/

export const underTest: UnderTest = {
  signs: [{ pattern: quotedWord("[xX]unit|nunit|NUnit|testhost|TestPlatform"), near: LOOKS_AROUND }],
  tool: /^using (Xunit|NUnit|Microsoft\.VisualStudio\.TestTools)\b/m,
}
