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
  { ignores: [PRELUDE, DEMO_SCRIPT], languageOptions: { globals: globals.browser } },
  { files: [DEMO_SCRIPT], languageOptions: { globals: { browser: "readonly", emit: "readonly" } } },
];
