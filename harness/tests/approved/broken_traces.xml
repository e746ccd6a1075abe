<?xml version="1.0"?>
<testsuites name="conform: traces of shop" tests="1" failures="1" errors="0" time="0">
  <testsuite name="s" tests="1" failures="1" errors="0" time="0" skipped="0">
    <properties>
      <property name="engine" value="traces of shop" />
      <property name="conform.version" value="VERSION" />
    </properties>
    <testcase classname="s.e" name="e" time="0">
      <failure type="fail" message="rules/structure/missing_parent/orphan: the span orphan has a parent that was never exported (id abcdef0000000007 in trace 5b8efff798038103d269b633813fc6ab, with the parent abcdef0000000063) (and 3 more)">  s/e.yaml:2: rules/structure/missing_parent/orphan
    the span orphan has a parent that was never exported (id abcdef0000000007 in trace 5b8efff798038103d269b633813fc6ab, with the parent abcdef0000000063)
    expected: an exported parent
    observed: a parent that was never exported
  s/e.yaml:2: rules/genai/attribute_type/chat small
    the span chat small has gen_ai.usage.input_tokens of type string instead of integer (under run, id abcdef0000000008 in trace 5b8efff798038103d269b633813fc6ab)
    expected: the conventions' types
    observed: gen_ai.usage.input_tokens of type string instead of integer
  s/e.yaml:3: span_tree/+orphan
    the span orphan is at the top, and is not listed there
    expected: absent
    observed: present
  s/e.yaml:5: span_tree/run/+chat small
    the span chat small is under run, and is not listed there
    expected: absent
    observed: present
  span_tree (- expected, + observed)
    run
    ├─ chat small
    ├─ chat small
  + ├─ chat small   ← not expected
    └─ execute_tool search
  + orphan   ← not expected
  rerun: conform check traces.jsonl --expect s/e.yaml
</failure>
    </testcase>
  </testsuite>
</testsuites>
