// Lints the JavaScript under core/: `npm install --no-package-lock && npx eslint .`

const js = require("@eslint/js");
const globals = require("globals");

// These two run in the sandbox for agents' scripts, which has no browser globals.
const PRELUDE = "core/pilothouse/features/scripts/prelude.js";
const DEMO_SCRIPT = "core/pilothouse/cli/demo/low-stock.js";

module.exports = [
  { ignores: ["*", "!core/"] },
  js.configs.recommended,
  { rules: { "no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  // The loader, browser/scripts.py, sees only the first name of a declaration.
  { files: ["core/**/js/**"], rules: { "one-var": ["error", { initialized: "never" }] } },
  // A form's field of that name takes the place of the method. lib/dom.js has a function that works.
  {
    files: ["core/**/js/**"],
    rules: { "no-restricted-syntax": ["error", "CallExpression[callee.property.name=matches]"] },
  },
  // These decide what is hidden, and share their globals with pages that reuse such names.
  {
    files: ["core/pilothouse/{browser,browser/live,features/capture,features/recording}/js/**"],
    rules: { "no-restricted-globals": ["error", "Boolean", "Node", "NodeFilter"] },
  },
  { ignores: [PRELUDE, DEMO_SCRIPT], languageOptions: { globals: globals.browser } },
  { files: [DEMO_SCRIPT], languageOptions: { globals: { browser: "readonly", emit: "readonly" } } },
];
