// Lint rules for all the repository's JavaScript and TypeScript. `npm run lint` applies them from its root.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const MARKUP = /^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML|srcdoc)$/;

export default defineConfig(
  { ignores: ["**/dist/", "**/generated/", "target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error" } },
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  // These hand functions to the browser to run.
  { files: ["**/e2e/**", "**/screenshots.js", "**/scroll.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "no-restricted-syntax": [
        "error",
        { selector: `:matches(Identifier, JSXIdentifier)[name=${MARKUP}]`, message: "Text must never become markup." },
      ],
    },
  },
);
