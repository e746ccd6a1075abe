#pragma once

#include <string>

namespace conform::judge {

/// A query that says why a claim's query does not give `$written`. It outputs a sentence for each
/// of the first few items that fail, with the values that the claim's test looks at.
std::string findings_query(const std::string& query);

}  // namespace conform::judge
