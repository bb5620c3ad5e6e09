# shellcheck shell=bash disable=SC2154
# Packed and encoded inputs, outputs that are not plain new files, and the flags that messages name.

sed 's/setosa/sétosa€/' "$iris" >plain.csv
awk 'NR == 1 { print; next } { for (i = 0; i < 30; ++i) print }' plain.csv >long.csv
exits 0 hyperplane train plain.csv -o plain.json
exits 0 hyperplane evaluate plain.json long.csv && cp out expected

gzip -k plain.csv long.csv
exits 0 hyperplane train plain.csv.gz -o packed.json && holds cmp plain.json packed.json
exits 0 hyperplane train plain.csv.gz --stream && prints 'on all 150 rows'
head -c 700 long.csv.gz >cut.csv.gz
exits 1 hyperplane evaluate plain.json cut.csv.gz && says 'cannot unpack cut.csv.gz'
exits 1 hyperplane train - <plain.csv.gz && says 'compressed with gzip'

for encoding in windows-1252 utf-16 gb18030; do
  iconv -f utf-8 -t $encoding long.csv >encoded.csv
  exits 1 hyperplane evaluate plain.json encoded.csv && says '--encoding'
  exits 0 hyperplane evaluate plain.json - --encoding $encoding <encoded.csv && holds cmp out expected
  gzip -f encoded.csv
  exits 0 hyperplane evaluate plain.json encoded.csv.gz --encoding $encoding && holds cmp out expected
done
exits 1 hyperplane train plain.csv --encoding ascii && says 'line 2 is not ascii text'
exits 2 hyperplane train plain.csv --encoding runes

for output in /dev/stdout /dev/fd/1; do
  echo earlier >log
  hyperplane predict plain.json plain.csv -o $output >>log 2>err
  holds test "$(head -n 1 log) $(wc -l <log)" = 'earlier 152'
done
hyperplane train plain.csv --stream -o /dev/stdout >>log 2>err
holds test "$? $(head -n 1 log)" = '0 earlier'

ln -s m.json link.json
exits 2 hyperplane train plain.csv -o m.json --report ./m.json && says 'given twice'
exits 2 hyperplane train plain.csv -o link.json --report "$PWD/m.json" && says 'given twice'
exits 2 hyperplane train plain.csv --stream -o m.json --checkpoint ./m.json && says 'given twice'
holds test ! -e m.json

# util-linux's script stands in for a terminal.
printf 'x,label\n1,\033[2J\n2,b\n' >escapes.csv
exits 0 hyperplane train escapes.csv -o escapes.json
if script -qec true /dev/null >/dev/null 2>&1; then
  exits 0 script -qec "'$program' predict escapes.json escapes.csv --proba" /dev/null </dev/null
  prints 'x1b\[2J' && holds test "$(grep -c $'\033\[2J' out)" -eq 0
fi

printf 'x,label\n1,a\n-999,a\n3,b\n4,b\n' >marks.csv
exits 0 hyperplane train marks.csv --missing -999 --missing unknown --json && prints '"features": 2'
exits 1 hyperplane train marks.csv --date-format soon && says '--date-format is "soon"'

awk 'BEGIN { print "user_id,x,label"; for (i = 0; i < 120; ++i) print "u" i % 30 "," i % 7 + i / 200 "," i % 2 }' >users.csv
exits 0 hyperplane train users.csv --json && says '--group none splits' && prints '--group none'
exits 0 hyperplane train users.csv --group none && holds test "$(grep -c together err)" -eq 0
exits 1 hyperplane train users.csv --group label && says 'cannot be the --group'
exits 1 hyperplane train plain.csv --model logistic && says '--model logistic needs two classes'
exits 1 hyperplane train plain.csv --label kind && says 'use --no-header'
