# docs/install.md says how to build this with rattler-build.
context:
  llvm: "22"

package:
  name: mixtune
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - cmake -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DMIXTUNE_LLVM=${{ llvm }}
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build --prefix $PREFIX

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    # The oldest C library that the package runs on: that of RHEL 8, which many clusters have.
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - pkg-config
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - cli11
    - expat
    - fmt
    - hdf5
    - libboost-headers
    - libgit2
    - libmagic
    - libnetcdf
    - libsqlite
    - nlohmann_json
    - re2
    - tomlplusplus
    - xxhash
    - zlib
  run:
    # The profile is built with this Clang. The program itself is built with the user's own compiler.
    - clang-${{ llvm }}
    - llvm-openmp
    - git
    - graphviz
    - libmagic

tests:
  - requirements:
      run:
        - gcc
        - gxx
    script:
      - mixtune tune --config $PREFIX/share/mixtune/examples/ripple/mixtune.toml --objective model --out out
      - "grep -q '\"profiled\": true' out/report.json"
      - test -s out/tuned.patch

about:
  summary: Finds the fastest mixed-precision version of a C, C++ or CUDA program that stays within an error threshold
