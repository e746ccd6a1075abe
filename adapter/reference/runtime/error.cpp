#include "adapter/reference/runtime/error.hpp"

namespace conform::reference {
namespace {

bool is_transient_itself(const Error& error) {
  return error.transient || error.category == "provider_unavailable" ||
         error.category == "provider_rate_limit" || error.category == "provider_model_not_loaded";
}

}  // namespace

Error::Error(std::string type, std::string category, std::string message, Json fields,
             ErrorPtr cause)
    : type(std::move(type)),
      category(std::move(category)),
      message(std::move(message)),
      fields(std::move(fields)),
      cause(std::move(cause)) {}

bool Error::is_transient() const {
  return is_transient_itself(*this) || (carrier && cause && is_transient_itself(*cause));
}

const Error& Error::derived() const {
  const Error* outermost = nullptr;
  for (const Error* link = this; link != nullptr; link = link->cause.get()) {
    if (link->carrier) {
      continue;
    }
    if (!link->category.empty()) {
      return *link;
    }
    outermost = outermost != nullptr ? outermost : link;
  }
  return outermost != nullptr ? *outermost : *this;
}

Json describe(const Error& error) {
  Json described = {{"type", error.type},
                    {"category", error.category.empty() ? Json() : Json(error.category)},
                    {"message", error.message}};
  if (error.carrier) {
    described["carrier"] = true;
  }
  if (error.fields.is_object()) {
    described.update(error.fields);
  }
  if (error.cause) {
    described["cause"] = describe(*error.cause);
  }
  return described;
}

Task<ErrorPtr> caught(Task<> task) {
  try {
    co_await task;
  } catch (const Error& error) {
    co_return std::make_shared<const Error>(error);
  }
  co_return nullptr;
}

}  // namespace conform::reference
