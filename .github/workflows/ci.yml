name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update -qq && apt-get install -qq -y git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$PWD" && .ci/run
  native:
    name: ${{ matrix.compiler }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {compiler: MSVC, os: windows-2022}
          - {compiler: Xcode, os: macos-15}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release -DHYPERPLANE_PLATFORM_TESTS=ON
      - run: cmake --build build --config Release --parallel 3 --target platform_tests example_readme hyperplane_cli
      - run: ctest --test-dir build -C Release --output-on-failure --no-tests=error -R '^(platform_tests|example_readme)$'
      - run: |
          cmake --install build --config Release --prefix installed
          installed/bin/hyperplane train data/iris.csv -o iris.json
          installed/bin/hyperplane predict iris.json data/iris.csv | grep -cx setosa | grep -x 50
