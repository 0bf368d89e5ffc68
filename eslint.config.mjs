import js from "@eslint/js"
import { defineConfig } from "eslint/config"
import globals from "globals"
import ts from "typescript-eslint"

export default defineConfig(
  { ignores: ["dist/", ".cache/", ".vscode-test/", "test/fixtures/"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.mocha } },
    rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }] },
  },
  {
    files: ["src/**/*.ts", "webview-ui/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ["sample/**/*.js"], rules: { "@typescript-eslint/no-require-imports": "off" } },
)
