#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <sys/mman.h>

namespace conform {

/// Asks the kernel to back the room of a large list with huge pages. Filling it then takes a
/// fraction of the page faults. It is only a hint, and does nothing for a small list.
template <typename Item>
void prefer_huge_pages(std::vector<Item>& list) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* start = list.data();
  std::size_t room = list.capacity() * sizeof(Item);
  if (std::align(huge_page, 2 * huge_page, start, room) != nullptr) {
    madvise(start, room / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace conform
