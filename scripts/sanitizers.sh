# shellcheck shell=bash
# The instrumented builds that scripts/sanitize and scripts/fuzz share. Source this file.

# shellcheck source=scripts/toolchain.sh
source "$(dirname "${BASH_SOURCE[0]}")/toolchain.sh"

# The libraries are not instrumented, so what they do to containers and locks is not seen.
# Abseil's headers poison the slots of a cleared table, and its library would have to undo that.
# A claim's process is tested at its memory limit, where `malloc` must fail as it usually does.
export ASAN_OPTIONS=detect_container_overflow=0:allow_user_poisoning=0:allocator_may_return_null=1
export TSAN_OPTIONS=ignore_noninstrumented_modules=1:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
# Instrumented frames are many times larger, and the limits on nesting are set for ordinary ones.
ulimit -S -s 65536

# ensure_sanitized_build address|thread TARGET: brings TARGET up to date in build-address or
# build-thread. It takes Clang, since GCC has no libFuzzer.
ensure_sanitized_build() {
  local clang=$toolchain/sanitize/bin/clang checks=thread
  if [[ $1 == address ]]; then
    checks=address,undefined,fuzzer-no-link
  fi
  ensure_environment sanitize clangxx=21 compiler-rt=21 llvm-tools=21 || return
  # The last two flags keep Abseil's layout and its symbols' names as the libraries have them.
  ensure_build "$root/build-$1" "$2" -DCMAKE_C_COMPILER="$clang" -DCMAKE_CXX_COMPILER="$clang++" \
    -DCMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN="$toolchain/build" -DCMAKE_BUILD_TYPE=Sanitize \
    -DCONFORM_SANITIZER="$1" \
    -DCMAKE_CXX_FLAGS="-g1 -fsanitize=$checks -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS \
      -DNDEBUG_SANITIZER -fclang-abi-compat=17"
}
