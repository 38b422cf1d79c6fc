# Builds and tests on macOS. See "Platforms" in docs/install.md for what has run so far.
name: macOS
on: [push, pull_request, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - run: scripts/install-deps
      - name: Put the GNU tools and Homebrew's SQLite first, as the tests expect
        run: |
          for name in make coreutils findutils grep gnu-sed gnu-tar; do
            echo "$(brew --prefix "$name")/libexec/gnubin"
          done >>"$GITHUB_PATH"
          echo "$(brew --prefix sqlite)/bin" >>"$GITHUB_PATH"
      - run: make demo
      - run: make -j3 check
