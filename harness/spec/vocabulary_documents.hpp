#pragma once

#include "harness/spec/vocabulary.hpp"

namespace conform::spec {

/// The JSON Schema of a fixture file, for editors. It accepts all that the loader accepts.
std::string editor_schema_text(const Vocabulary& vocabulary);

/// The directive reference, in Markdown.
std::string directive_reference(const Vocabulary& vocabulary);

}  // namespace conform::spec
