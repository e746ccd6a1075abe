<?xml version="1.0"?>
<testsuites name="conform: conform-reference VERSION" tests="6" failures="5" errors="1" time="0">
  <testsuite name="s" tests="6" failures="5" errors="1" time="0" skipped="0">
    <properties>
      <property name="engine" value="conform-reference" />
      <property name="engine.version" value="VERSION" />
      <property name="adapter" value="conform adapter serve" />
      <property name="conform.version" value="VERSION" />
    </properties>
    <testcase classname="s.f" name="changed" time="0">
      <failure type="fail" message="span_tree/openarmature.invocation/a/status: expected &quot;ERROR&quot;, observed &quot;OK&quot; (and 1 more)">  s/f.yaml:2: span_tree/openarmature.invocation/a/status
    expected: "ERROR"
    observed: "OK"
  s/f.yaml:2: span_tree/openarmature.invocation/a/attributes/colour
    expected: "teal"
    observed: absent
  span_tree (- expected, + observed)
    openarmature.invocation
  ~ ├─ a   ← differs (line 2)
    └─ b
  rerun: conform run s/f.yaml --filter '^changed$'
</failure>
    </testcase>
    <testcase classname="s.f" name="missing" time="0">
      <failure type="fail" message="span_tree/openarmature.invocation/c: the span c is missing under openarmature.invocation">  s/f.yaml:3: span_tree/openarmature.invocation/c
    the span c is missing under openarmature.invocation
    expected: present
    observed: absent
  span_tree (- expected, + observed)
    openarmature.invocation
    ├─ a
    ├─ b
  - └─ c   ← missing (line 3)
  rerun: conform run s/f.yaml --filter '^missing$'
</failure>
    </testcase>
    <testcase classname="s.f" name="extra" time="0">
      <failure type="fail" message="span_tree/openarmature.invocation/+b: the span b is under openarmature.invocation, and is not listed there">  s/f.yaml:4: span_tree/openarmature.invocation/+b
    the span b is under openarmature.invocation, and is not listed there
    expected: absent
    observed: present
  span_tree (- expected, + observed)
    openarmature.invocation
    ├─ a
  + └─ b   ← not expected
  rerun: conform run s/f.yaml --filter '^extra$'
</failure>
    </testcase>
    <testcase classname="s.f" name="moved" time="0">
      <failure type="fail" message="span_tree/openarmature.invocation/a/b: the span b is under openarmature.invocation, where it was expected under a">  s/f.yaml:5: span_tree/openarmature.invocation/a/b
    the span b is under openarmature.invocation, where it was expected under a
  span_tree (- expected, + observed)
    openarmature.invocation
    ├─ a
  - │  └─ b   ← expected here (line 5)
  + └─ b   ← observed here (line 5)
  rerun: conform run s/f.yaml --filter '^moved$'
</failure>
    </testcase>
    <testcase classname="s.f" name="values" time="0">
      <failure type="fail" message="final_state/act: expected &quot;other&quot;, observed &quot;behave&quot; (and 4 more)">  s/f.yaml:6: final_state/act
    expected: "other"
    observed: "behave"
  s/f.yaml:6: final_state/value
    expected: "1"
    observed: 1
  s/f.yaml:6: final_state/text
    expected: "x"
    observed: ""
  s/f.yaml:6: final_state/items
    expected: [1]
    observed: []
  s/f.yaml:6: final_state/more
    expected: null
    observed: absent
  rerun: conform run s/f.yaml --filter '^values$'
</failure>
    </testcase>
    <testcase classname="s.f" name="misspelt" time="0">
      <error type="fixture_directive_unknown" message="`final_stat` is not known in `expected`; the nearest known key is `final_state`">  s/f.yaml:7:432: fixture_directive_unknown: `final_stat` is not known in `expected`; the nearest known key is `final_state`
  rerun: conform run s/f.yaml --filter '^misspelt$'
</error>
    </testcase>
  </testsuite>
</testsuites>
