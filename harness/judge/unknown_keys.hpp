#pragma once

#include "harness/fixture/case.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {

// Both throw a fixture::Error that names every key at fault and not only the first, so that a
// baseline which excuses one key does not hide the others.

/// Validates the case against a shape of the vocabulary. After an error the case is of no use.
void require_known_keys(fixture::Case& fixture_case, const spec::Vocabulary& vocabulary,
                        std::string_view shape);

/// Validation knows every key, but one may still have had no effect where it stands.
void require_consumed(const fixture::Case& fixture_case);

/// Every error that `prepare` would give if each were mended in turn, in the order of the file, as
/// far as that can be told by leaving out what is at fault.
std::vector<fixture::Error> errors_of(fixture::Case fixture_case,
                                      const spec::Vocabulary& vocabulary);

}  // namespace conform::judge
