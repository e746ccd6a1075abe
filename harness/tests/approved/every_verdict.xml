<?xml version="1.0"?>
<testsuites name="conform: scripted 1.2" tests="7" failures="2" errors="2" time="0">
  <testsuite name="s" tests="7" failures="2" errors="2" time="0" skipped="2">
    <properties>
      <property name="engine" value="scripted" />
      <property name="engine.version" value="1.2" />
      <property name="adapter" value="python -S ./scripted_adapter.py" />
      <property name="conform.version" value="VERSION" />
    </properties>
    <testcase classname="s.f" name="pass" time="0" />
    <testcase classname="s.f" name="fail" time="0">
      <failure type="fail" message="span_tree/only/name: expected &quot;only&quot;, observed &quot;other&quot;">  s/conformance/f.yaml:3: span_tree/only/name
    expected: "only"
    observed: "other"
  span_tree (- expected, + observed)
  ~ other   ← differs (line 3)
  rerun: conform run s/conformance/f.yaml --filter '^fail$' --adapter 'python -S ./scripted_adapter.py' --baseline b.yaml
</failure>
    </testcase>
    <testcase classname="s.f" name="error" time="0">
      <error type="adapter_crash" message="the adapter exited with status 3 before it answered the plan">  s/conformance/f.yaml:4:5: adapter_crash: the adapter exited with status 3 before it answered the plan
  standard error:
  │ last words
  rerun: conform run s/conformance/f.yaml --filter '^error$' --adapter 'python -S ./scripted_adapter.py' --baseline b.yaml
</error>
      <system-err>last words
</system-err>
    </testcase>
    <testcase classname="s.f" name="unsupported" time="0">
      <error type="harness_primitive_missing" message="the adapter does not declare fan_out">  s/conformance/f.yaml:5:5: harness_primitive_missing: the adapter does not declare fan_out
  rerun: conform run s/conformance/f.yaml --filter '^unsupported$' --adapter 'python -S ./scripted_adapter.py' --baseline b.yaml
</error>
    </testcase>
    <testcase classname="s.f" name="skipped" time="0">
      <skipped type="skipped" message="requires the capability `absent` to be true">  s/conformance/f.yaml:6:5: requires the capability `absent` to be true
  rerun: conform run s/conformance/f.yaml --filter '^skipped$' --adapter 'python -S ./scripted_adapter.py' --baseline b.yaml
</skipped>
    </testcase>
    <testcase classname="s.f" name="known" time="0">
      <skipped type="known" message="Section 9. (b.yaml:3)">  The baseline excuses 1 mismatch.
  baseline: Section 9. (b.yaml:3)
  rerun: conform run s/conformance/f.yaml --filter '^known$' --adapter 'python -S ./scripted_adapter.py' --baseline b.yaml
</skipped>
    </testcase>
    <testcase classname="s.f" name="stale" time="0">
      <failure type="stale" message="b.yaml:7 excuses 1 mismatch that did not occur">  baseline: b.yaml:7 excuses 1 mismatch that did not occur
  Rerun with --prune-baseline to remove what is stale.
  rerun: conform run s/conformance/f.yaml --filter '^stale$' --adapter 'python -S ./scripted_adapter.py' --baseline b.yaml
</failure>
    </testcase>
  </testsuite>
</testsuites>
