import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["web/novnc/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
];
