#pragma once

#include <memory>
#include <stdexcept>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {

/// A claim's query that does not compile, passes a limit, or does not apply to its case. It says
/// nothing about the engine, so it is no mismatch.
class QueryInvalid : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs claims' jq queries on one case's evidence, which is converted for jq once.
class Queries {
 public:
  explicit Queries(const fixture::Node& source);
  ~Queries();

  /// The list of the query's outputs. Throws std::runtime_error when the query stops on an error.
  Json outputs(const spec::Claim& claim, const Reading& reading);

  /// For `reads: query(...)`: the one output of the row's query on the enclosing value.
  Json derived(const Reading& reading);

 private:
  struct Values;

  const fixture::Node& source_;
  std::unique_ptr<Values> values_;
};

/// Announces the built-in queries that a validated case will run, so that they are compiled
/// together with those of the cases loaded around it.
void announce_queries(const fixture::Node& node);

}  // namespace conform::judge
