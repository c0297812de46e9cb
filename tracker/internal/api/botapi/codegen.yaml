package: botapi
output: botapi.gen.go
generate:
  models: true
  std-http-server: true
  client: true
additional-imports:
  - package: github.com/oddspine/oddspine/tracker/internal/api/endpoint
output-options:
  prefer-skip-optional-pointer: true
  name-normalizer: ToCamelCaseWithInitialisms
  skip-enum-validate: true
  # The generator ignores an empty template, so {{""}} stands for one.
  user-templates:
    client.tmpl: ../endpoint/client.tmpl
    server-handler.tmpl: ../endpoint/server.tmpl
    # The routes read their own parameters.
    server-middleware.tmpl: |
      {{""}}
    # The client names the type of each body, so it needs no alias for each operation.
    request-bodies.tmpl: |
      {{""}}
    # Callers read replies themselves, so the second client, which parses them, is left out.
    client-with-responses.tmpl: |
      // There is no ClientWithResponses.
