// node too_new.cjs OLDEST FILE...: prints, as JSON, what each script or style sheet uses that
// today's Chromium has and one of the oldest browsers lacks, by MDN's compatibility data.
//
// Types are not known here, so a method counts only if every interface that has it is too new.

const fs = require("fs");
const acorn = require("acorn");
const walk = require("acorn-walk");
const { api, css, javascript } = require("@mdn/browser-compat-data");

const oldest = JSON.parse(process.argv[2]);
// Globals that are instances of an interface.
const INSTANCES = {
  window: "Window", self: "Window", globalThis: "Window", document: "Document",
  navigator: "Navigator", crypto: "Crypto", performance: "Performance", screen: "Screen",
};

const number = (version) => {
  const [major, minor = 0] = version.replace("≤", "").split(".").map(Number);
  return major * 100 + minor;
};
const has = (feature, browser, version) =>
  [feature.__compat.support[browser]].flat().some(
    (each) =>
      each.version_added && !each.flags && !each.prefix && !each.alternative_name &&
      number(each.version_added) <= number(version) &&
      !(each.version_removed && number(each.version_removed) <= number(version)),
  );
const isEverywhere = (feature) => Object.entries(oldest).every((pair) => has(feature, ...pair));
const isTooNew = (feature) => !!feature?.__compat && has(feature, "chrome", "9999") && !isEverywhere(feature);

const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
const globalNamed = (name) => own(javascript.builtins, name) ?? own(api, name) ?? own(api.Window, name);

const membersByName = new Map();
for (const members of [...Object.values(api), ...Object.values(javascript.builtins)]) {
  // These have everyday names, such as WebGPU's `destroy`, and their way in is reported anyway.
  if (isTooNew(members)) continue;
  for (const [key, feature] of Object.entries(members)) {
    const name = key.replace(/_static$/, "");
    if (feature.__compat) membersByName.set(name, [...(membersByName.get(name) ?? []), feature]);
  }
}

function inScript(source, found) {
  let tree;
  try {
    tree = acorn.parse(source, { ecmaVersion: 2022, sourceType: "module" });
  } catch (error) {
    return found.add(`syntax after ES2022: ${error.message}`);
  }
  // What the file itself defines is no browser's, and what it first asks about has a fallback.
  const [variables, properties, asked] = [new Set(), new Set(), new Set()];
  const nameOf = (node) => node.property?.name ?? node.name ?? node.value;
  walk.full(tree, (node) => {
    if (node.type === "Identifier") return;
    if (node.key) properties.add(nameOf(node.key));
    if (node.type === "AssignmentExpression") properties.add(nameOf(node.left));
    if (node.local) variables.add(node.local.name);
    if (node.operator === "typeof") asked.add(nameOf(node.argument));
    if (node.operator === "in") asked.add(node.left.value);
    if (node.optional) asked.add(nameOf(node.callee ?? node.object));
  });
  walk.simple(tree, { VariablePattern: (node) => variables.add(node.name) });
  const check = (name, label, ...features) => {
    const isNew = features.some(isTooNew) && !features.some((each) => each?.__compat && isEverywhere(each));
    if (isNew && !asked.has(name)) found.add(label);
  };
  walk.simple(tree, {
    Identifier({ name }) {
      if (!variables.has(name)) check(name, name, globalNamed(name));
    },
    MemberExpression({ object, property: { name }, computed }) {
      if (computed || !object.name || variables.has(object.name)) return;
      const members = globalNamed(own(INSTANCES, object.name) ?? object.name);
      const asGlobal = INSTANCES[object.name] === "Window" ? globalNamed(name) : undefined;
      check(name, `${object.name}.${name}`, own(members, `${name}_static`) ?? own(members, name) ?? asGlobal);
    },
    CallExpression({ callee }) {
      const name = !callee.computed && callee.property?.name;
      if (name && !properties.has(name)) check(name, `.${name}()`, ...(membersByName.get(name) ?? []));
    },
    // The two parts of ES2022 that Safari got only in 16.4.
    StaticBlock: () => found.add("static block"),
    Literal({ regex }) {
      if (/\(\?<[=!]/.test(regex?.pattern)) found.add("lookbehind");
    },
  });
}

const functionsByName = new Map();
(function collect(features) {
  for (const [name, feature] of Object.entries(features)) {
    if (!feature.__compat) continue;
    functionsByName.set(name, [...(functionsByName.get(name) ?? []), feature]);
    collect(feature);
  }
})(css.types);

function inStyleSheet(source, found) {
  const rules = source.replace(/\/\*.*?\*\/|"[^"]*"/gs, "");
  const look = (pattern, featuresOf) => {
    for (const [text, name] of rules.matchAll(pattern)) {
      const features = [featuresOf(name) ?? []].flat();
      if (features.length && features.every(isTooNew)) found.add(text);
    }
  };
  // Not properties or vendors' selectors, which a browser that lacks them just passes over.
  look(/::?([a-z][a-z-]*)(?=[^{};]*\{)/g, (name) => own(css.selectors, name));
  look(/(?<![:a-z-])([a-z-]+)\(/g, (name) => functionsByName.get(name));
  look(/@([a-z-]+)/g, (name) => own(css["at-rules"], name));
  look(/&/g, () => css.selectors.nesting);
  look(/(?<=@media[^{]*)[<>]/g, () => css["at-rules"].media.range_syntax);
}

const report = {};
for (const path of process.argv.slice(3)) {
  const found = new Set();
  (path.endsWith(".css") ? inStyleSheet : inScript)(fs.readFileSync(path, "utf8"), found);
  report[path] = [...found].sort();
}
console.log(JSON.stringify(report));
