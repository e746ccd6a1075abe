#pragma once

#include <string>

#include "harness/run/results.hpp"

namespace conform::reports {

/// JUnit XML, valid by the Jenkins xUnit schema: a `testsuite` for each suite, and a `testcase` for
/// each case, with `<suite>.<file stem>` as its `classname`.
std::string junit_report(const run::RunResults& results);

}  // namespace conform::reports
