# The hooks run the culoom on PATH. One call gets all files, so that they agree on their headers.
- id: culoom
  name: culoom
  description: Rewrite directives in place, and regenerate stale code
  entry: culoom -i
  language: system
  files: &sources \.(cu|cuh|h|hh|hpp|hxx|inl)$
  require_serial: true
- id: culoom-check
  name: culoom --check
  description: Fail if a directive is not rewritten, or generated code is stale
  entry: culoom --check
  language: system
  files: *sources
  require_serial: true
- id: culoom-dry-run
  name: culoom --dry-run
  description: Fail if a directive would be refused, for sources that the build rewrites
  entry: culoom --dry-run
  language: system
  files: *sources
  require_serial: true
