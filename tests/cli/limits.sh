# shellcheck shell=bash disable=SC2154
# Each stated limit refuses under a cap on memory and time, also where the input never ends.

refuses() { exits 1 under_megabytes 600 "${@:2}" && says "$1"; }
endless() { yes "$1" | tr -d '\n'; }
numbered() { awk "BEGIN { for (i = 0; i < $1; ++i) print $2 }"; }

refuses 'line 1 is longer than the limit' train - < <(endless 1,)
refuses 'line 2 is longer than the limit' train - < <(echo '1 1:1' && endless ' 1:1')
refuses 'line 3 opens a quote' train - < <(printf 'a,label\n1,x\n2,"y\n' && yes 3,z)
refuses 'not UTF-8' train /dev/zero
refuses 'limit of 1000000 columns' train - < <(endless 1, | head -c 4000000)
refuses 'limit of 10000 different values' train - < <(numbered 20000 'i % 7 ",class" i')
refuses 'limit of 10000 different values' train - < <(numbered 1e9 'i " 1:1"')
refuses 'index above the limit' train - <<<'1 2147483648:1'
refuses '250000000 weights' train - < <(numbered 50000 'i % 6000 " " i + 1 ":1"')
exits 1 under_megabytes 2000 train - --categorical 1 < <(numbered 5000001 'i "," i % 2') && says 'limit of 5000000'

exits 0 under_megabytes 300 train - -o scattered.json < <(numbered 60 'i % 15 " " i % 15 + 1 ":1 99000000:1"')
holds test "$(wc -c <scattered.json)" -lt 20000

# Below the limits, a short line costs no more in a wide table than in a narrow one.
wide_row=$(endless 1, | head -c 600000)
refuses 'two classes' train - --no-header < <(echo "${wide_row}x" && numbered 500000 '"# remark"')

refuses 'not a model file' inspect /dev/zero
sed 's/"features": 6/"features": 2147483648/' "$here/../io/version_1.json" >huge.json
refuses '"features" must be' inspect huge.json
