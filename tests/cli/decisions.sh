# shellcheck shell=bash
# Weights, thresholds, calibration and clustered errors.

# Of the patients with a dose, three in four get well, and of the others one in four.
printf 'dose,patients,outcome\n0,30,ill\n0,10,well\n1,10,ill\n1,30,well\n2,0,well\n' >counts.csv
exits 0 hyperplane train counts.csv --label outcome --weight patients --l2 0 --test-fraction 0 -o counts.json
says 'left out 1 row of weight 0' && prints 'ROC area +0.7500' && prints 'average precision +0.6875'
exits 0 hyperplane inspect counts.json && prints 'dose +2.19722 +0.516398' && prints 'each weight as a count'
exits 0 hyperplane predict counts.json - <<<$'dose\n1' && prints '^well$'
exits 0 hyperplane evaluate counts.json counts.csv --weight patients --json
prints '"accuracy": 0.75' && prints '"roc_auc": 0.75' && prints '"average_precision": 0.6875'
exits 0 hyperplane evaluate counts.json counts.csv && says 'each row counts once'
exits 0 hyperplane evaluate counts.json counts.csv --weight patients --threshold 0.2 --json && prints '"accuracy": 0.5,'
exits 2 hyperplane evaluate counts.json counts.csv --threshold f1 && says 'only train chooses'
echo '1,-3,ill' >>counts.csv
exits 1 hyperplane train counts.csv --label outcome --weight patients && says 'line 7, column 2'
exits 1 hyperplane evaluate counts.json counts.csv --weight patients && says 'line 7, column 2'

awk 'BEGIN { print "x,twice,shop,label"; for (i = 0; i < 400; ++i) {
  x = i * 37 % 101; print x "," 2 * x ",s" i % 40 "," (x + i * 53 % 97 > 140 ? "yes" : "no") } }' >shops.csv
exits 0 hyperplane train shops.csv --drop shop --balanced --calibrate --threshold recall=0.9 --json
prints '"calibrated": true' && prints '"threshold": 0.[0-3]' && prints '"threshold_choice"'
exits 0 hyperplane train shops.csv --threshold F1 && prints 'out of fold, that threshold gave precision'
exits 0 hyperplane train shops.csv --threshold precision=0.5
exits 2 hyperplane train shops.csv --threshold precision=90 && says 'up to 1'
exits 2 hyperplane train shops.csv --threshold best && says 'f1, precision=X or recall=X'
exits 1 hyperplane train shops.csv --calibrate --stream && says '--calibrate is not available'

exits 0 hyperplane train shops.csv --l2 0 --group shop --drop shop -o shops.json && says 'left out "twice"'
exits 0 hyperplane inspect shops.json && prints 'clustered, by 40 groups' && prints 'left out "twice"'
exits 0 hyperplane inspect shops.json --json && prints '"clusters": 40'
