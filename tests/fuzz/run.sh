#!/usr/bin/env bash
# usage: tests/fuzz/run.sh [SECONDS [READER...]]
# Fuzzes the readers, all at once, for ten minutes by default. Inputs that fail are left in build/fuzz/found.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-600}
readers=("${@:2}")
((${#readers[@]})) || readers=(any folded perf pprof speedscope stackprof)
build=build/fuzz
data=tests/formats/data

cmake --preset asan -B $build -DWICK_SANITIZE=address,undefined,fuzzer-no-link --log-level=WARNING >/dev/null
nice cmake --build $build --target "${readers[@]/%/_fuzzer}"
mkdir -p $build/found

seed() {
    local reader=$1 corpus=$2 file
    mkdir -p "$corpus"
    case $reader in
    any)
        cp $data/* "$corpus"
        gzip -c $data/diff.folded >"$corpus/gzip"
        iconv -f UTF-8 -t UTF-16 $data/plain.folded >"$corpus/utf-16"
        ;;
    pprof) for file in "$data"/*.pb.gz; do gunzip -c "$file" >"$corpus/${file##*/}"; done ;;
    *) cp $data/*."$reader"* "$corpus" ;;
    esac
}

jobs=()
for reader in "${readers[@]}"; do
    seed "$reader" "$build/corpus/$reader"
    nice -n 19 "$build/bin/${reader}_fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=120 \
        -artifact_prefix="$build/found/$reader-" "$build/corpus/$reader" >"$build/$reader.log" 2>&1 &
    jobs+=($!)
done

status=0
for i in "${!readers[@]}"; do
    log=$build/${readers[i]}.log
    if wait "${jobs[i]}"; then
        echo "${readers[i]}: $(tail -1 "$log")"
    else
        echo "${readers[i]}: FAILED, see $log"
        status=1
    fi
done
exit $status
