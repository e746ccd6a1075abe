#include "harness/telemetry/input.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "harness/telemetry/telemetry.hpp"

namespace conform {

Input::Input(std::string bytes) : held_(std::move(bytes)) {
  held_.append(padding, ' ');
  bytes_ = std::string_view(held_).substr(0, held_.size() - padding);
}

/// The file is laid over a larger mapping of zeros, which gives the padding.
Input::Input(int descriptor, std::size_t size) {
  void* const room = mmap(nullptr, size + padding, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) {
    throw std::bad_alloc();
  }
  if (mmap(room, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
    const std::string reason = std::generic_category().message(errno);
    munmap(room, size + padding);
    throw DecodeError(reason + "; pipe it into `conform check -`");
  }
  mapping_ = static_cast<char*>(room);
  bytes_ = {mapping_, size};
}

Input::~Input() {
  if (mapping_ != nullptr) {
    munmap(mapping_, bytes_.size() + padding);
  }
}

void Input::release(std::string_view part) const {
  if (mapping_ != nullptr) {
    const auto start = static_cast<std::size_t>(part.data() - mapping_);
    const std::size_t into_page = start % static_cast<std::size_t>(getpagesize());
    madvise(mapping_ + start - into_page, into_page + part.size(), MADV_DONTNEED);
  }
}

}  // namespace conform
