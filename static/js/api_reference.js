const domNode = document.getElementById("reference");

window.SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  docExpansion: "none",
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  // Its default sends the schema's address to swagger.io.
  validatorUrl: null,
});
