#include "harness/audit/audit.hpp"

#include "harness/audit/evidence_mutants.hpp"
#include "harness/audit/value_mutants.hpp"
#include "harness/judge/match/pattern.hpp"

namespace conform::audit {

Findings audit_case(const judge::PreparedCase& prepared, const Json& view) {
  Findings findings{.implied = prepared.expectations->implied,
                    .unobservable = prepared.expectations->unobservable};
  const std::vector<const fixture::Node*> absences = mutate_values(prepared, view, findings);
  damage_evidence(prepared, view, absences, findings);
  return findings;
}

}  // namespace conform::audit
