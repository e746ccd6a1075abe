case:
  $doc: One scenario. Keys beside `cases` serve every case of the file that does not write them.
  name: {type: string | int, match: prose, doc: The case's name in reports and baselines.}
  description: {type: string, match: prose, doc: What the case is for.}
  conformance_version: {type: string, doc: The oldest release of the spec that can run the case.}
  requires_capability:
    type: map<bool>
    doc: The case is skipped unless the adapter's capabilities have these values.
  expected: {type: expected, reads: ., doc: What the case's calls must produce.}
  invariants: {type: invariants, reads: ., doc: Named claims about the case's calls.}

expected:
  $doc: Assertions on what one call, or all of a case's calls, produced.
  $claims: true
  invariants: {type: invariants, reads: ., doc: Named claims.}

invariants:
  $doc: Named claims from the catalogue.
  $claims: true
