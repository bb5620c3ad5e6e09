# shellcheck shell=bash disable=SC2154
# A full disk, a closed pipe, a signal and a refused allocation end cleanly, and leave earlier files whole.

endless_rows() { yes '5.1,3.5,1.4,0.2,setosa'; }

earlier_file_is_whole() {
  holds test "$(cat files/earlier)" = earlier
  holds test "$(ls -A files)" = earlier
}

exits 0 hyperplane train "$iris" -o iris.json
mkdir files
echo earlier >files/earlier

# A limit on the size of files stands in for a full disk.
exits 1 capped -f 1 train "$iris" -o files/earlier && says 'cannot write files/earlier'
exits 1 capped -f 1 evaluate iris.json "$iris" --report files/earlier && says 'cannot write files/earlier'
exits 1 capped -f 1 predict iris.json - -o files/earlier < <(endless_rows) && says 'cannot write files/earlier'
earlier_file_is_whole
if [[ -c /dev/full ]]; then
  to_full_disk() { "$program" "$@" >/dev/full; }
  exits 1 to_full_disk predict iris.json "$iris" && says 'No space left'
  exits 1 to_full_disk inspect iris.json && says 'No space left'
fi

# shellcheck disable=SC2064 # the argument is what to do on a closed pipe
first_line() { (trap "$1" PIPE && capped -c 0 predict iris.json - < <(endless_rows 2>/dev/null) | head -n 1); }
first_line - >out 2>err
holds test $? -ne 0
prints '^prediction$'
exits 1 first_line '' && says 'cannot write the output'

exits 1 hyperplane predict iris.json - -o files/earlier < <(endless_rows | head -n 50000; echo '1,2,x,4,setosa')
says 'line 50001, column 3'
earlier_file_is_whole

set -m # or else a background job would ignore Ctrl-C
for signal in INT TERM; do
  "$program" predict iris.json - -o files/earlier < <(endless_rows) >out 2>err &
  job=$!
  while kill -0 "$job" && [[ -z $(find files -name '.*' -size +0) ]]; do sleep 0.02; done
  kill "-$signal" "$job"
  trap : INT # a shell with job control passes its child's Ctrl-C on to itself
  wait "$job" 2>/dev/null
  holds test $? -eq $((128 + $(kill -l "$signal")))
  earlier_file_is_whole
done
set +m

if ((!sanitized)); then
  exits 1 under_megabytes 200 train - -o files/earlier < <(endless_rows) && says 'out of memory'
  earlier_file_is_whole
  # Three million rows, whose cells alone would not fit.
  exits 0 under_megabytes 100 predict iris.json - < <(endless_rows | head -n 3000000)
  holds test "$(wc -l <out)" -eq 3000001
fi
