const domNode = document.getElementById("reference");

window.SwaggerUIBundle({
  domNode,
  spec: JSON.parse(document.getElementById("schema").textContent),
  // A form's field that is left empty is not given.
  requestInterceptor(request) {
    if (request.body instanceof FormData) {
      for (const [name, value] of [...request.body]) if (value === "") request.body.delete(name);
    }
    return request;
  },
  docExpansion: "none",
  // Deep links would nest a link in each button, which screen readers cannot reach.
  deepLinking: false,
  // Its colours are too faint, and are set where no stylesheet can mend them.
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
  // Its default sends the schema's address to swagger.io.
  validatorUrl: null,
});

// Swagger UI leaves these without a name.
const NAMES = { ".close-modal": "Close", ".body-param__text": "Request body" };
new MutationObserver(() => {
  for (const [selector, name] of Object.entries(NAMES)) {
    for (const control of domNode.querySelectorAll(selector)) control.ariaLabel = name;
  }
}).observe(domNode, { childList: true, subtree: true });
