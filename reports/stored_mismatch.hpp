#pragma once

#include "harness/results/results.hpp"

namespace conform::reports {

/// A finding as results files hold it.
Json finding_json(const Finding& finding);

/// The inverse, as far as reports and grouping need it: the sides become their short texts.
Finding read_finding(const Json& written);

}  // namespace conform::reports
