name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ./dev ${{ matrix.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command: [lint, test, sanitize]
    container:
      image: debian:13
      # The tests use namespaces and perf events, which Docker's default profile denies. Some leave orphans to reap.
      options: --init --privileged
    env:
      LANG: C.UTF-8
      XDG_CACHE_HOME: /var/cache/ci
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
      - name: Cache the results of the compiler and of clang-tidy
        uses: actions/cache@v4
        with:
          path: ${{ env.XDG_CACHE_HOME }}
          key: ${{ matrix.command }}-${{ github.sha }}
          restore-keys: ${{ matrix.command }}-
      - name: Run the command
        run: |
          git config --global --add safe.directory "$PWD"
          ./dev ${{ matrix.command }}
