package: scrapperapi
output: scrapperapi.gen.go
generate:
  models: true
  std-http-server: true
  client: true
output-options:
  prefer-skip-optional-pointer: true
  name-normalizer: ToCamelCaseWithInitialisms
  user-templates:
    # Callers read replies themselves, so the second client, which parses them, is left out.
    client-with-responses.tmpl: |
      // There is no ClientWithResponses.
