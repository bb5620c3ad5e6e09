# shellcheck shell=bash disable=SC2154
# Each command, its options and its exit status.

exits 0 hyperplane --version && prints '^hyperplane [0-9]+\.[0-9]+\.[0-9]+$'
exits 0 hyperplane train --help && prints '--test-fraction'
for bad in "" fly train "train $iris --l2 -1" "train $iris --l2 nan" "train $iris --model tree" "train $iris --cv 1" \
  "train $iris --l1 auto --l2 auto" "train $iris --test-fraction 1" "train $iris --threshold 1" "predict model"; do
  # shellcheck disable=SC2086
  exits 2 hyperplane ${bad//$iris/data.csv}
  holds test ! -s out -a -s err
done

exits 0 hyperplane train "$iris" -o iris.json --report iris.html
prints 'Scores on 30 held-out rows'
prints 'accuracy +0\.9.*95% interval'
prints 'baseline +0\.3333'
prints 'Refitted on all 150 rows'
says 'separated by commas'
says 'the label is "species"'
holds grep -q '30 held-out rows' iris.html

exits 0 hyperplane train - --json --no-standardize --test-fraction 0 <"$iris"
holds test "$(head -n 1 out)$(tail -n 1 out)" = '{}'
for field in '"rows": 150' '"features": 4' '"classes": 3' '"accuracy": 0.9733' '"log_loss": 0.1196' \
  '"objective": 28.8863' '"converged": true' '"gap": ' '"Newton"'; do prints "$field"; done

for options in "--model ovo" "--model ovr --solver gd" "--solver sgd --seed 3" "--l1 auto" "--l2 auto --cv 3" \
  "--balanced --l1 0.5 --l2 0.5"; do
  # shellcheck disable=SC2086
  exits 0 hyperplane train $options --drop 1 --drop SEPAL_WIDTH "$iris" --json
  prints '"features": 2'
  prints '"accuracy": (0\.[89]|1)'
done

cut -d, -f1-4 "$iris" | tr ',.' ';,' >unlabelled.csv
exits 0 hyperplane predict iris.json unlabelled.csv --proba
prints '^prediction,setosa,versicolor,virginica$'
holds test "$(wc -l <out)" -eq 151
cp out expected.csv
exits 0 hyperplane predict iris.json - --proba -o predicted.csv <"$iris"
holds cmp expected.csv predicted.csv

exits 0 hyperplane evaluate iris.json "$iris" --json --report scores.html
prints '"rows": 150'
prints '"accuracy": 0.9733'
holds grep -q '<svg' scores.html
exits 1 hyperplane evaluate iris.json unlabelled.csv && says 'lacks the label'

exits 0 hyperplane inspect iris.json && prints 'petal_width' && prints 'no standard errors, because a penalty'
printf 'dose,outcome\n0,ill\n0,ill\n0,ill\n0,well\n1,ill\n1,well\n1,well\n1,well\n' >trial.csv
exits 0 hyperplane train trial.csv --label outcome --l2 0 --positive ill --threshold 0.2 --test-fraction 0 -o trial.json
exits 0 hyperplane inspect trial.json --json && prints '"feature":"dose","weight":-2.19722.*"std_error":1.63299'
exits 0 hyperplane inspect trial.json && prints 'dose +-2.19722 +1.63299'
exits 0 hyperplane predict trial.json trial.csv && holds test "$(grep -c ill out)" -eq 8

printf '+1 0:1 2:1\n-1 1:1\n' >small.svm
exits 0 hyperplane train small.svm -o small.json --no-intercept && says 'count from 0'
exits 0 hyperplane predict small.json - <<<'1 2:1 9:5' && prints '^1$' && says 'ignored 1 value'

cp iris.json kept.json
exits 1 hyperplane train trial.csv -o kept.json && says 'Candidates: "dose", "outcome"'
exits 1 hyperplane train small.svm --l2 0 -o kept.json && says 'separable'
exits 1 hyperplane train absent.csv -o kept.json && says 'cannot read absent.csv'
exits 1 hyperplane train "$iris" -o absent/model.json && says 'cannot write'
exits 1 hyperplane predict "$iris" iris.json && says 'not a model file'
exits 2 hyperplane train unlabelled.csv -o ./unlabelled.csv && says 'overwritten'
exits 2 hyperplane predict kept.json "$iris" -o kept.json && says 'overwritten'
holds cmp iris.json kept.json

printf 'x,label\n1,\033[2J\n2,b\n' >escapes.csv
exits 0 hyperplane train escapes.csv && holds test "$(cat out err | grep -c $'\033')" -eq 0
