# shellcheck shell=bash disable=SC2154
# Support vector machines and multi-label models.

exits 0 hyperplane train "$iris" --loss hinge --l2 auto -o svm.json --report svm.html && prints 'one-vs-rest linear SVM .hinge.'
holds test "$(grep -c log-loss out)" -eq 0
exits 0 hyperplane predict svm.json "$iris" --scores && prints '^setosa,[0-9.]+,-'
exits 1 hyperplane predict svm.json "$iris" --proba && says --calibrate && holds test ! -s out
exits 0 hyperplane inspect svm.json && prints 'no likelihood'
exits 0 hyperplane train "$iris" --loss squared-hinge --model ovo --cv 3 --json && prints '"loss": "squared_hinge"'
exits 1 hyperplane train "$iris" --loss hinge --l1 1 && says 'leave out --l1'
exits 2 hyperplane train "$iris" --loss square

awk -F, 'NR == 1 { print "a,b,tags" } NR > 1 { print $1 "," $3 "," ($1 > 5.8 ? "long|" : "") ($3 > 2.5 ? "wide" : "") }' "$iris" |
  sed 's/|$//' >tags.csv
echo 6.5,1,long >>tags.csv
exits 0 hyperplane train tags.csv --label tags && says '--multi-label "|"'
exits 0 hyperplane train tags.csv --multi-label '|' -o tags.json --report tags.html && prints 'micro F1 +(0\.9|1)'
exits 0 hyperplane predict tags.json - --top 1 <<<$'a,b\n8,7\n4,1' && prints '^long\|wide,long,0.99' && prints '^,'
exits 0 hyperplane evaluate tags.json tags.csv --json && prints '"precision_at_1"'
exits 1 hyperplane export tags.json --format liblinear -o tags.model && says 'one label'
exits 1 hyperplane train tags.csv --multi-label '|' --stream && says '--multi-label is not available'
exits 2 hyperplane train tags.csv --multi-label ''

exits 0 hyperplane train - -o lists.json --test-fraction 0 --l2 0.01 <<<$'1,5 1:1\n 2:1\n5 3:1' && prints 'and 2 labels'
exits 0 hyperplane predict lists.json - <<<'1,5 1:1' && prints '^"1,5"$'
