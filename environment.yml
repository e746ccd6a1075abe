# The toolchain and libraries that `scripts/conform` builds with.
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - catch2=3.16
  - cli11=2.7
  - cpp-httplib=0.43
  - inja=3.5
  - jq=1.8
  - libboost-headers=1.91
  - libjemalloc=5.3
  - libnghttp2=1.68
  - libopentelemetry-cpp=1.27
  - nlohmann_json=3.12
  - openssl=3
  - pugixml=1.15
  - rapidcheck=2023.4.13
  - re2=2025.11.05
  - simdjson=4.6
  - tomlplusplus=3.3
  - utfcpp=4
  - yaml-cpp=0.8
  - zlib=1.3
  - zstd=1.5
