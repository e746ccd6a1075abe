#pragma once

namespace conform {

/// Whether a byte of UTF-8 is not the first of its character.
constexpr bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace conform
