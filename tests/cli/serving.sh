# shellcheck shell=bash disable=SC2154
# A text model, from its training to predict's columns and the example that serves it.
serve=$3
{
  echo 'ticket,message,team'
  for i in {1..12}; do
    echo "t$i,my parcel is late again $i,shipping"
    echo "u$i,please refund my invoice $i,billing"
    echo "v$i,I forgot my password $i,accounts"
  done
} >tickets.csv
exits 0 hyperplane train tickets.csv --label team --text message --drop ticket -o tickets.json
prints 'chosen by cross-validation'
exits 1 hyperplane export tickets.json --format c -o tickets.h && says 'free text'

printf 'message,ticket\nforgot pasword,=1+1\nzzz,007\n,3\n' >new.csv
exits 0 hyperplane predict tickets.json new.csv --id ticket --top 2 --unsure 0.6 --explain 1
prints '^ticket,prediction,class_1,probability_1,class_2,probability_2,runner_up,score,typical_score,reason_1,'
prints "^'=1\+1,accounts,accounts,0\.9.*,message,forgot pasword,"
prints '^007,,'
says '1 cell with no word that the model knows'
says '1 cell with no text'
for options in "--top 0" "--top 1.5" "--explain 0" "--unsure 60"; do
  # shellcheck disable=SC2086
  exits 2 hyperplane predict tickets.json new.csv $options
done
exits 1 hyperplane predict tickets.json new.csv --id key && says 'no column "key"' && holds test ! -s out

printf 'where is my parcel\r\nzzz\n\nrefund' >lines.txt
exits 0 "$serve" tickets.json 0.6 <lines.txt
holds test "$(cut -f 1 out | tr '\n' /)" = 'shipping///billing/'
exits 0 hyperplane train "$iris" -o iris.json
exits 1 "$serve" iris.json <lines.txt && says 'one column, of text'
