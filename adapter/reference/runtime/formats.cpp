#include "adapter/reference/runtime/formats.hpp"

#include <array>

#include <absl/strings/escaping.h>
#include <absl/time/time.h>
#include <openssl/evp.h>

namespace conform::reference {

std::string rfc3339(Timestamp time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ",
                          absl::FromUnixNanos(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

std::string sha256_hex(std::string_view bytes) {
  constexpr std::size_t digest_bytes = 32;
  std::array<unsigned char, digest_bytes> digest{};
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  return absl::BytesToHexString(std::string(digest.begin(), digest.end()));
}

}  // namespace conform::reference
