#pragma once

#include <stdexcept>
#include <string>

#include "adapter/protocol/json.hpp"

namespace conform::reference {

/// Why a template could not be rendered, as a phrase.
struct TemplateError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Substitutes the members of `variables` into a template in inja's dialect of Jinja. An undefined
/// variable is a `TemplateError`, as is bad syntax. A template cannot read files.
std::string render_template(const std::string& source, const Json& variables);

}  // namespace conform::reference
