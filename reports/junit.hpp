#pragma once

#include <string>

#include "harness/results/results.hpp"

namespace conform::reports {

/// JUnit XML, valid by the Jenkins xUnit schema: a `testsuite` for each suite, and a `testcase` for
/// each case, with `<suite>.<file stem>` as its `classname`.
std::string junit_report(const RunResults& results);

}  // namespace conform::reports
