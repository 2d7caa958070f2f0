// Run from the repository's root, so that it covers the pages as well as their tests.
import js from "@eslint/js";
import typescript from "typescript-eslint";

const readonly = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "readonly"]));

export default typescript.config(
  js.configs.recommended,
  {
    files: ["**/*.js", "**/*.mjs"],
    languageOptions: {
      globals: readonly("process console URL document window performance MutationObserver requestAnimationFrame Image OffscreenCanvas"),
    },
  },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "src/view/web/tsconfig.json", tsconfigRootDir: process.cwd() } },
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
        property, message: "A model's text must stay text: build elements with dom.ts.",
      }))],
    },
  },
);
