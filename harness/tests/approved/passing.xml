<?xml version="1.0"?>
<testsuites name="conform: conform-reference VERSION" tests="1" failures="0" errors="0" time="0">
  <testsuite name="s" tests="1" failures="0" errors="0" time="0" skipped="0">
    <properties>
      <property name="engine" value="conform-reference" />
      <property name="engine.version" value="VERSION" />
      <property name="adapter" value="conform adapter serve" />
      <property name="conform.version" value="VERSION" />
    </properties>
    <testcase classname="s.alone" name="alone" time="0" />
  </testsuite>
</testsuites>
