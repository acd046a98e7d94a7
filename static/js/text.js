// A script's sentences come from its page, already translated: <meta name="text:NAME" content>.

const content = (name) => document.querySelector(`meta[name="text:${name}"]`)?.content;

// Fills in {placeholders}. A `count` of 1 takes NAME:one, where the page has it.
export function text(name, values = {}) {
  const message = (values.count === 1 && content(`${name}:one`)) || content(name);
  return message.replace(/\{(\w+)\}/g, (_, key) => values[key]);
}
