#include "adapter/reference/prompts/template.hpp"

#define INJA_DATA_TYPE conform::Json
#include <inja/inja.hpp>

namespace conform::reference {

std::string render_template(const std::string& source, const Json& variables) {
  inja::Environment environment;
  environment.set_search_included_templates_in_files(false);
  // By default a line that starts with `##` is a statement, but prompts are often Markdown.
  environment.set_line_statement("{%%");
  try {
    return environment.render(source, variables);
  } catch (const inja::InjaError& error) {
    throw TemplateError(error.message);
  } catch (const Json::exception& error) {
    throw TemplateError(std::string("a variable has the wrong type: ") + error.what());
  }
}

}  // namespace conform::reference
